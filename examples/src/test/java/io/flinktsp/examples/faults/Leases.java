package io.flinktsp.examples.faults;

import io.flinktsp.api.AbortException;
import io.flinktsp.api.Index;
import io.flinktsp.api.Outcome;
import io.flinktsp.api.Table;
import io.flinktsp.api.Transaction;
import io.flinktsp.api.TransactionFunction;
import java.time.Duration;
import java.util.SplittableRandom;
import org.apache.flink.api.common.typeinfo.Types;

/**
 * The part of the {@link Mix} with an index, history, timers with names, a function that schedules
 * itself and expiry that acts. Tenants lease desks, and are reminded unless they leave first.
 */
final class Leases {
  static final int TENANTS = 23;
  static final int DESKS = 31;
  private static final Duration REMINDER = Duration.ofMillis(25);
  private static final Duration BILLING = Duration.ofMillis(45);
  private static final long LOOK_BACK_MILLIS = 60;

  /** What each tenant owes. */
  static final Table<Long, Long> DUES = Table.of("dues", Long.class, Long.class).withDefault(0L);

  static final TransactionFunction<Long, String> EVICT =
      TransactionFunction.named("evict", Types.LONG)
          .preProcess((tenant, keys) -> keys.write(DUES, tenant))
          .procedure(Types.LONG, (tenant, tx) -> charge(tenant, 100, tx))
          .postProcess(Types.STRING, outcome -> line("evict", outcome));

  static final Index<Long> BY_DESK = Index.unique("desk", Long.class, desk -> desk);

  /** Each tenant's desk. */
  static final Table<Long, Long> LEASES =
      Table.of("leases", Long.class, Long.class)
          .withIndex(BY_DESK)
          .withHistory(Duration.ofMillis(LOOK_BACK_MILLIS))
          .withExpiry(Duration.ofMillis(40))
          .onExpiry(EVICT, (tenant, desk) -> tenant);

  static final TransactionFunction<Long, String> REMIND =
      TransactionFunction.named("remind", Types.LONG)
          .preProcess((tenant, keys) -> keys.write(DUES, tenant))
          .procedure(Types.LONG, (tenant, tx) -> charge(tenant, 1, tx))
          .postProcess(Types.STRING, outcome -> line("remind", outcome));

  /** Once begun for a tenant, it goes on until the input ends. */
  static final TransactionFunction<Long, String> BILL =
      TransactionFunction.named("bill", Types.LONG)
          .preProcess((tenant, keys) -> keys.write(DUES, tenant).read(LEASES, tenant))
          .schedulesItself(BILLING)
          .procedure(Types.LONG, Leases::bill)
          .postProcess(Types.STRING, outcome -> line("bill", outcome));

  /** Takes every ninth number besides. */
  static final TransactionFunction<Long, String> LEASE =
      TransactionFunction.named("lease", Types.LONG)
          .preProcess((n, keys) -> keys.orderBy(Long.MAX_VALUE / 2 + n).write(LEASES, tenantOf(n)))
          .schedules(REMIND, REMINDER)
          .schedules(BILL, BILLING)
          .procedure(Types.STRING, Leases::lease)
          .postProcess(Types.STRING, outcome -> line("lease", outcome));

  private Leases() {}

  private static String lease(long n, Transaction tx) {
    long tenant = tenantOf(n);
    long desk = deskOf(n);
    String seen =
        tx.lookup(LEASES, BY_DESK, (desk + 1) % DESKS)
            + " "
            + tx.findAsOf(LEASES, tenant, tx.timestamp() - LOOK_BACK_MILLIS);
    if (n % 4 == 0) {
      tx.delete(LEASES, tenant);
      tx.cancel(REMIND, "tenant " + tenant);
    } else {
      tx.put(LEASES, tenant, desk);
      tx.schedule(REMIND, "tenant " + tenant, tenant, REMINDER);
      tx.cancel(REMIND, "tenant " + (tenant + 1) % TENANTS);
    }
    if (tenant < 3) {
      tx.schedule(BILL, "tenant " + tenant, tenant, BILLING);
    }
    if (n % 17 == 0) {
      throw new AbortException("unlucky");
    }
    return seen;
  }

  private static long bill(long tenant, Transaction tx) {
    tx.schedule(tx.self(), "tenant " + tenant, tenant, BILLING);
    long now = tx.timestamp();
    return charge(tenant, tx.versions(LEASES, tenant, now - LOOK_BACK_MILLIS, now).count(), tx);
  }

  private static long charge(long tenant, long amount, Transaction tx) {
    long dues = tx.get(DUES, tenant) + amount;
    tx.put(DUES, tenant, dues);
    return dues;
  }

  static long tenantOf(long n) {
    return new SplittableRandom(n).nextInt(TENANTS);
  }

  static long deskOf(long n) {
    return new SplittableRandom(-n).nextInt(DESKS);
  }

  /** A timer's event does not say when it ran, so the line does. */
  private static String line(String kind, Outcome<Long, ?> outcome) {
    return "%s %d at %d %s %s"
        .formatted(
            kind,
            outcome.event(),
            outcome.timestamp(),
            outcome.status(),
            outcome.status() == Outcome.Status.REJECTED ? outcome.reason() : outcome.result());
  }
}

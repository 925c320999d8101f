package io.flinktsp.simulation;

import io.flinktsp.api.Table;
import io.flinktsp.api.TransactionFunction;
import io.flinktsp.internal.route.ContentionPolicy;
import io.flinktsp.simulation.Lockstep.Counts;
import java.util.List;
import java.util.SplittableRandom;
import java.util.function.Supplier;
import org.apache.flink.configuration.Configuration;

/** Transfers among 125 tenants for each shard, of which nine in ten stay within one tenant. */
public final class Tenants {
  private static final int TENANTS_PER_SHARD = 125;
  private static final Table<Account, Long> ACCOUNTS =
      Table.of("accounts", Account.class, Long.class).partitionedBy("tenant").withDefault(0L);
  private static final Table<String, Long> FEES =
      Table.of("fees", String.class, Long.class).asCounter();

  public record Account(int tenant, long number) {}

  public record Transfer(Account from, Account to) {}

  private Tenants() {}

  static Counts count(int shards, boolean paysFees, int watermarks) throws Exception {
    SplittableRandom random = new SplittableRandom(1);
    Ledger accounts = new Ledger(50, 0.6);
    Supplier<Object> transfers =
        () -> {
          int tenant = random.nextInt(TENANTS_PER_SHARD * shards);
          int other = random.nextInt(10) > 0 ? tenant : random.nextInt(TENANTS_PER_SHARD * shards);
          return new Transfer(
              new Account(tenant, accounts.key()), new Account(other, accounts.key()));
        };
    try (Lockstep job =
        new Lockstep(
            wiring(paysFees),
            shards,
            new ContentionPolicy(shards, Lockstep.ALWAYS_WORTH_SPREADING),
            0)) {
      return job.run(transfers, Ledger.EVENTS_PER_WATERMARK * shards, watermarks);
    }
  }

  private static Wiring wiring(boolean paysFees) {
    var function =
        TransactionFunction.named("transfer", Transfer.class)
            .preProcess(
                (transfer, keys) -> {
                  keys.write(ACCOUNTS, transfer.from).write(ACCOUNTS, transfer.to);
                  if (paysFees) {
                    keys.add(FEES, "all");
                  }
                })
            .procedure(
                (transfer, tx) -> {
                  tx.put(ACCOUNTS, transfer.from, tx.get(ACCOUNTS, transfer.from) - 1);
                  tx.put(ACCOUNTS, transfer.to, tx.get(ACCOUNTS, transfer.to) + 1);
                  if (paysFees) {
                    tx.add(FEES, "all", 1L);
                  }
                });
    return new Wiring(
        List.of(ACCOUNTS, FEES), List.of(function), Observation.NONE, 128, new Configuration());
  }
}

package io.flinktsp.benchmarks.scale;

import io.flinktsp.TransactionalOperator;
import io.flinktsp.api.Keys;
import io.flinktsp.api.Outcome;
import io.flinktsp.api.Table;
import io.flinktsp.api.Transaction;
import io.flinktsp.api.TransactionFunction;
import io.flinktsp.benchmarks.transfers.Account;
import io.flinktsp.benchmarks.transfers.Transfer;
import io.flinktsp.benchmarks.transfers.Transfers;
import io.flinktsp.examples.workloads.Cost;
import io.flinktsp.examples.workloads.Draws;
import io.flinktsp.examples.workloads.Workload;
import io.flinktsp.examples.workloads.Zipf;
import java.math.BigDecimal;
import org.apache.flink.api.common.typeinfo.TypeInformation;
import org.apache.flink.api.common.typeinfo.Types;
import org.apache.flink.streaming.api.datastream.DataStream;
import org.jspecify.annotations.Nullable;

/**
 * Typed transfers among the accounts of many tenants, of which nine in ten stay within one.
 *
 * @param paysFees whether each that commits also adds to one total, which a rare one reads
 */
record TenantTraffic(boolean paysFees) implements Traffic<Transfer> {
  private static final Table<Account.Key, Account> ACCOUNTS =
      Transfers.ACCOUNTS.partitionedBy("bank");
  private static final Table<String, BigDecimal> TOTALS =
      Table.of("totals", String.class, BigDecimal.class).asCounter();
  private static final String FEES = "fees";
  private static final BigDecimal FEE = new BigDecimal("0.25");
  private static final int TENANTS = 1_000;
  private static final int ACCOUNTS_PER_TENANT = 50;
  private static final double MILD_SKEW = 0.6;
  private static final double SHARE_WITHIN = 0.9;
  private static final int EVENTS_PER_READ = 100_000;

  @Override
  public int origins() {
    return TENANTS;
  }

  @Override
  public int sourceOf(int tenant, int sources) {
    return TransactionalOperator.partitioner(ACCOUNTS, KEY_GROUPS)
        .partition(Account.Key.of(tenant, 0), sources);
  }

  @Override
  public Transfer event(long index, int tenant) {
    Draws draws = new Draws(1, index);
    Zipf accounts = Zipf.of(ACCOUNTS_PER_TENANT, MILD_SKEW);
    int from = (int) accounts.key(draws.next());
    int to = (int) accounts.key(draws.next());
    int other =
        draws.chance(SHARE_WITHIN) ? tenant : (tenant + draws.between(1, TENANTS - 1)) % TENANTS;
    return new Transfer(
        index,
        null,
        keyOf(tenant, from),
        keyOf(other, to == from ? (to + 1) % ACCOUNTS_PER_TENANT : to),
        Transfers.amountBy(draws));
  }

  @Override
  public TypeInformation<Transfer> type() {
    return TypeInformation.of(Transfer.class);
  }

  @Override
  public DataStream<Outcome<Transfer, Long>> outcomes(DataStream<Transfer> events) {
    var function =
        TransactionFunction.named("transfer", Transfer.class)
            .preProcess(this::declare)
            .procedure(Types.LONG, this::run);
    return TransactionalOperator.builder("bank")
        .tables(ACCOUNTS, TOTALS)
        .input(events, function)
        .build()
        .outcomes(function);
  }

  @Override
  public Workload.Serial<Transfer> serial() {
    Workload.Serial<Transfer> transfers = new Transfers(0, false, Cost.NONE).serial();
    long[] cents = {0};
    return transfer -> {
      long result = transfers.apply(transfer);
      cents[0] += result == Workload.REJECTED ? 0 : FEE.unscaledValue().longValue();
      return result != Workload.REJECTED && readsFees(transfer) ? cents[0] : result;
    };
  }

  private void declare(Transfer transfer, Keys keys) {
    keys.write(ACCOUNTS, transfer.from()).write(ACCOUNTS, transfer.to());
    if (readsFees(transfer)) {
      keys.read(TOTALS, FEES);
    } else if (paysFees) {
      keys.add(TOTALS, FEES);
    }
  }

  private @Nullable Long run(Transfer transfer, Transaction tx) {
    Long result = Transfers.book(ACCOUNTS, transfer, tx);
    if (result == null || !paysFees) {
      return result;
    }
    tx.add(TOTALS, FEES, FEE);
    return readsFees(transfer) ? tx.get(TOTALS, FEES).movePointRight(2).longValueExact() : result;
  }

  private boolean readsFees(Transfer transfer) {
    return paysFees && transfer.index() % EVENTS_PER_READ == EVENTS_PER_READ / 10;
  }

  private static Account.Key keyOf(int tenant, int account) {
    return Account.Key.of(tenant, tenant * ACCOUNTS_PER_TENANT + account);
  }
}

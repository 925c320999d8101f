package io.flinktsp.benchmarks.scale;

import io.flinktsp.TransactionalOperator;
import io.flinktsp.api.Outcome;
import io.flinktsp.benchmarks.transfers.Account;
import io.flinktsp.benchmarks.transfers.Transfer;
import io.flinktsp.benchmarks.transfers.Transfers;
import io.flinktsp.examples.workloads.Cost;
import io.flinktsp.examples.workloads.Draws;
import io.flinktsp.examples.workloads.Workload;
import org.apache.flink.api.common.typeinfo.TypeInformation;
import org.apache.flink.streaming.api.datastream.DataStream;

/**
 * Typed transfers between any two of a million accounts, from sources that know nothing of shards.
 */
record WideTraffic() implements Traffic<Transfer> {
  private static final int ACCOUNTS = 1_000_000;
  private static final int BANKS = 20;
  private static final int PARTITIONS = 1_024;
  private static final Transfers TRANSFERS = new Transfers(0, false, Cost.NONE);

  @Override
  public int origins() {
    return PARTITIONS;
  }

  @Override
  public int sourceOf(int partition, int sources) {
    return partition % sources;
  }

  @Override
  public Transfer event(long index, int partition) {
    Draws draws = new Draws(1, index);
    int from = draws.between(0, ACCOUNTS - 1);
    int to = (from + draws.between(1, ACCOUNTS - 1)) % ACCOUNTS;
    return new Transfer(
        index,
        null,
        Account.Key.of(from % BANKS, from),
        Account.Key.of(to % BANKS, to),
        Transfers.amountBy(draws));
  }

  @Override
  public TypeInformation<Transfer> type() {
    return TypeInformation.of(Transfer.class);
  }

  @Override
  public DataStream<Outcome<Transfer, Long>> outcomes(DataStream<Transfer> events) {
    var function = TRANSFERS.function(/* declared= */ true);
    return TransactionalOperator.builder("bank")
        .tables(Transfers.ACCOUNTS)
        .input(events, function)
        .build()
        .outcomes(function);
  }

  @Override
  public Workload.Serial<Transfer> serial() {
    return TRANSFERS.serial();
  }
}

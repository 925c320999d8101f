package io.flinktsp.benchmarks.trial;

import io.flinktsp.TransactionalOperator;
import io.flinktsp.api.Outcome;
import io.flinktsp.benchmarks.baselines.Baselines;
import io.flinktsp.benchmarks.sql.Client;
import io.flinktsp.benchmarks.sql.PostgresTransfers;
import io.flinktsp.benchmarks.transfers.SqlTransfers;
import io.flinktsp.benchmarks.transfers.Transfer;
import io.flinktsp.benchmarks.transfers.Transfers;
import io.flinktsp.examples.workloads.Workload;
import java.util.List;
import org.apache.flink.api.common.typeinfo.TypeInformation;
import org.apache.flink.streaming.api.datastream.DataStream;

/** Typed {@link Transfers}, whose keys the library's function may or may not declare. */
record TypedRequests(Transfers transfers, boolean declared) implements Requests<Transfer> {
  @Override
  public Transfer get(long index) {
    return transfers.event(index);
  }

  @Override
  public TypeInformation<Transfer> type() {
    return TypeInformation.of(Transfer.class);
  }

  @Override
  public Workload.Serial<Transfer> serial() {
    return transfers.serial();
  }

  @Override
  public List<DataStream<Outcome<Transfer, Long>>> outcomes(
      Contender system, DataStream<Transfer> events, int port) {
    return switch (system) {
      case TSP, TSP_1_WORKER, TSP_2_SHARDS -> ofLibrary(events, declared);
      case TSP_DECLARED -> ofLibrary(events, true);
      case TSP_SQL -> List.of(SqlTransfers.outcomes(events));
      case NOOP -> List.of();
      case UNSAFE_MAP -> List.of(Baselines.unsafeMap(events, transfers));
      case HAND_WRITTEN -> List.of(Baselines.handWritten(events, transfers));
      case HAND_BATCHED -> List.of(Baselines.handBatched(events, transfers));
      case POSTGRES -> List.of(Client.outcomes(events, new PostgresTransfers(transfers, port)));
      default -> throw new IllegalArgumentException(system + " has no typed transfers");
    };
  }

  private List<DataStream<Outcome<Transfer, Long>>> ofLibrary(
      DataStream<Transfer> events, boolean withKeys) {
    var function = transfers.function(withKeys);
    return List.of(
        TransactionalOperator.builder("bank")
            .tables(Transfers.ACCOUNTS)
            .input(events, function)
            .build()
            .outcomes(function));
  }
}

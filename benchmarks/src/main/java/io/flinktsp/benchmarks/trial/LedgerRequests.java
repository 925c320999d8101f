package io.flinktsp.benchmarks.trial;

import io.flinktsp.api.Outcome;
import io.flinktsp.benchmarks.baselines.Baselines;
import io.flinktsp.benchmarks.sql.Client;
import io.flinktsp.benchmarks.sql.PostgresLedger;
import io.flinktsp.examples.workloads.Cost;
import io.flinktsp.examples.workloads.StreamingLedger;
import io.flinktsp.examples.workloads.StreamingLedger.Request;
import io.flinktsp.examples.workloads.Workload;
import io.flinktsp.examples.workloads.WorkloadJob;
import java.util.List;
import org.apache.flink.api.common.typeinfo.TypeInformation;
import org.apache.flink.streaming.api.datastream.DataStream;

/**
 * Streaming Ledger's events.
 *
 * @param fill how many events at the start are replaced by one deposit to each key in turn
 */
record LedgerRequests(StreamingLedger ledger, long fill) implements Requests<Request> {
  @Override
  public Request get(long index) {
    Request request = ledger.event(index);
    return index < fill
        ? Request.deposit(index, index, index, request.units(), request.units())
        : request;
  }

  @Override
  public TypeInformation<Request> type() {
    return TypeInformation.of(Request.class);
  }

  @Override
  public Workload.Serial<Request> serial() {
    return ledger.serial();
  }

  @Override
  public List<DataStream<Outcome<Request, Long>>> outcomes(
      Contender system, DataStream<Request> events, int port) {
    Cost cost = ledger.knobs().cost();
    return switch (system) {
      case TSP, TSP_1_WORKER, TSP_2_SHARDS ->
          List.of(WorkloadJob.outcomes(ledger, ledger.function(Workload.Style.PROCEDURE), events));
      case NOOP -> List.of();
      case UNSAFE_MAP -> List.of(Baselines.unsafeMap(events, cost));
      case HAND_WRITTEN -> List.of(Baselines.handWritten(events, cost));
      case HAND_BATCHED -> List.of(Baselines.handBatched(events, cost));
      case REDIS_LOCKS -> List.of(Baselines.redisLocks(events, cost, port));
      case REDIS_NO_LOCKS -> List.of(Baselines.redisNoLocks(events, cost, port));
      case REDIS_LUA -> List.of(Baselines.redisLua(events, cost, port));
      case POSTGRES -> List.of(Client.outcomes(events, new PostgresLedger(cost, port)));
      default -> throw new IllegalArgumentException(system + " has no Streaming Ledger");
    };
  }
}

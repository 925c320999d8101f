package io.flinktsp.benchmarks.trial;

import com.fasterxml.jackson.annotation.JsonValue;
import io.flinktsp.api.Outcome;
import io.flinktsp.benchmarks.baselines.Baselines;
import io.flinktsp.examples.workloads.Cost;
import io.flinktsp.examples.workloads.StreamingLedger;
import io.flinktsp.examples.workloads.StreamingLedger.Request;
import io.flinktsp.examples.workloads.Workload;
import io.flinktsp.examples.workloads.WorkloadJob;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import org.apache.flink.streaming.api.datastream.DataStream;
import org.jspecify.annotations.Nullable;

/** The systems that are compared. */
public enum Contender {
  TSP,
  TSP_2_SHARDS,
  NOOP,
  UNSAFE_MAP,
  HAND_WRITTEN,
  HAND_BATCHED,
  REDIS_LOCKS,
  REDIS_NO_LOCKS,
  REDIS_LUA;

  /** Tells whether it needs a Redis server. */
  public boolean usesRedis() {
    return this == REDIS_LOCKS || this == REDIS_NO_LOCKS || this == REDIS_LUA;
  }

  /** Tells whether it is at fault when it differs from the serial replay, on input in order. */
  public boolean mustMatchSerial() {
    return this != NOOP && this != REDIS_LOCKS && this != REDIS_NO_LOCKS;
  }

  /** Returns the job parallelisms to try, of which the best counts. */
  public List<Integer> parallelisms() {
    return switch (this) {
      case REDIS_LOCKS, REDIS_NO_LOCKS -> List.of(2, 8);
      case TSP_2_SHARDS -> List.of(2);
      default -> List.of(1);
    };
  }

  int taskManagers() {
    return this == TSP_2_SHARDS ? 2 : 1;
  }

  Map<String, String> settings() {
    // The two TaskManagers share this machine's cores, so neither may claim them all.
    return this == TSP_2_SHARDS ? Map.of("tsp.shards", "2", "tsp.workers", "1") : Map.of();
  }

  /** Returns the outcomes of the requests, or null if there is only the generator and the sink. */
  @Nullable DataStream<Outcome<Request, Long>> apply(
      DataStream<Request> requests, StreamingLedger ledger, int redisPort) {
    Cost cost = ledger.knobs().cost();
    return switch (this) {
      case TSP, TSP_2_SHARDS ->
          WorkloadJob.outcomes(ledger, ledger.function(Workload.Style.PROCEDURE), requests);
      case NOOP -> null;
      case UNSAFE_MAP -> Baselines.unsafeMap(requests, cost);
      case HAND_WRITTEN -> Baselines.handWritten(requests, cost);
      case HAND_BATCHED -> Baselines.handBatched(requests, cost);
      case REDIS_LOCKS -> Baselines.redisLocks(requests, cost, redisPort);
      case REDIS_NO_LOCKS -> Baselines.redisNoLocks(requests, cost, redisPort);
      case REDIS_LUA -> Baselines.redisLua(requests, cost, redisPort);
    };
  }

  @JsonValue
  @Override
  public String toString() {
    return name().toLowerCase(Locale.ROOT).replace('_', '-');
  }
}

package io.flinktsp.benchmarks.trial;

import com.fasterxml.jackson.annotation.JsonValue;
import java.util.List;
import java.util.Locale;
import java.util.Map;

/** The systems that are compared. */
public enum Contender {
  TSP,
  TSP_2_SHARDS,
  TSP_1_WORKER,
  TSP_DECLARED,

  /** The library, with its tables and its transaction written in SQL. */
  TSP_SQL,
  NOOP,
  UNSAFE_MAP,
  HAND_WRITTEN,
  HAND_BATCHED,
  REDIS_LOCKS,
  REDIS_NO_LOCKS,
  REDIS_LUA,
  POSTGRES,
  SQLITE,
  LOOP;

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
    return switch (this) {
      // The two TaskManagers share this machine's cores, so neither may claim them all.
      case TSP_2_SHARDS -> Map.of("tsp.shards", "2", "tsp.workers", "1");
      case TSP_1_WORKER -> Map.of("tsp.workers", "1");
      default -> Map.of();
    };
  }

  @JsonValue
  @Override
  public String toString() {
    return name().toLowerCase(Locale.ROOT).replace('_', '-');
  }
}

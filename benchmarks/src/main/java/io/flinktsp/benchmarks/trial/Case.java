package io.flinktsp.benchmarks.trial;

import static io.flinktsp.benchmarks.trial.Contender.HAND_BATCHED;
import static io.flinktsp.benchmarks.trial.Contender.HAND_WRITTEN;
import static io.flinktsp.benchmarks.trial.Contender.LOOP;
import static io.flinktsp.benchmarks.trial.Contender.NOOP;
import static io.flinktsp.benchmarks.trial.Contender.POSTGRES;
import static io.flinktsp.benchmarks.trial.Contender.REDIS_LOCKS;
import static io.flinktsp.benchmarks.trial.Contender.REDIS_LUA;
import static io.flinktsp.benchmarks.trial.Contender.REDIS_NO_LOCKS;
import static io.flinktsp.benchmarks.trial.Contender.SQLITE;
import static io.flinktsp.benchmarks.trial.Contender.TSP;
import static io.flinktsp.benchmarks.trial.Contender.TSP_1_WORKER;
import static io.flinktsp.benchmarks.trial.Contender.TSP_2_SHARDS;
import static io.flinktsp.benchmarks.trial.Contender.TSP_DECLARED;
import static io.flinktsp.benchmarks.trial.Contender.TSP_SQL;
import static io.flinktsp.benchmarks.trial.Contender.UNSAFE_MAP;

import com.fasterxml.jackson.annotation.JsonValue;
import io.flinktsp.benchmarks.tpcc.Wholesale;
import io.flinktsp.benchmarks.transfers.Transfers;
import io.flinktsp.examples.tpcc.Parameters;
import io.flinktsp.examples.workloads.Cost;
import io.flinktsp.examples.workloads.StreamingLedger;
import io.flinktsp.examples.workloads.Workloads;
import java.util.List;
import java.util.Locale;

/** The workloads and their settings, each with the systems that run it unless others are named. */
public enum Case {
  CHEAP(
      TSP,
      TSP_2_SHARDS,
      NOOP,
      UNSAFE_MAP,
      HAND_WRITTEN,
      HAND_BATCHED,
      REDIS_LOCKS,
      REDIS_NO_LOCKS,
      REDIS_LUA,
      POSTGRES),
  HOT(TSP, TSP_2_SHARDS, UNSAFE_MAP, HAND_BATCHED, REDIS_LOCKS, REDIS_LUA),
  WIDE(TSP, TSP_2_SHARDS, UNSAFE_MAP, HAND_BATCHED),
  ROCKSDB(TSP, HAND_BATCHED),
  COSTLY(TSP, TSP_2_SHARDS, UNSAFE_MAP, HAND_BATCHED),
  TYPED(TSP, TSP_SQL, UNSAFE_MAP, HAND_BATCHED, POSTGRES),
  RETRIES(TSP, UNSAFE_MAP),
  UNDECLARED(TSP, TSP_DECLARED),
  UNDECLARED_COSTLY(TSP, TSP_1_WORKER),
  LARGE(TSP, HAND_BATCHED),
  LARGE_SKEWED(TSP, HAND_BATCHED),
  LEADERBOARD(TSP, REDIS_LUA),
  TPCC(TSP, LOOP, POSTGRES, SQLITE);

  private static final double MILD_SKEW = 0.6;
  private static final double HIGH_SKEW = 0.99;
  private static final int FEW_KEYS = 10_000;
  private static final int LARGE_KEYS = 10_000_000;
  private static final int WIDE_KEYS = 1_000_000;

  @SuppressWarnings("ImmutableEnumChecker") // List.of is immutable.
  private final List<Contender> usualSystems;

  Case(Contender... usualSystems) {
    this.usualSystems = List.of(usualSystems);
  }

  public List<Contender> usualSystems() {
    return usualSystems;
  }

  /** Tells whether the system has been written for this case. */
  public boolean runsOn(Contender system) {
    return usualSystems.contains(system)
        || system == NOOP
        || system == TSP_1_WORKER
        || switch (this) {
          case TPCC -> false;
          case LEADERBOARD, RETRIES -> system == TSP_2_SHARDS;
          case UNDECLARED, UNDECLARED_COSTLY ->
              system == TSP_DECLARED
                  || system == HAND_WRITTEN
                  || (system != TSP_SQL && TYPED.usualSystems.contains(system));
          case TYPED -> system == TSP_2_SHARDS || system == HAND_WRITTEN;
          default -> CHEAP.usualSystems.contains(system);
        };
  }

  /** Returns the work of each row operation. */
  public double costMicros() {
    return this == COSTLY || this == UNDECLARED_COSTLY ? 10 : 0;
  }

  public boolean isLarge() {
    return this == LARGE || this == LARGE_SKEWED;
  }

  /**
   * Each checkpoint adds a file to RocksDB, which holds writers up if it cannot compact large
   * tables as fast. On the heap backend it writes all of TPC-C's hundreds of megabytes.
   */
  public int checkpointSeconds() {
    return isLarge() || this == TPCC ? 10 : 1;
  }

  String stateBackend() {
    return this == ROCKSDB || isLarge() ? "rocksdb" : "hashmap";
  }

  /** Returns the size of the heap, as {@code -Xmx} takes it. TPC-C's orders pile up. */
  public String heap() {
    return this == TPCC ? "10g" : isLarge() ? "512m" : "2g";
  }

  Requests<?> requests(Cost cost) {
    return switch (this) {
      case CHEAP, ROCKSDB, COSTLY -> ledger(FEW_KEYS, MILD_SKEW, cost);
      case HOT -> ledger(FEW_KEYS, HIGH_SKEW, cost);
      case WIDE -> ledger(WIDE_KEYS, 0, cost);
      case LARGE -> ledger(LARGE_KEYS, 0, cost);
      case LARGE_SKEWED -> ledger(LARGE_KEYS, HIGH_SKEW, cost);
      case TYPED, RETRIES ->
          new TypedRequests(new Transfers(MILD_SKEW, this == RETRIES, cost), true);
      case UNDECLARED -> new TypedRequests(new Transfers(MILD_SKEW, false, cost), false);
      case UNDECLARED_COSTLY -> new TypedRequests(new Transfers(0, false, cost), false);
      case LEADERBOARD -> new Votes();
      case TPCC -> new TpccRequests(new Wholesale(Parameters.standard(2, 1, 1)));
    };
  }

  private static LedgerRequests ledger(int keys, double skew, Cost cost) {
    var knobs = Workloads.STREAMING_LEDGER.defaults().keys(keys).skew(skew).cost(cost).build();
    // By chance alone, a slow system would touch only part of a wide table in its time.
    return new LedgerRequests(new StreamingLedger(knobs), keys > FEW_KEYS ? keys : 0);
  }

  @JsonValue
  @Override
  public String toString() {
    return name().toLowerCase(Locale.ROOT).replace('_', '-');
  }
}

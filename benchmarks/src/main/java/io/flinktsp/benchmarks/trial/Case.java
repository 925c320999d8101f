package io.flinktsp.benchmarks.trial;

import com.fasterxml.jackson.annotation.JsonValue;
import io.flinktsp.examples.workloads.Cost;
import io.flinktsp.examples.workloads.StreamingLedger;
import io.flinktsp.examples.workloads.Workloads;
import java.util.Locale;

/** The settings of Streaming Ledger that are compared, and S-Store's Leaderboard. */
public enum Case {
  CHEAP(10_000, 0.6),
  HOT(10_000, 0.99),
  WIDE(1_000_000, 0),
  ROCKSDB(10_000, 0.6),
  COSTLY(10_000, 0.6),
  LARGE(10_000_000, 0),
  LEADERBOARD(0, 0);

  private final int keys;
  private final double skew;

  Case(int keys, double skew) {
    this.keys = keys;
    this.skew = skew;
  }

  /** Returns the work of each row operation. */
  public double costMicros() {
    return this == COSTLY ? 10 : 0;
  }

  /**
   * Each checkpoint adds a file to RocksDB, which holds writers up if it cannot compact large
   * tables as fast.
   */
  public int checkpointSeconds() {
    return this == LARGE ? 10 : 1;
  }

  String stateBackend() {
    return this == ROCKSDB || this == LARGE ? "rocksdb" : "hashmap";
  }

  /** Returns the size of the heap, as {@code -Xmx} takes it. */
  public String heap() {
    return this == LARGE ? "512m" : "2g";
  }

  /** Returns how many events fill the tables before the warm-up. */
  public long fill() {
    // By chance alone, a slow system would touch only part of a wide table in its time.
    return this == WIDE || this == LARGE ? keys : 0;
  }

  Requests<?> requests(Cost cost) {
    if (this == LEADERBOARD) {
      return new Votes();
    }
    var knobs = Workloads.STREAMING_LEDGER.defaults().keys(keys).skew(skew).cost(cost).build();
    return new LedgerRequests(new StreamingLedger(knobs), fill());
  }

  @JsonValue
  @Override
  public String toString() {
    return name().toLowerCase(Locale.ROOT);
  }
}

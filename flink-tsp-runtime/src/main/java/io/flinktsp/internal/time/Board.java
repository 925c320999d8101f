package io.flinktsp.internal.time;

import java.util.Map;
import java.util.NavigableMap;
import java.util.TreeMap;

/** The latest report of each router and shard of one operator. It is in no snapshot. */
public final class Board {
  /** The group of the shards. */
  public static final int SHARDS = -1;

  private final Map<Integer, NavigableMap<Integer, Report>> groups = new TreeMap<>();

  public void post(Report report) {
    NavigableMap<Integer, Report> group =
        groups.computeIfAbsent(report.group(), unused -> new TreeMap<>());
    group.tailMap(report.parallelism(), true).clear(); // Left from before a scale-in.
    group.put(report.subtask(), report);
  }

  /** Drops what the shards said before a restore. They say it again, once they know. */
  public void forgetShards() {
    groups.remove(SHARDS);
  }

  public View view() {
    int slowestInput = -1;
    long leastActive = Long.MAX_VALUE;
    long highestOffered = Long.MIN_VALUE;
    long highestRestored = Long.MIN_VALUE;
    long horizon = Long.MAX_VALUE;
    boolean allShardsReported = false;
    boolean anyInactive = false;
    long transactionNanos = 0;
    int reporters = 0;
    for (Map<Integer, Report> group : groups.values()) {
      reporters += group.size();
      for (Report report : group.values()) {
        if (report instanceof Report.OfShard shard) {
          horizon = Math.min(horizon, shard.horizon());
          highestRestored = Math.max(highestRestored, shard.highestRestored());
          // Only shard 0 runs transactions whether they are spread or gathered.
          if (shard.subtask() == 0) {
            transactionNanos = shard.transactionNanos();
          }
          allShardsReported = group.size() == shard.parallelism();
        } else if (report instanceof Report.OfRouter router) {
          if (!router.active()) {
            anyInactive = true;
            highestOffered = Math.max(highestOffered, router.watermark());
          } else if (router.watermark() <= leastActive) {
            slowestInput = router.group();
            leastActive = router.watermark();
          }
        }
      }
    }
    return new View(
        slowestInput,
        slowestInput < 0 ? highestOffered : leastActive,
        highestRestored,
        horizon,
        allShardsReported,
        transactionNanos,
        anyInactive || horizon < Long.MAX_VALUE || !allShardsReported,
        reporters);
  }
}

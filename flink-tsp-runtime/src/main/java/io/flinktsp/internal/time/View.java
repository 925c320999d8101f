package io.flinktsp.internal.time;

import java.util.concurrent.TimeUnit;

/**
 * What the {@link Board} shows.
 *
 * @param slowestInput the input of the active router with the least watermark, or -1 if none is
 *     active
 * @param leadWatermark that router's watermark, or with none active the highest that any router
 *     offers
 * @param highestRestored the highest timestamp that any shard has restored
 * @param horizon the least of the shards' horizons
 * @param allShardsReported whether the horizon is that of all shards
 * @param transactionNanos how long a transaction has taken to run of late, on shard 0
 * @param urgent whether anybody's progress depends on fresh reports
 * @param reporters how many routers and shards have reported
 */
public record View(
    int slowestInput,
    long leadWatermark,
    long highestRestored,
    long horizon,
    boolean allShardsReported,
    long transactionNanos,
    boolean urgent,
    int reporters) {
  /** What an empty board shows. */
  public static final View EMPTY =
      new View(-1, Long.MIN_VALUE, Long.MIN_VALUE, Long.MAX_VALUE, false, 0, true, 0);

  /** How many reports a second the JobManager takes from all subtasks of one operator together. */
  public static final int MAX_REPORTS_PER_SECOND = 1_000;

  public boolean anyActive() {
    return slowestInput >= 0;
  }

  /** Returns how long each subtask has to wait between two reports. */
  public long leastPauseNanos() {
    return TimeUnit.SECONDS.toNanos(reporters) / MAX_REPORTS_PER_SECOND;
  }
}

package io.flinktsp.simulation;

import io.flinktsp.oracle.Cue;
import io.flinktsp.oracle.Verdict;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.HashMap;
import java.util.List;
import java.util.Map;

/** What the tasks have saved, with all input and output before their barriers since the start. */
final class Checkpoint {
  /** How far each split has been read. */
  final int[] positions;

  final List<Store.Snapshot> snapshots = new ArrayList<>();

  /** What an exactly-once sink commits. */
  final List<Verdict> verdicts;

  final List<MergerTask.Emitted> merged;

  /** How many attempts before its own have left something in it. */
  final int restores;

  /** The frontier that each of those has left. */
  final List<Long> earlierFrontiers = new ArrayList<>();

  /** The highest watermark short of the end that has reached shard 0, which keeps the timers. */
  long lastWatermark = Long.MIN_VALUE;

  /** The same by shard. They may see different ones just before the end. */
  final Map<Integer, Long> lastWatermarks = new HashMap<>();

  private final List<Reception> earlierAttempts;
  private final List<Reception> thisAttempt = new ArrayList<>();
  private final long restoredFrontier;
  private long leastWatermark;
  private int acknowledgementsDue;

  /** Makes what a job starts from. */
  Checkpoint(Workload workload) {
    positions = new int[workload.splits.size()];
    restores = -1;
    verdicts = List.of();
    merged = List.of();
    earlierAttempts = List.of();
    restoredFrontier = Long.MIN_VALUE;
    leastWatermark = Long.MIN_VALUE;
  }

  Checkpoint(Checkpoint restored, int tasks, Timing timing) {
    restores = restored.restores + 1;
    lastWatermark = restored.lastWatermark;
    earlierFrontiers.addAll(restored.earlierFrontiers);
    if (restores > 0) {
      earlierFrontiers.add(restored.frontier());
    }
    positions = new int[restored.positions.length];
    verdicts = new ArrayList<>(restored.verdicts);
    merged = new ArrayList<>(restored.merged);
    earlierAttempts = restored.receptions();
    restoredFrontier = timing.byArrival() ? Long.MIN_VALUE : restored.frontier();
    leastWatermark = Long.MAX_VALUE;
    acknowledgementsDue = tasks;
  }

  void acknowledgeRouter(long watermark, List<Reception> receptions) {
    leastWatermark = Math.min(leastWatermark, watermark);
    thisAttempt.addAll(receptions);
    acknowledge();
  }

  void acknowledgeShard(Store.Snapshot snapshot, List<Verdict> emitted) {
    snapshots.add(snapshot);
    verdicts.addAll(emitted);
    acknowledge();
  }

  void acknowledgeMerger(List<MergerTask.Emitted> emitted) {
    merged.addAll(emitted);
    acknowledge();
  }

  void acknowledge() {
    acknowledgementsDue--;
  }

  boolean isAcknowledged() {
    return acknowledgementsDue == 0;
  }

  /** Returns what the frontier should be, going by the sources alone. */
  long frontier() {
    return Math.max(restoredFrontier, leastWatermark);
  }

  /** Returns the events in their order of arrival. */
  List<Reception> receptions() {
    thisAttempt.sort(
        Comparator.comparingLong(Reception::micros).thenComparingInt(Reception::router));
    List<Reception> all = new ArrayList<>(earlierAttempts);
    all.addAll(thisAttempt);
    return all;
  }

  /** An event that a router was given, with the stamp of the next bundle that it sent. */
  record Reception(Cue.Send send, boolean late, int attempt, long micros, int router) {}
}

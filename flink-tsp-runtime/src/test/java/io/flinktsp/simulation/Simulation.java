package io.flinktsp.simulation;

import io.flinktsp.api.TspOptions;
import io.flinktsp.internal.time.Board;
import io.flinktsp.oracle.SerialExecutor;
import java.util.EnumSet;
import java.util.Set;
import org.apache.flink.configuration.MemorySize;

/**
 * One run of a job, on one thread, in which a seed decides everything.
 *
 * <p>The routers, their pacers and punctuators, the board, the shards, the merger and the
 * serializers are the real ones. Around them is a model of Flink. Every completed checkpoint is
 * {@linkplain Audit audited}, and the run ends with one at the end of the input. Faults come from a
 * budget, and a job that is stuck does not wait for one to free it: the run fails as soon as no
 * task can act while a shard is behind the watermarks.
 */
final class Simulation {
  private static final int MAX_SHARDS = 5;
  private static final int MAX_STEPS = 1_000_000;
  private static final int NEVER = -1;

  /** Whether there is always a single shard with a runner, which few seeds have by chance. */
  final boolean overlapping;

  final Dice dice;
  final Workload workload;
  final Timing timing;
  final Wiring wiring;
  final Set<Situation> seen = EnumSet.noneOf(Situation.class);

  /** The last completed checkpoint. */
  Checkpoint completed;

  /** Outlives a crash, unless the JobManager crashes too. */
  Board board = new Board();

  private final Set<SerialExecutor.Case> casesMet = EnumSet.noneOf(SerialExecutor.Case.class);
  private final long seed;
  private final int stepsPerFault;
  private Attempt attempt;
  private int faultsLeft;
  private int crashesLeft;
  private int steps;

  /** Left to chance, most faults would be spent before there are many rows or any timers. */
  private int commitsBeforeFaults;

  private int nextCrashStep = NEVER;

  Simulation(long seed, boolean overlapping) {
    this.overlapping = overlapping;
    this.seed = seed;
    dice = new Dice(seed);
    timing = Timing.draw(dice);
    workload = new Workload(dice, timing, overlapping);
    wiring =
        new Wiring(
            workload.definedTables(),
            workload.functions(),
            workload.observation,
            dice.among(MAX_SHARDS, 7, 16, 128),
            timing
                .options()
                // With its one worker, this has undeclared transactions run in optimistic batches.
                .set(
                    TspOptions.SCHEDULE,
                    workload.declaresNothing && dice.oneIn(2)
                        ? TspOptions.Schedule.GRAPH
                        : TspOptions.Schedule.ADAPTIVE)
                .set(TspOptions.CACHE_ROWS, dice.among(1, 2, 5, 1000))
                .set(TspOptions.CACHE_MEMORY, new MemorySize(dice.oneIn(5) ? 500 : 1 << 30))
                .set(
                    TspOptions.GROUPING,
                    dice.oneIn(3) ? TspOptions.Grouping.KPA : TspOptions.Grouping.HASH));
    completed = new Checkpoint(workload);
    stepsPerFault = dice.among(15, 50, 150);
    faultsLeft = dice.among(0, 10, 30, 30, 60);
    crashesLeft = dice.between(0, 4);
    commitsBeforeFaults = dice.among(0, 0, 3, 10, 20);
  }

  /** Runs to the end, or throws with the way to replay the run. */
  Simulation run() {
    try {
      deploy(anyShardCount());
      runToTheEnd();
      attempt.close();
      return this;
    } catch (Exception | AssertionError e) {
      throw new AssertionError(
          ("Seed %d%s failed at step %d: %s%nReplay: mvn -pl flink-tsp-runtime test"
                  + " -Dtest=SimulationTest -Dtsp.simulation.seed=%d%n%s%n%s%n%s")
              .formatted(
                  seed,
                  overlapping ? " with overlap" : "",
                  steps,
                  e,
                  seed,
                  workload,
                  timing,
                  attempt),
          e);
    }
  }

  int steps() {
    return steps;
  }

  private void runToTheEnd() throws Exception {
    boolean lastWasTriggered = false;
    while (completed.frontier() < Long.MAX_VALUE) {
      if (++steps > MAX_STEPS) {
        throw new AssertionError("The job does not end");
      }
      if (steps == nextCrashStep) {
        crash();
      } else if (commitsBeforeFaults > 0) {
        if (attempt.commits >= commitsBeforeFaults) {
          commitsBeforeFaults = 0;
          attempt.coordinator.trigger();
        }
      } else if (faultsLeft > 0 && dice.oneIn(stepsPerFault)) {
        faultsLeft--;
        disturb();
      }
      if (attempt.step()) {
        continue;
      }
      if (!attempt.hasCaughtUp() || lastWasTriggered) {
        throw new AssertionError("Deadlock");
      }
      if (attempt.inputPaused) {
        seen.add(Situation.INPUT_PAUSE);
        attempt.checkNothingIsHeldUp();
        attempt.inputPaused = false;
      } else {
        faultsLeft = 0;
        commitsBeforeFaults = 0;
        nextCrashStep = NEVER;
        lastWasTriggered = true;
        attempt.coordinator.trigger();
      }
    }
    checkAllWasRead();
  }

  private void disturb() throws Exception {
    switch (dice.below(12)) {
      case 0 -> crash();
      case 1 -> attempt.inputPaused = true;
      case 2, 3 -> attempt.changeSpeeds();
      case 4 -> attempt.coordinator.triggerBadly();
      case 5 -> attempt.coordinator.abort();
      default -> attempt.coordinator.trigger();
    }
  }

  private void complete(Checkpoint checkpoint) {
    Set<SerialExecutor.Case> cases = new Audit(workload, wiring, timing).check(checkpoint);
    for (SerialExecutor.Case met : cases) {
      if (casesMet.add(met) && checkpoint.snapshots.size() > 1) {
        seen.add(Situation.onSeveralShards(met));
      }
    }
    if (checkpoint.frontier() == Long.MAX_VALUE
        && checkpoint.snapshots.stream().anyMatch(snapshot -> snapshot.hasPendingTimers(wiring))) {
      seen.add(Situation.TIMER_LEFT_PENDING_AT_THE_END);
    }
    completed = checkpoint;
    seen.add(Situation.COMPLETED_CHECKPOINT);
    boolean hasPages =
        checkpoint.snapshots.stream().anyMatch(snapshot -> snapshot.hasSeveralPages(workload));
    if (hasPages) {
      seen.add(Situation.PARTITION_OF_SEVERAL_PAGES);
    }
    // Left to chance, most crashes would come before there is anything to restore.
    if (hasPages || dice.oneIn(2)) {
      nextCrashStep = steps + dice.between(1, 50);
    }
  }

  private void crash() throws Exception {
    if (crashesLeft == 0) {
      return;
    }
    crashesLeft--;
    if (!attempt.shards.stream().allMatch(ShardTask::isSettled)) {
      seen.add(Situation.CRASH_WITH_A_SHARD_UNSETTLED);
    }
    attempt.close();
    if (dice.oneIn(3)) {
      board = new Board();
    }
    int shards = dice.oneIn(3) ? attempt.shards.size() : anyShardCount();
    if (completed.snapshots.stream().anyMatch(snapshot -> !snapshot.unreleased().isEmpty())) {
      seen.add(
          shards == completed.snapshots.size()
              ? Situation.RESTORE_WITH_UNRELEASED_TRANSACTIONS
              : Situation.RESCALE_WITH_UNRELEASED_TRANSACTIONS);
    }
    if (shards != completed.snapshots.size()
        && completed.snapshots.stream().anyMatch(snapshot -> !snapshot.reads().isEmpty())) {
      seen.add(Situation.RESCALE_WITH_A_PENDING_READ);
    }
    if (shards != completed.snapshots.size()
        && completed.snapshots.stream().anyMatch(snapshot -> snapshot.hasPendingTimers(wiring))) {
      seen.add(Situation.RESCALE_WITH_PENDING_TIMERS);
    }
    if (shards != completed.snapshots.size()
        && completed.snapshots.stream().anyMatch(snapshot -> snapshot.hasSeveralPages(workload))) {
      seen.add(Situation.RESCALE_WITH_A_PARTITION_OF_SEVERAL_PAGES);
    }
    deploy(shards);
  }

  private void deploy(int shards) throws Exception {
    attempt = new Attempt(this, shards, this::complete);
  }

  private int anyShardCount() {
    return overlapping ? 1 : dice.among(1, 2, 2, 3, 3, 4, MAX_SHARDS);
  }

  private void checkAllWasRead() {
    for (int split = 0; split < completed.positions.length; split++) {
      if (completed.positions[split] != workload.splits.get(split).size()) {
        throw new AssertionError("The job ended before split " + split + " did");
      }
    }
  }
}

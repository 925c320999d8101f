package io.flinktsp.internal.schedule;

import io.flinktsp.api.TspOptions;
import io.flinktsp.internal.definition.Settings;
import org.jspecify.annotations.Nullable;

/**
 * Picks a plan for one kind of group, wave after wave. The thresholds are fitted to {@code
 * benchmarks/run schedules}.
 */
final class DecisionModel {
  /** A plan is changed only when so many waves in a row ask for the same other one. */
  private static final int WAVES_TO_CHANGE = 3;

  /** Below this parallelism, handing a path from core to core costs more than it gains. */
  private static final double LEAST_PARALLELISM = 1.1;

  /** How much shorter splitting must make the critical path to repay its vertices and versions. */
  private static final double LEAST_SPLITTING_GAIN = 1.3;

  private static final double LEAST_SPLIT_ACCESS_NANOS = 2_000;
  private static final double MOST_SPLIT_ABORT_RATIO = 0.3;

  /** Above this cost a hand-over is lost in the work, and small units balance better. */
  private static final double MOST_CHAIN_ACCESS_NANOS = 3_000;

  /**
   * The parallelism, for each worker, from which strata are wide enough to go by. Never breadth
   * first: there a worker that loses its core holds up all others at each stratum.
   */
  private static final double DEPTH_FIRST_WIDTH = 16;

  private static final double SMOOTHING = 0.25;

  private final Settings.Graph fixed;
  private final boolean mayBeSerial;
  private final int workers;
  private final Backoff splitting = new Backoff();

  private @Nullable Strategy current;
  private @Nullable Strategy rival;
  private int rivalWaves;
  private double abortRatio;

  DecisionModel(Settings settings, int workers) {
    this.workers = workers;
    fixed = settings.graph();
    mayBeSerial = settings.schedule() == TspOptions.Schedule.ADAPTIVE;
  }

  /** Takes a group, the work in its whole wave, and what an access is measured to cost. */
  Strategy choose(Shape group, int waveWork, double accessNanos) {
    Strategy proposed = propose(group, waveWork, accessNanos);
    rivalWaves = proposed == rival ? rivalWaves + 1 : 1;
    rival = proposed;
    if (current == null || rivalWaves >= WAVES_TO_CHANGE) {
      current = proposed;
    }
    return current;
  }

  /**
   * Takes what came of the last choice.
   *
   * @param path the critical path as it was run. What is redone counts, since turns redo it.
   */
  void learn(Shape group, double groupAbortRatio, long path) {
    abortRatio += SMOOTHING * (groupAbortRatio - abortRatio);
    if (current != null
        && current.splits()
        && current == rival
        && path * LEAST_SPLITTING_GAIN > group.criticalPath()) {
      splitting.fail();
    }
  }

  private Strategy propose(Shape group, int waveWork, double accessNanos) {
    boolean split = splitting.allows() && paysToSplit(group, waveWork, accessNanos);
    TspOptions.Aborts aborts =
        orElse(fixed.aborts(), split ? TspOptions.Aborts.EAGER : TspOptions.Aborts.ISOLATED);
    if (mayBeSerial
        && aborts == TspOptions.Aborts.ISOLATED
        && group.parallelism() < LEAST_PARALLELISM) {
      return Strategy.SERIAL;
    }
    boolean chains =
        accessNanos < MOST_CHAIN_ACCESS_NANOS && 2L * workers * group.largestPart() <= waveWork;
    double width = chains ? 0 : group.parallelism() / workers;
    TspOptions.Exploration exploration =
        width >= DEPTH_FIRST_WIDTH
            ? TspOptions.Exploration.DEPTH_FIRST
            : TspOptions.Exploration.NON_STRUCTURED;
    return Strategy.of(
        orElse(fixed.exploration(), exploration),
        orElse(fixed.unit(), chains ? TspOptions.Unit.CHAIN : TspOptions.Unit.OPERATION),
        aborts);
  }

  /** However it is split, a wave takes as long as its longest chain, and as each worker's share. */
  private boolean paysToSplit(Shape group, int waveWork, double accessNanos) {
    double shortest = Math.max(group.longestChain(), (double) waveWork / workers);
    return group.criticalPath() > LEAST_SPLITTING_GAIN * shortest
        && 2 * group.splittable() > group.transactions()
        && accessNanos > LEAST_SPLIT_ACCESS_NANOS
        && abortRatio < MOST_SPLIT_ABORT_RATIO;
  }

  private static <T> T orElse(@Nullable T fixed, T picked) {
    return fixed != null ? fixed : picked;
  }
}

package io.flinktsp.simulation;

import static org.assertj.core.api.Assertions.assertThat;

import io.flinktsp.internal.time.Pacer;
import io.flinktsp.internal.time.Report;
import io.flinktsp.internal.time.View;
import io.flinktsp.oracle.Cue;
import io.flinktsp.oracle.Program;
import java.util.List;

/** Drives a pacer as {@code EventTimeRouterOperator} does, beside a source that has pauses. */
final class EventTimeRouterTask extends RouterTask {
  /** The silence that makes a router quiet, at the wait that {@link Timing} sets. */
  private static final int TICKS_UNTIL_QUIET = 6;

  private final Timing timing;
  private final Pacer pacer;
  private final Monitors.Monitor monitor;
  private final int readsPerPause;

  private View actedOn = View.EMPTY;
  private long sourceWatermark = Long.MIN_VALUE;
  private int silentTicks;
  private int pauseTicks;
  private boolean unreported;
  private boolean idle;
  private boolean hasFollowed;

  EventTimeRouterTask(Attempt attempt, int input, int subtask, int routers, List<Gate> shards)
      throws Exception {
    super(attempt, input, subtask, routers, shards);
    timing = attempt.timing;
    pacer =
        new Pacer(
            attempt.wiring.definition.settings().time().quietWaitMillis(),
            !attempt.restored.snapshots.isEmpty());
    monitor = attempt.monitors.add(true);
    monitor.post(report());
    readsPerPause = dice.among(4, 15, 1000);
  }

  @Override
  boolean isPaused() {
    return pauseTicks > 0;
  }

  /** Ticks that would change nothing are left out, so that a stuck job comes to a halt. */
  @Override
  boolean isTickDue() {
    return isPaused()
        || unreported
        || !actedOn.equals(monitor.view())
        || (attempt.inputPaused && timing.quietWait() && !isQuiet());
  }

  @Override
  void tick() {
    pauseTicks = Math.max(0, pauseTicks - 1);
    silentTicks++;
    hasFollowed |= idle || isQuiet();
    long before = pacer.watermark();
    actedOn = monitor.view();
    pacer.tick(true, actedOn);
    if (pacer.watermark() > before) {
      attempt.note(idle ? Situation.IDLE_ROUTER_FOLLOWED : Situation.QUIET_ROUTER_FOLLOWED);
      if (monitor.isStale()) {
        attempt.note(Situation.STALE_VIEW_FOLLOWED);
      }
    }
    keepPace();
    monitor.post(report());
    unreported = false;
  }

  @Override
  void onEvent(Cue.Send send) throws Exception {
    wake();
    silentTicks = 0;
    long frontier = attempt.restored.frontier();
    long passed = Math.max(pacer.watermark(), frontier);
    boolean late = send.timestamp() <= passed;
    if (late && send.timestamp() > pacer.watermark()) {
      attempt.note(Situation.LATE_ONLY_BY_THE_RESTORED_FRONTIER);
    } else if (late && send.timestamp() > sourceWatermark) {
      attempt.note(Situation.LATE_ONLY_BY_FOLLOWING);
    }
    Cue.Send placed = send;
    if (send.event() instanceof String && late) {
      attempt.note(Situation.LATE_REQUEST);
    }
    boolean mayRunLate = timing.runLate() && send.event() instanceof Program;
    if (late && mayRunLate && ((Program) send.event()).reachesAShard()) {
      placed = new Cue.Send(send.input(), send.event(), passed + 1);
      attempt.note(
          pacer.watermark() < frontier ? Situation.LATE_RUN_AFTER_A_RESTORE : Situation.LATE_RUN);
    }
    expect(placed, late && !mayRunLate);
    pacer.onEvent(router.accept(send.event(), send.timestamp()));
    mayPause();
  }

  @Override
  void onWatermark(long watermark) {
    wake();
    sourceWatermark = watermark;
    pacer.onWatermark(watermark);
    keepPace();
    mayPause();
  }

  @Override
  void onEnd() {
    pacer.onWatermark(Long.MAX_VALUE);
    monitor.postLast(report());
  }

  @Override
  long promisedWatermark() {
    return idle || hasEnded() ? Long.MAX_VALUE : sourceWatermark;
  }

  @Override
  public String toString() {
    return "%s, %s, acted on %s".formatted(super.toString(), report(), actedOn);
  }

  private void keepPace() {
    if (!hasFollowed) {
      assertThat(pacer.watermark()).as("an active router's watermark").isEqualTo(sourceWatermark);
    }
    if (pacer.toSend() > sent() && pacer.toSend() < pacer.watermark()) {
      attempt.note(Situation.JUMP_CUT_BY_THE_HORIZON);
    }
    router.advance(pacer.watermark());
    send(pacer.toSend());
  }

  private void mayPause() {
    if ((timing.idleness() || timing.quietWait()) && dice.oneIn(readsPerPause)) {
      pauseTicks = dice.between(1, 3 * TICKS_UNTIL_QUIET);
      idle = timing.idleness() && !dice.oneIn(4);
      pacer.onIdleness(idle);
    }
  }

  private void wake() {
    unreported = true;
    idle = false;
    pacer.onIdleness(false);
  }

  private boolean isQuiet() {
    return timing.quietWait() && silentTicks >= TICKS_UNTIL_QUIET;
  }

  private Report report() {
    return pacer.report(input, subtask, routers);
  }
}

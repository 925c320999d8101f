package io.flinktsp.simulation;

import static org.assertj.core.api.Assertions.assertThat;

import io.flinktsp.internal.time.Punctuator;
import io.flinktsp.oracle.Cue;
import java.util.List;

/** Drives a punctuator as {@code ArrivalRouterOperator} does, on a clock that cannot be trusted. */
final class ArrivalRouterTask extends RouterTask {
  private static final long TARGET_MILLIS = 10;

  private final Punctuator punctuator;
  private final int clockStepMillis;
  private long clockMillis;
  private long lastStamp;

  ArrivalRouterTask(Attempt attempt, int input, int subtask, int routers, List<Gate> shards)
      throws Exception {
    super(attempt, input, subtask, routers, shards);
    clockMillis = attempt.startMillis + dice.among(0, 0, 3, 40);
    clockStepMillis = dice.among(0, 1, 6);
    punctuator =
        new Punctuator(
            TARGET_MILLIS,
            () -> clockMillis += dice.between(-clockStepMillis / 3, clockStepMillis));
  }

  @Override
  boolean isTickDue() {
    return sent() < attempt.highestStamp;
  }

  @Override
  void tick() throws Exception {
    clockMillis += punctuator.tickMillis();
    punctuator.punctuate(this::send);
  }

  @Override
  void onEvent(Cue.Send send) throws Exception {
    long stamp = punctuator.stamp();
    assertThat(stamp).as("a stamp").isGreaterThanOrEqualTo(lastStamp).isGreaterThan(sent());
    lastStamp = stamp;
    attempt.highestStamp = Math.max(attempt.highestStamp, stamp);
    if (stamp <= attempt.restored.frontier()) {
      attempt.note(Situation.ARRIVAL_BEHIND_THE_RESTORED_FRONTIER);
    }
    expect(new Cue.Send(send.input(), send.event(), stamp), false);
    router.accept(send.event(), stamp);
    if (punctuator.isDue()) {
      punctuator.punctuate(this::send);
    }
  }

  @Override
  long promisedWatermark() {
    return sent();
  }
}

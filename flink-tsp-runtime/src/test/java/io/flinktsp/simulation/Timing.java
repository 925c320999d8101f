package io.flinktsp.simulation;

import io.flinktsp.api.TspOptions;
import java.time.Duration;
import org.apache.flink.configuration.Configuration;

/** How a seed's job deals with time. */
record Timing(boolean byArrival, boolean runLate, boolean quietWait, boolean idleness) {
  static Timing draw(Dice dice) {
    return dice.oneIn(6)
        ? new Timing(true, false, false, false)
        : new Timing(false, !dice.oneIn(3), dice.oneIn(3), dice.oneIn(3));
  }

  Configuration options() {
    Configuration options =
        new Configuration()
            .set(
                TspOptions.ORDER, byArrival ? TspOptions.Order.ARRIVAL : TspOptions.Order.TIMESTAMP)
            .set(TspOptions.RUN_LATE_EVENTS, runLate);
    return quietWait ? options.set(TspOptions.QUIET_WAIT, Duration.ofMillis(100)) : options;
  }
}

package io.flinktsp.api;

import static java.util.Objects.requireNonNull;

import java.time.Duration;

/** The rule for spans of event time, which is counted in milliseconds. */
final class Durations {
  private Durations() {}

  static Duration check(String what, Duration duration) {
    requireNonNull(duration, () -> "The " + what + " must not be null");
    if (duration.compareTo(Duration.ofMillis(1)) < 0) {
      throw new IllegalArgumentException(
          "The %s is %s but must be at least a millisecond".formatted(what, duration));
    }
    return duration;
  }
}

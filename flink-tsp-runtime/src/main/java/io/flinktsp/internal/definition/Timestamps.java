package io.flinktsp.internal.definition;

import java.time.Duration;
import java.util.concurrent.TimeUnit;

/** Arithmetic on event time that stops at its end. */
public final class Timestamps {
  private Timestamps() {}

  /** Adds a span that is not negative. */
  public static long plus(long timestamp, long millis) {
    long sum = timestamp + millis;
    return sum < timestamp ? Long.MAX_VALUE : sum;
  }

  public static long plus(long timestamp, Duration span) {
    return plus(timestamp, TimeUnit.MILLISECONDS.convert(span));
  }
}

package io.flinktsp.internal.definition;

import java.time.Duration;
import java.util.concurrent.TimeUnit;

/** Arithmetic on event time that stops at its ends. */
public final class Timestamps {
  private Timestamps() {}

  /** Adds a span that is not negative. */
  public static long plus(long timestamp, long millis) {
    long sum = timestamp + millis;
    return sum < timestamp ? Long.MAX_VALUE : sum;
  }

  /** Takes away a span that is not negative. */
  public static long minus(long timestamp, long millis) {
    long difference = timestamp - millis;
    return difference > timestamp ? Long.MIN_VALUE : difference;
  }

  public static long plus(long timestamp, Duration span) {
    return plus(timestamp, TimeUnit.MILLISECONDS.convert(span));
  }
}

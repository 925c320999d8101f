package io.flinktsp.internal.definition;

import io.flinktsp.api.ConsistentRead;
import java.util.concurrent.TimeUnit;

/** The periods of a read. They are counted from the timestamp 0. */
public record Periods(long millis) {
  public static Periods of(ConsistentRead<?> read) {
    return new Periods(TimeUnit.MILLISECONDS.convert(read.period().orElseThrow()));
  }

  /** Returns the last timestamp of the period that holds the given one. */
  public long endOf(long timestamp) {
    long end = timestamp + (millis - 1 - Math.floorMod(timestamp, millis));
    return end < timestamp ? Long.MAX_VALUE : end;
  }
}

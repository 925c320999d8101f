package io.flinktsp.internal.store;

import java.time.Duration;
import java.util.concurrent.TimeUnit;

/**
 * What a table with expiry holds for a row, in caches, loans and state. The deadline is fixed when
 * the row is written. Were it derived from the present length, a longer one would bring back just
 * those expired rows that happen not to be purged yet.
 *
 * @param deadline the last timestamp at which the row exists
 */
public record Expiring(Object value, long deadline) {
  /** Returns a value that is written at the timestamp, and lives for so long. */
  public static Expiring of(Object value, long timestamp, Duration expiry) {
    long deadline = timestamp + TimeUnit.MILLISECONDS.convert(expiry);
    return new Expiring(value, deadline < timestamp ? Long.MAX_VALUE : deadline);
  }

  public boolean isExpiredAt(long timestamp) {
    return timestamp > deadline;
  }
}

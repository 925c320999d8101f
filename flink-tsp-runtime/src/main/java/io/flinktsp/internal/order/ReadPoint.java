package io.flinktsp.internal.order;

import java.util.Comparator;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/**
 * A consistent read at its place in the order: after all transactions at or below the timestamp.
 *
 * @param read the read's name
 * @param request the request's id, or null for the end of a period
 */
public record ReadPoint(String read, @Nullable String request, long timestamp)
    implements Comparable<ReadPoint> {
  private static final Comparator<ReadPoint> ORDER =
      Comparator.comparingLong(ReadPoint::timestamp)
          .thenComparing(ReadPoint::read)
          .thenComparing(point -> point.request != null)
          .thenComparing(point -> Objects.requireNonNullElse(point.request, ""));

  public boolean isPeriodic() {
    return request == null;
  }

  @Override
  public int compareTo(ReadPoint other) {
    return ORDER.compare(this, other);
  }
}

package io.flinktsp.internal.sql.run;

import io.flinktsp.internal.sql.row.Numbers;
import java.io.Serializable;
import java.time.Instant;
import java.util.List;
import org.apache.flink.table.types.logical.LogicalType;
import org.jspecify.annotations.Nullable;

/** A compiled expression. Null is NULL. */
@FunctionalInterface
public interface Value extends Serializable {
  @Nullable Object of(Frame frame);

  /** Tells whether a condition is true, which it is not if it is NULL. */
  default boolean holds(Frame frame) {
    return Boolean.TRUE.equals(of(frame));
  }

  static @Nullable Object[] allOf(List<Value> values, Frame frame) {
    @Nullable Object[] all = new Object[values.size()];
    for (int at = 0; at < all.length; at++) {
      all[at] = values.get(at).of(frame);
    }
    return all;
  }

  static Value constant(@Nullable Object value) {
    return frame -> value;
  }

  static Value parameter(int index) {
    return frame -> frame.event.get(index);
  }

  static Value variable(int index) {
    return frame -> frame.variables[index];
  }

  static Value column(int index) {
    return frame -> frame.row.get(index);
  }

  static Value excludedColumn(int index) {
    return frame -> frame.excluded.get(index);
  }

  static Value choice(Value condition, Value then, Value otherwise) {
    return frame -> (condition.holds(frame) ? then : otherwise).of(frame);
  }

  static Value time() {
    return frame -> Instant.ofEpochMilli(frame.timestamp);
  }

  static Value rowCount() {
    return frame -> frame.rowCount;
  }

  /** Returns a number as one of an exact type, or NULL if the type has no such number. */
  static Value exactly(Value value, LogicalType type) {
    return frame ->
        value.of(frame) instanceof Number number ? Numbers.fitExactly(number, type) : null;
  }

  /** Returns a text or bytes that throw if they are longer than a column allows. */
  static Value noLongerThan(Value value, int most, String place) {
    return frame -> {
      Object given = value.of(frame);
      int length =
          given instanceof String text
              ? text.codePointCount(0, text.length())
              : given instanceof byte[] bytes ? bytes.length : 0;
      if (length > most) {
        throw new IllegalArgumentException(
            "The value at %s has the length %d, but its column takes %d"
                .formatted(place, length, most));
      }
      return given;
    };
  }
}

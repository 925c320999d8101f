package io.flinktsp.internal.sql.row;

import io.flinktsp.internal.value.Columnar;
import java.io.Serializable;
import java.util.Arrays;
import org.jspecify.annotations.Nullable;

/**
 * An immutable row. Its values are of the classes that Flink gives users by default, such as {@code
 * String}, {@code BigDecimal} and {@code Instant}.
 */
public final class SqlRow implements Columnar.Row, Serializable {
  private static final long serialVersionUID = 1L;

  private final @Nullable Object[] values;

  /** Takes over the array. */
  public SqlRow(@Nullable Object[] values) {
    this.values = values;
  }

  public @Nullable Object get(int column) {
    return values[column];
  }

  /** Returns a new array of the values. */
  public @Nullable Object[] toArray() {
    return values.clone();
  }

  /** Returns the values of some columns. */
  public @Nullable Object[] pick(int[] columns) {
    @Nullable Object[] picked = new Object[columns.length];
    for (int at = 0; at < columns.length; at++) {
      picked[at] = values[columns[at]];
    }
    return picked;
  }

  @Override
  public boolean sharesValuesWith(@Nullable Object other) {
    if (!(other instanceof SqlRow that) || that.values.length != values.length) {
      return false;
    }
    for (int at = 0; at < values.length; at++) {
      if (values[at] != that.values[at]) {
        return false;
      }
    }
    return true;
  }

  @Override
  public boolean equals(@Nullable Object other) {
    return other instanceof SqlRow that && Arrays.deepEquals(values, that.values);
  }

  @Override
  public int hashCode() {
    return Arrays.deepHashCode(values);
  }

  @Override
  public String toString() {
    String inBrackets = Arrays.deepToString(values);
    return "(" + inBrackets.substring(1, inBrackets.length() - 1) + ")";
  }
}

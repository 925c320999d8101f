package io.flinktsp.internal.txn;

import io.flinktsp.internal.store.Rows;
import java.util.Arrays;
import org.jspecify.annotations.Nullable;

/**
 * What one transaction after another has written and not yet committed, by the member of its {@link
 * AccessSet}. {@code Long} values stay primitives on their way to {@link Rows}.
 */
final class Writes {
  private static final byte UNWRITTEN = 0;
  private static final byte NUMBER = 1;

  /** An object, or null for a deletion. */
  private static final byte OBJECT = 2;

  private static final Object[] NO_OBJECTS = {};

  private byte[] kinds = {};
  private long[] numbers = {};
  private @Nullable Object[] objects = NO_OBJECTS;
  private int rows;

  void reset(int rowCount) {
    rows = rowCount;
    if (kinds.length < rows) {
      kinds = new byte[2 * rows];
      numbers = new long[2 * rows];
    }
    for (int row = 0; row < rows; row++) {
      kinds[row] = UNWRITTEN;
    }
    if (objects.length > 0) {
      objects = NO_OBJECTS;
    }
  }

  /** Makes room for one more row. */
  void add() {
    if (rows == kinds.length) {
      kinds = Arrays.copyOf(kinds, 2 * rows + 8);
      numbers = Arrays.copyOf(numbers, kinds.length);
    }
    if (objects.length > 0 && rows == objects.length) {
      objects = Arrays.copyOf(objects, 2 * rows);
    }
    kinds[rows++] = UNWRITTEN;
  }

  boolean isWritten(int row) {
    return kinds[row] != UNWRITTEN;
  }

  boolean isNumber(int row) {
    return kinds[row] == NUMBER;
  }

  long number(int row) {
    return numbers[row];
  }

  /** Returns what was written to a row, which is null if it was deleted. */
  @Nullable Object value(int row) {
    return isNumber(row) ? Long.valueOf(numbers[row]) : objects[row];
  }

  void setNumber(int row, long number) {
    kinds[row] = NUMBER;
    numbers[row] = number;
  }

  void set(int row, @Nullable Object value) {
    if (objects.length == 0) {
      // A new array costs less than a reused one: storing into an old object takes a write barrier.
      objects = new Object[rows];
    }
    kinds[row] = OBJECT;
    objects[row] = value;
  }
}

package io.flinktsp.internal.row;

import java.util.Arrays;
import org.jspecify.annotations.Nullable;

/**
 * The values of rows that belong to other shards. They have negative slots, are never stored, and
 * follow the threading rules of their {@link RowCache}.
 */
public final class Guests {
  private @Nullable Object[] values = {};
  private boolean[] changed = {};
  private int size;

  /** Returns a slot that holds the value until {@link #clear}. */
  public int add(@Nullable Object value, boolean isChanged) {
    if (size == values.length) {
      values = Arrays.copyOf(values, 2 * size + 16);
      changed = Arrays.copyOf(changed, values.length);
    }
    values[size] = value;
    changed[size] = isChanged;
    return ~size++;
  }

  public boolean isChanged(int slot) {
    return changed[~slot];
  }

  public void clear() {
    values = new Object[size];
    size = 0;
  }

  @Nullable Object value(int slot) {
    return values[~slot];
  }

  void write(int slot, @Nullable Object value) {
    values[~slot] = value;
    changed[~slot] = true;
  }
}

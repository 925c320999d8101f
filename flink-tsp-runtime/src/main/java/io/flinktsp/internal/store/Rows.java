package io.flinktsp.internal.store;

import io.flinktsp.internal.key.KeyBytes;
import io.flinktsp.internal.key.RowKey;
import java.util.Arrays;
import java.util.function.IntPredicate;
import org.jspecify.annotations.Nullable;

/**
 * Keys and values of one table in flat columns, numbered by slot.
 *
 * <p>{@code Long} values are packed: held as primitives. That spares the collector a live object
 * per row, and each write its barrier.
 *
 * <p>Threads may read and write the values of different slots at once, while nothing is added.
 */
public final class Rows {
  static final int MAX_ROWS = 1 << 29;

  private static final int MOST_IDLE_CAPACITY = 1024;
  private static final Object[] NO_OBJECTS = {};

  // A slot's marks. They share a byte, so that a row is in two cache lines at most.
  private static final byte PRESENT = 1;
  static final byte DIRTY = 2;
  static final byte USED = 4;

  /** The store has the row, if there is one, and the slot does not. */
  static final byte UNLOADED = 8;

  private final boolean packed;

  /** Each slot's code and, if packed, its value beside it: finding a row then fetches both. */
  private long[] words;

  private final int shift;

  /** Strings and bare arrays, which are one step nearer than a {@link KeyBytes}. */
  private @Nullable Object[] bodies = NO_OBJECTS;

  private @Nullable Object[] objects;
  private byte[] marks;
  private int size;

  public Rows(boolean packed, int capacity) {
    this.packed = packed;
    shift = packed ? 1 : 0;
    words = new long[capacity << shift];
    objects = packed ? NO_OBJECTS : new Object[capacity];
    marks = new byte[capacity];
  }

  public int size() {
    return size;
  }

  public boolean isPacked() {
    return packed;
  }

  /** Adds a slot for a row that is missing so far. */
  public int add(long code, @Nullable Object body) {
    if (size == marks.length) {
      grow();
    }
    words[size << shift] = code;
    if (body != null) {
      if (bodies.length == 0) {
        bodies = new Object[marks.length];
      }
      bodies[size] = body instanceof KeyBytes encoded ? encoded.bytes() : body;
    }
    return size++;
  }

  /** Adds a row of the same table, sharing its value. */
  public int add(Rows from, int slot) {
    int added = add(from.words[slot << shift], from.bodies.length == 0 ? null : from.bodies[slot]);
    marks[added] = from.marks[slot];
    if (packed) {
      words[2 * added + 1] = from.words[2 * slot + 1];
    } else {
      objects[added] = from.objects[slot];
    }
    return added;
  }

  public long code(int slot) {
    return words[slot << shift];
  }

  public @Nullable Object body(int slot) {
    Object body = bodies.length == 0 ? null : bodies[slot];
    return body instanceof byte[] bytes ? new KeyBytes(bytes) : body;
  }

  public RowKey key(int slot) {
    return new RowKey(words[slot << shift], body(slot));
  }

  public boolean isPresent(int slot) {
    return has(slot, PRESENT);
  }

  /** Returns the committed value, which nobody may change, or null if the row is missing. */
  public @Nullable Object value(int slot) {
    if (!isPresent(slot)) {
      return null;
    }
    return packed ? Long.valueOf(words[2 * slot + 1]) : objects[slot];
  }

  boolean hasNumber(int slot) {
    return packed && isPresent(slot);
  }

  long number(int slot) {
    return words[2 * slot + 1];
  }

  void setNumber(int slot, long number) {
    if (packed) {
      marks[slot] |= PRESENT | DIRTY;
      words[2 * slot + 1] = number;
    } else {
      set(slot, number);
    }
  }

  /** Sets a value, or makes the row missing, and marks it as dirty. */
  public void set(int slot, @Nullable Object value) {
    marks[slot] = (byte) ((marks[slot] & USED) | DIRTY | (value == null ? 0 : PRESENT));
    if (!packed) {
      objects[slot] = value;
    } else if (value != null) {
      words[2 * slot + 1] = (Long) value;
    }
  }

  /** Lets go of a value that the store has. */
  void unload(int slot) {
    set(slot, null);
    marks[slot] = (byte) ((marks[slot] & USED) | UNLOADED);
  }

  boolean has(int slot, byte mark) {
    return (marks[slot] & mark) != 0;
  }

  void mark(int slot, byte mark) {
    marks[slot] |= mark;
  }

  /** Clears a mark, and tells whether it was set. */
  boolean take(int slot, byte mark) {
    boolean wasSet = has(slot, mark);
    marks[slot] &= (byte) ~mark;
    return wasSet;
  }

  boolean hasKey(int slot, long code, @Nullable Object body) {
    if (body instanceof KeyBytes encoded) {
      return bodies.length > 0
          && bodies[slot] instanceof byte[] bytes
          && Arrays.equals(encoded.bytes(), bytes);
    }
    return words[slot << shift] == code && (body == null || body.equals(bodies[slot]));
  }

  /** Reads the start of a slot's key, to bring it into the processor's cache. */
  int touchKey(int slot) {
    return slot < bodies.length && bodies[slot] instanceof byte[] bytes ? bytes.length : 0;
  }

  /** Drops the slots that fail the test, which sees each once and in order, and closes the gaps. */
  void retain(IntPredicate keep) {
    int kept = 0;
    for (int slot = 0; slot < size; slot++) {
      if (keep.test(slot)) {
        move(slot, kept++);
      }
    }
    Arrays.fill(words, kept << shift, size << shift, 0);
    Arrays.fill(marks, kept, size, (byte) 0);
    Arrays.fill(bodies, Math.min(kept, bodies.length), Math.min(size, bodies.length), null);
    Arrays.fill(objects, Math.min(kept, objects.length), Math.min(size, objects.length), null);
    size = kept;
    if (marks.length > Math.max(8L * size, MOST_IDLE_CAPACITY)) {
      resize(2 * size);
    }
  }

  private void move(int from, int to) {
    words[to << shift] = words[from << shift];
    marks[to] = marks[from];
    if (bodies.length > 0) {
      bodies[to] = bodies[from];
    }
    if (packed) {
      words[2 * to + 1] = words[2 * from + 1];
    } else {
      objects[to] = objects[from];
    }
  }

  private void grow() {
    if (size >= MAX_ROWS) {
      throw new IllegalStateException(
          "A shard holds at most %d rows of a table in memory. Use RocksDB or more shards."
              .formatted(MAX_ROWS));
    }
    resize(Math.min(MAX_ROWS, size + size / 4 + 16));
  }

  private void resize(int capacity) {
    words = Arrays.copyOf(words, capacity << shift);
    marks = Arrays.copyOf(marks, capacity);
    if (bodies.length > 0) {
      bodies = Arrays.copyOf(bodies, capacity);
    }
    if (!packed) {
      objects = Arrays.copyOf(objects, capacity);
    }
  }
}

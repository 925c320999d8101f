package io.flinktsp.internal.order;

import io.flinktsp.internal.key.KeyBytes;
import io.flinktsp.internal.store.TableStore;
import io.flinktsp.internal.value.Columnar;
import java.lang.invoke.MethodHandles;
import java.lang.invoke.VarHandle;
import java.nio.ByteOrder;
import java.util.Arrays;
import org.jspecify.annotations.Nullable;

/**
 * The keys of a bundle's transactions, one transaction after another, in flat columns. A key names
 * a row of a plain table, or a partition of an ordered one.
 */
public final class DeclaredKeys {
  private static final VarHandle WORDS =
      MethodHandles.byteArrayViewVarHandle(long[].class, ByteOrder.LITTLE_ENDIAN);
  private static final Object[] NO_BODIES = {};
  private static final DeclaredRows[] NO_ROWS = {};

  private long[] codes;
  private @Nullable Object[] bodies = NO_BODIES;

  /** Twice the table's index, plus one if the key is declared for writing. */
  private int[] uses;

  private int size;

  @SuppressWarnings("UnusedVariable") // Keeps the compiler from dropping the loop in touch.
  private int touched;

  /** For a partition of which single rows are declared, those. Empty while there is no such key. */
  private @Nullable DeclaredRows[] rows = NO_ROWS;

  /** What may be each key's slot, if somebody has looked already. */
  private int @Nullable [] hints;

  /**
   * For a key with a body, an immutable object of the user's that is known to be that key. It
   * spares the encoding when the same object comes again. Workers may lose each other's notes.
   */
  private @Nullable Object[] objects = NO_BODIES;

  public DeclaredKeys(int capacity) {
    codes = new long[capacity];
    uses = new int[capacity];
  }

  /** Takes over full arrays. That of the bodies is empty if no key has one. */
  public DeclaredKeys(long[] codes, int[] uses, @Nullable Object[] bodies) {
    this.codes = codes;
    this.uses = uses;
    this.bodies = bodies;
    size = codes.length;
  }

  /** Returns the array itself, to be read in bulk. */
  public long[] codes() {
    return codes;
  }

  /**
   * Returns the array that gives each key's table and whether it is written, to be read in bulk.
   */
  public int[] uses() {
    return uses;
  }

  public int size() {
    return size;
  }

  public void add(int table, long code, @Nullable Object body, boolean write) {
    if (size == codes.length) {
      grow();
    }
    codes[size] = code;
    uses[size] = 2 * table + (write ? 1 : 0);
    if (body != null && bodies.length == 0) {
      bodies = new Object[codes.length];
    }
    if (bodies.length > 0) {
      bodies[size] = body;
    }
    if (size < objects.length) {
      objects[size] = null;
    }
    size++;
  }

  public void add(DeclaredKeys from, int key) {
    add(from.table(key), from.codes[key], from.body(key), from.isWrite(key));
    if (key < from.objects.length && from.objects[key] != null) {
      noteObject(size - 1, from.objects[key]);
    }
    if (from.hasRows()) {
      setRows(size - 1, from.rows(key));
    }
  }

  public boolean hasRows() {
    return rows.length > 0;
  }

  /**
   * Returns the rows to which a partition is limited, or null if the key is declared as a whole.
   */
  public @Nullable DeclaredRows rows(int key) {
    return key < rows.length ? rows[key] : null;
  }

  /** Tells whether any row may be used of what the key names. */
  public boolean opensAll(int key) {
    DeclaredRows some = rows(key);
    return some == null || some.readsAll();
  }

  /** Returns a hash of a key, or of one of the single rows that are declared with it. */
  public static long hashOf(int table, long code, byte @Nullable [] row) {
    long hash = code + ((long) table << 40);
    if (row == null) {
      return hash;
    }
    int at = 0;
    for (; at + Long.BYTES <= row.length; at += Long.BYTES) {
      hash = mix(hash, (long) WORDS.get(row, at));
    }
    long rest = 1;
    for (; at < row.length; at++) {
      rest = rest << Byte.SIZE | (row[at] & 0xFF);
    }
    return mix(hash, rest);
  }

  public void setRows(int key, @Nullable DeclaredRows some) {
    if (some != null && key >= rows.length) {
      rows = Arrays.copyOf(rows, codes.length);
    }
    if (key < rows.length) {
      rows[key] = some;
    }
  }

  public boolean hasBodies() {
    return bodies.length > 0;
  }

  public int table(int key) {
    return uses[key] >> 1;
  }

  public long code(int key) {
    return codes[key];
  }

  public @Nullable Object body(int key) {
    return bodies.length == 0 ? null : bodies[key];
  }

  public boolean isWrite(int key) {
    return (uses[key] & 1) != 0;
  }

  public void allowWrite(int key) {
    uses[key] |= 1;
  }

  /** Returns what may be each key's slot. The first call looks, and may be made by any thread. */
  public int[] slotHints(TableStore[] tables) {
    if (hints == null) {
      int[] slots = new int[size];
      for (int key = 0; key < size; key++) {
        slots[key] = tables[table(key)].slotHint(codes[key]);
      }
      hints = slots;
    }
    return hints;
  }

  /**
   * Brings some keys, and those in the slots that are hinted for them, into the processor's cache.
   * In so tight a loop the misses overlap, where comparing the keys would wait for each.
   */
  public void touch(int from, int to, TableStore[] tables) {
    int seen = 0;
    for (int key = from; key < to; key++) {
      seen += touch(key, tables);
    }
    touched = seen;
  }

  /** The same for one key. The result means nothing. */
  public int touch(int key, TableStore[] tables) {
    return body(key) instanceof KeyBytes encoded
        ? encoded.bytes().length + tables[table(key)].touchKey(slotHints(tables)[key])
        : 0;
  }

  /** Returns what {@link #slotHints} has found for a key, or -1 if nobody has looked. */
  public int hint(int key) {
    return hints == null ? -1 : hints[key];
  }

  /** Forgets the keys from this one on. */
  public void truncate(int key) {
    Arrays.fill(rows, Math.min(key, rows.length), Math.min(size, rows.length), null);
    size = key;
  }

  /** Searches a range of at most {@link KeyIndex#SCAN_LIMIT} keys. Returns -1 for none. */
  public int scan(int from, int to, int table, long code, @Nullable Object body) {
    for (int key = from; key < to; key++) {
      if (matches(key, table, code, body)) {
        return key;
      }
    }
    return -1;
  }

  /** Takes note of an immutable object that is the key. */
  public void noteObject(int key, Object object) {
    @Nullable Object[] noted = objects;
    if (key >= noted.length) {
      noted = Arrays.copyOf(noted, codes.length);
      objects = noted;
    }
    noted[key] = object;
  }

  /**
   * Searches a range for a key that was noted as this very object, or as a row of SQL with the same
   * objects. Returns -1 for none.
   */
  public int scanObjects(int from, int to, int table, Object object) {
    @Nullable Object[] noted = objects;
    int end = Math.min(to, noted.length);
    for (int key = from; key < end; key++) {
      if (noted[key] == object && table(key) == table) {
        return key;
      }
    }
    if (from < end && object instanceof Columnar.Row row) {
      for (int key = from; key < end; key++) {
        if (table(key) == table && row.sharesValuesWith(noted[key])) {
          return key;
        }
      }
    }
    return -1;
  }

  boolean matches(int key, int table, long code, @Nullable Object body) {
    return codes[key] == code && table(key) == table && (body == null || body.equals(bodies[key]));
  }

  private static long mix(long hash, long word) {
    return Long.rotateLeft((hash ^ word) * 0xD1342543DE82EF95L, Integer.SIZE);
  }

  private void grow() {
    int capacity = 2 * size + 8;
    codes = Arrays.copyOf(codes, capacity);
    uses = Arrays.copyOf(uses, capacity);
    if (bodies.length > 0) {
      bodies = Arrays.copyOf(bodies, capacity);
    }
  }
}

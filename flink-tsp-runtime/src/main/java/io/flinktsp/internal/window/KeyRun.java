package io.flinktsp.internal.window;

import io.flinktsp.internal.window.kpa.Kpa;
import io.flinktsp.internal.window.kpa.RecordLayout;

/**
 * The rows of one key. It is loaded with a run of equal codes, which may hold several keys, and
 * then steps from key to key. One instance serves run after run.
 */
final class KeyRun {
  private final RecordLayout layout;
  private final KeyCoder<?> keys;
  private final Values values = new Values();
  private long[] pointers = {};
  private long code;
  private int runSize;

  // The present key's rows among the pointers. Those of keys still to come follow them.
  private int start;
  private int end;

  KeyRun(RecordLayout layout, KeyCoder<?> keys) {
    this.layout = layout;
    this.keys = keys;
  }

  void load(Kpa kpa, int from, int to) {
    runSize = to - from;
    if (pointers.length < runSize) {
      pointers = new long[Math.max(runSize, 2 * pointers.length)];
    }
    for (int i = 0; i < runSize; i++) {
      pointers[i] = kpa.pointer(from + i);
    }
    code = kpa.key(from);
    end = 0;
  }

  /** Moves to the run's next key, and returns whether there is one. */
  boolean nextKey() {
    return end < runSize && moveTo(pointers[end]);
  }

  /** Moves to the key of another group with the same code, and returns whether it has rows here. */
  boolean moveToKeyOf(KeyRun other) {
    return moveTo(other.pointer(0));
  }

  long code() {
    return code;
  }

  int size() {
    return end - start;
  }

  long pointer(int index) {
    return pointers[start + index];
  }

  Values values() {
    values.reset(size());
    for (int i = start; i < end; i++) {
      values.set(i - start, RecordLayout.column(pointers[i], 1));
    }
    return values;
  }

  Totals totals() {
    Totals totals = new Totals();
    for (int i = start; i < end; i++) {
      long row = pointers[i];
      totals.add(
          RecordLayout.column(row, 1), RecordLayout.column(row, 2), RecordLayout.column(row, 3));
    }
    return totals;
  }

  /** Writes the tail of an aggregate's row, which is the key alone. */
  void writeKey(RowBuffer out) {
    if (layout.hasTail()) {
      out.putInt(keys.bytesOf(code));
      int at = out.extend(keys.bytesOf(code));
      layout.copyTail(pointers[start], out.array(), at);
    }
  }

  private boolean moveTo(long rowWithKey) {
    start = end;
    if (!keys.hasBytes()) {
      end = runSize;
    }
    for (int i = end; i < runSize; i++) {
      long row = pointers[i];
      if (layout.tailsMatch(rowWithKey, row, keys.bytesOf(code))) {
        pointers[i] = pointers[end];
        pointers[end++] = row;
      }
    }
    return end > start;
  }
}

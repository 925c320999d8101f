package io.flinktsp.internal.window;

import io.flinktsp.internal.key.RowKey;
import java.util.Arrays;
import org.apache.flink.core.memory.DataOutputSerializer;

/** Adds up a pane's values by key before they are sent. It is a hash index over finished rows. */
final class TotalsTable {
  private static final int LOW = Long.BYTES;
  private static final int HIGH = 2 * Long.BYTES;
  private static final int COUNT = 3 * Long.BYTES;
  private static final int TAIL = 4 * Long.BYTES;

  private final boolean keysHaveBytes;
  private final RowBuffer rows = new RowBuffer(64);
  private int size;

  /** Open addressing, at most half full. Holds a row's offset + 1, so that 0 is free. */
  private int[] cells = new int[4];

  TotalsTable(boolean keysHaveBytes) {
    this.keysHaveBytes = keysHaveBytes;
  }

  /** Writes the totals of a single value. */
  static void writeColumns(long value, RowBuffer out) {
    out.putLong(value);
    out.putLong(Totals.highOf(value));
    out.putLong(1);
  }

  /** Adds a value to its key's totals, and returns by how many bytes the rows have grown. */
  int add(long code, DataOutputSerializer key, long value) {
    int cell = cellOf(code);
    for (int row; (row = cells[cell] - 1) >= 0; cell = (cell + 1) & (cells.length - 1)) {
      if (rows.getLong(row) == code && (!keysHaveBytes || hasKey(row, key))) {
        long low = rows.getLong(row + LOW);
        long more = Totals.highOf(value) + Totals.carry(low, value);
        rows.setLong(row + LOW, low + value);
        rows.setLong(row + HIGH, rows.getLong(row + HIGH) + more);
        rows.setLong(row + COUNT, rows.getLong(row + COUNT) + 1);
        return 0;
      }
    }
    return insert(cell, code, key, value);
  }

  void forEachRow(Visitor visitor) {
    for (int row = 0; row < rows.length(); row += lengthOf(row)) {
      visitor.visit(rows.getLong(row), rows.array(), row, lengthOf(row));
    }
  }

  private int insert(int cell, long code, DataOutputSerializer key, long value) {
    int row = rows.length();
    cells[cell] = row + 1;
    rows.putLong(code);
    writeColumns(value, rows);
    if (keysHaveBytes) {
      rows.putInt(key.length());
      rows.put(key.getSharedBuffer(), 0, key.length());
    }
    if (2 * ++size > cells.length) {
      cells = new int[4 * cells.length];
      forEachRow(this::index);
    }
    return rows.length() - row;
  }

  private void index(long code, byte[] bytes, int row, int length) {
    int cell = cellOf(code);
    while (cells[cell] != 0) {
      cell = (cell + 1) & (cells.length - 1);
    }
    cells[cell] = row + 1;
  }

  /** Keys with equal codes are equally long. */
  private boolean hasKey(int row, DataOutputSerializer key) {
    int from = row + TAIL + Integer.BYTES;
    return Arrays.equals(
        rows.array(), from, from + key.length(), key.getSharedBuffer(), 0, key.length());
  }

  private int lengthOf(int row) {
    return keysHaveBytes ? TAIL + Integer.BYTES + rows.getInt(row + TAIL) : TAIL;
  }

  private int cellOf(long code) {
    return RowKey.hash(code) >>> (Integer.numberOfLeadingZeros(cells.length) + 1);
  }

  interface Visitor {
    void visit(long code, byte[] bytes, int from, int length);
  }
}

package io.flinktsp.internal.loan;

import io.flinktsp.internal.bundle.Bundle;
import io.flinktsp.internal.bundle.DeclaredKeys;
import io.flinktsp.internal.engine.Wave;
import io.flinktsp.internal.row.RowKey;
import java.util.Arrays;
import org.jspecify.annotations.Nullable;

/**
 * The rows that a slice of transactions and stubs declares, each with its chain: its accesses in
 * the serial order. Rows are numbered as they are met.
 */
final class SliceChains {
  static final int NONE = -1;

  /** Open addressing, under half full. Holds row + 1, so that 0 is free. */
  private int[] cells = {};

  private int cellBits;
  private int rows;

  // By row.
  private int[] tables = {};
  private long[] codes = {};
  private @Nullable Object[] bodies = {};
  private int[] head = {};
  private int[] tail = {};

  // By access.
  private int[] rowOfAccess = {};
  private int[] positionOfAccess = {};
  private int[] nextAccess = {};

  void build(Wave slice) {
    reset(slice.accesses());
    int access = 0;
    for (int position = 0; position < slice.size(); position++) {
      Bundle bundle = slice.bundle(position);
      DeclaredKeys keys = bundle.keys();
      int index = slice.index(position);
      for (int key = bundle.firstKey(index); key < bundle.endKey(index); key++, access++) {
        append(keys.table(key), keys.code(key), keys.body(key), position, access);
      }
    }
  }

  int rows() {
    return rows;
  }

  /** Returns the row with this key, or NONE if the slice does not declare it. */
  int find(DeclaredKeys keys, int key) {
    return cells[probe(keys.table(key), keys.code(key), keys.body(key))] - 1;
  }

  int table(int row) {
    return tables[row];
  }

  long code(int row) {
    return codes[row];
  }

  @Nullable Object body(int row) {
    return bodies[row];
  }

  int rowOf(int access) {
    return rowOfAccess[access];
  }

  /** Returns the position in the slice of what is next in the row's chain, or NONE at its end. */
  int next(int row) {
    return head[row] == NONE ? NONE : positionOfAccess[head[row]];
  }

  /** Takes what is next off the row's chain. */
  void advance(int row) {
    head[row] = nextAccess[head[row]];
  }

  private void append(int table, long code, @Nullable Object body, int position, int access) {
    int cell = probe(table, code, body);
    int row = cells[cell] - 1;
    if (row == NONE) {
      row = rows++;
      cells[cell] = row + 1;
      tables[row] = table;
      codes[row] = code;
      bodies[row] = body;
      head[row] = access;
    } else {
      nextAccess[tail[row]] = access;
    }
    tail[row] = access;
    rowOfAccess[access] = row;
    positionOfAccess[access] = position;
    nextAccess[access] = NONE;
  }

  private int probe(int table, long code, @Nullable Object body) {
    int cell = RowKey.hash(code + ((long) table << 40)) >>> (Integer.SIZE - cellBits);
    while (true) {
      int row = cells[cell] - 1;
      if (row == NONE
          || (codes[row] == code
              && tables[row] == table
              && (body == null || body.equals(bodies[row])))) {
        return cell;
      }
      cell = (cell + 1) & ((1 << cellBits) - 1);
    }
  }

  private void reset(int accesses) {
    Arrays.fill(bodies, 0, rows, null);
    rows = 0;
    cellBits = Integer.SIZE + 1 - Integer.numberOfLeadingZeros(accesses);
    if (cells.length < 1 << cellBits) {
      cells = new int[1 << cellBits];
      int capacity = cells.length / 2;
      tables = new int[capacity];
      codes = new long[capacity];
      bodies = new Object[capacity];
      head = new int[capacity];
      tail = new int[capacity];
      rowOfAccess = new int[capacity];
      positionOfAccess = new int[capacity];
      nextAccess = new int[capacity];
    }
    Arrays.fill(cells, 0, 1 << cellBits, 0);
  }
}

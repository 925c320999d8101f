package io.flinktsp.internal.exchange;

import io.flinktsp.internal.key.RowKey;
import io.flinktsp.internal.order.Bundle;
import io.flinktsp.internal.order.DeclaredKeys;
import io.flinktsp.internal.order.Wave;
import java.util.Arrays;
import org.jspecify.annotations.Nullable;

/**
 * The rows that a round of transactions and stubs declares, each with its chain: its accesses in
 * the serial order. Rows are numbered as they are met.
 */
final class RoundChains {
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
  private int[] lengths = {};

  // By access.
  private int[] rowOfAccess = {};
  private int[] positionOfAccess = {};
  private int[] nextAccess = {};

  void build(Wave round) {
    reset(round.accesses());
    int access = 0;
    for (int position = 0; position < round.size(); position++) {
      Bundle bundle = round.bundle(position);
      DeclaredKeys keys = bundle.keys();
      int index = round.index(position);
      for (int key = bundle.firstKey(index); key < bundle.endKey(index); key++, access++) {
        rowOfAccess[access] = enter(keys.table(key), keys.code(key), keys.body(key));
        positionOfAccess[access] = position;
      }
    }
    link(access);
  }

  int rows() {
    return rows;
  }

  /** Returns the row with this key, or NONE if the round does not declare it. */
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

  /** Returns the position in the round of what is next in the row's chain, or NONE at its end. */
  int next(int row) {
    return head[row] == NONE ? NONE : positionOfAccess[head[row]];
  }

  /** Returns the access that is next in a row's chain, which must have one. */
  int nextAccess(int row) {
    return head[row];
  }

  /** Takes what is next off the row's chain. */
  void advance(int row) {
    head[row] = nextAccess[head[row]];
    lengths[row]--;
  }

  /** Returns how many accesses are still on the row's chain. */
  int length(int row) {
    return lengths[row];
  }

  /**
   * Whether a row is new is a toss-up, so no branch depends on it: a known row is entered again.
   */
  private int enter(int table, long code, @Nullable Object body) {
    int cell = probe(table, code, body);
    int isNew = (cells[cell] - 1) >>> 31;
    int row = cells[cell] - 1 + isNew * (rows + 1);
    rows += isNew;
    cells[cell] = row + 1;
    tables[row] = table;
    codes[row] = code;
    if (body != null) {
      bodies[row] = body;
    }
    return row;
  }

  private void link(int accesses) {
    Arrays.fill(head, 0, rows, NONE);
    Arrays.fill(lengths, 0, rows, 0);
    for (int access = accesses - 1; access >= 0; access--) {
      int row = rowOfAccess[access];
      nextAccess[access] = head[row];
      head[row] = access;
      lengths[row]++;
    }
  }

  private int probe(int table, long code, @Nullable Object body) {
    int cell = RowKey.hash(code + ((long) table << 40)) >>> (Integer.SIZE - cellBits);
    while (true) {
      int free = (cells[cell] - 1) >> 31;
      int row = cells[cell] - 1 - free;
      long difference = ((codes[row] ^ code) | (tables[row] ^ table)) & ~free;
      if (difference == 0 && (body == null || free != 0 || body.equals(bodies[row]))) {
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
      lengths = new int[capacity];
      rowOfAccess = new int[capacity];
      positionOfAccess = new int[capacity];
      nextAccess = new int[capacity];
    }
    Arrays.fill(cells, 0, 1 << cellBits, 0);
  }
}

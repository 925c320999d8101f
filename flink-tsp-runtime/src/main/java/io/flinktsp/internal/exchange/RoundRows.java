package io.flinktsp.internal.exchange;

import static java.util.Objects.requireNonNull;

import io.flinktsp.internal.key.KeyBytes;
import io.flinktsp.internal.key.Placement;
import io.flinktsp.internal.key.RowKey;
import io.flinktsp.internal.order.DeclaredKeys;
import io.flinktsp.internal.store.TableStore;
import java.util.Arrays;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/**
 * The rows that a round's transactions and stubs declare, numbered as they are met, and where each
 * of them is. A <i>row</i> is here anything that is lent as one.
 */
final class RoundRows {
  static final int NONE = -1;

  /** The slot of a row that has none yet. Borrowed rows have negative slots too. */
  static final int NO_SLOT = Integer.MIN_VALUE;

  // What a key stands for. A number that is not negative is a shard, and stands for its copy of a
  // reference row, its part of a counter, or its turn.

  /** A row of a plain table, or a whole partition. */
  static final int WHOLE = -1;

  /** One row of a partition. The key has the partition's code and the row's bytes. */
  static final int IN_PARTITION = -2;

  /** What holds the borrowed rows of another shard's partition. It is never lent itself. */
  static final int SOME_ROWS = -3;

  private final int self;
  private final Placement placement;
  private final TableStore[] stores;

  /** Open addressing, under half full. Holds row + 1, so that 0 is free. */
  private int[] cells = {};

  private int cellBits;
  private int size;

  // By row.
  private int[] tables = {};
  private long[] codes = {};
  private long[] hashes = {};
  private @Nullable Object[] bodies = {};
  private int[] variants = {};
  private int[] owners = {};
  private int[] holders = {};
  private int[] slots = {};

  RoundRows(int self, Placement placement, TableStore[] stores) {
    this.self = self;
    this.placement = placement;
    this.stores = stores;
  }

  /** Returns the table that turns are said to be in. There is no such store. */
  int turns() {
    return stores.length;
  }

  /** Forgets all rows, and makes room for so many. */
  void reset(int most) {
    Arrays.fill(bodies, 0, size, null);
    size = 0;
    cellBits = Integer.SIZE + 1 - Integer.numberOfLeadingZeros(most);
    if (cells.length < 1 << cellBits) {
      cells = new int[1 << cellBits];
      int capacity = cells.length / 2;
      tables = new int[capacity];
      codes = new long[capacity];
      hashes = new long[capacity];
      bodies = new Object[capacity];
      variants = new int[capacity];
      owners = new int[capacity];
      holders = new int[capacity];
      slots = new int[capacity];
    }
    Arrays.fill(cells, 0, 1 << cellBits, 0);
  }

  /**
   * Returns the row with a key, which is added if it is new.
   *
   * @param holder the row whose slot has its value for this shard, or NONE if that is its own
   */
  int enter(int table, long code, @Nullable Object body, int variant, int holder) {
    long hash = hashOf(table, code, body, variant);
    int cell = probe(hash, table, body, variant);
    if (cells[cell] == 0) {
      tables[size] = table;
      codes[size] = code;
      hashes[size] = hash;
      if (body != null) {
        bodies[size] = body;
      }
      variants[size] = variant;
      owners[size] = variant >= 0 ? variant : placement.ownerOf(code);
      holders[size] = holder == NONE ? size : holder;
      cells[cell] = ++size;
    }
    return cells[cell] - 1;
  }

  /** Returns the row of a loan, or NONE if the round does not declare it. */
  int find(LoanBatch batch, int at) {
    DeclaredKeys keys = batch.keys();
    long hash = hashOf(keys.table(at), keys.code(at), keys.body(at), batch.variant(at));
    return cells[probe(hash, keys.table(at), keys.body(at), batch.variant(at))] - 1;
  }

  /**
   * Loads this shard's own rows. Each step is a plain loop, which lets the cache misses overlap.
   */
  void findSlots() throws Exception {
    for (int row = 0; row < size; row++) {
      slots[row] = hasOwnSlot(row) ? store(row).slotHint(codes[row]) : NO_SLOT;
    }
    int[] reservations = new int[stores.length];
    for (int row = 0; row < size; row++) {
      if (hasOwnSlot(row)) {
        reservations[tables[row]]++;
        slots[row] = store(row).reserve(codes[row], bodies[row], slots[row]);
      }
    }
    for (int table = 0; table < stores.length; table++) {
      stores[table].loadReserved(reservations[table]);
    }
  }

  int size() {
    return size;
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

  RowKey key(int row) {
    return new RowKey(codes[row], bodies[row]);
  }

  int variant(int row) {
    return variants[row];
  }

  int owner(int row) {
    return owners[row];
  }

  boolean isOwn(int row) {
    return owners[row] == self;
  }

  /** Returns the partition of a single row, or this shard's match of another's copy or part. */
  int holder(int row) {
    return holders[row];
  }

  TableStore store(int row) {
    return stores[tables[row]];
  }

  int slot(int row) {
    return slots[row];
  }

  void setSlot(int row, int slot) {
    slots[row] = slot;
  }

  private boolean hasOwnSlot(int row) {
    return owners[row] == self && holders[row] == row && tables[row] != turns();
  }

  private static long hashOf(int table, long code, @Nullable Object body, int variant) {
    byte[] row = variant == IN_PARTITION ? ((KeyBytes) requireNonNull(body)).bytes() : null;
    return DeclaredKeys.hashOf(table, code, row) + ((long) variant << 24);
  }

  /** Where there is no body, the hash tells the code once table and variant are known. */
  private int probe(long hash, int table, @Nullable Object body, int variant) {
    for (int cell = RowKey.hash(hash) >>> (Integer.SIZE - cellBits);
        ;
        cell = (cell + 1) & ((1 << cellBits) - 1)) {
      int row = cells[cell] - 1;
      if (row == NONE
          || (hashes[row] == hash
              && tables[row] == table
              && variants[row] == variant
              && Objects.equals(body, bodies[row]))) {
        return cell;
      }
    }
  }
}

package io.flinktsp.internal.txn;

import io.flinktsp.api.Table;
import io.flinktsp.internal.key.RowKey;
import io.flinktsp.internal.store.BoundTable;
import io.flinktsp.internal.store.Sums;
import io.flinktsp.internal.store.TableStore;
import org.jspecify.annotations.Nullable;

/**
 * A transaction's use of plain tables, in which each row is a member of its own.
 *
 * <p>What serves {@code Long} keys and values is kept tiny, so that the compiler inlines it into
 * the user's function.
 */
final class RowAccess {
  private final AccessSet set;
  private final Writes writes;

  /** What {@link #fetchNumber} found. */
  private long number;

  RowAccess(AccessSet set) {
    this.set = set;
    writes = set.writes;
  }

  /** Returns a copy of the value, or of the default, or else throws. */
  Object get(int row) {
    return fetchNumber(row) ? Long.valueOf(number) : valueOrDefault(row);
  }

  /** Returns a copy of the value, or null. */
  @Nullable Object find(Table<?, ?> table, @Nullable Object key) {
    int row = locate(table, key);
    Object value = current(row);
    return value == null ? null : set.table(row).copy(value);
  }

  void putNumber(int row, long value) {
    writes.setNumber(writable(row), value);
  }

  /** Where a counter is declared only for adding, what is written is the sum of the amounts. */
  void add(int row, Object amount) {
    boolean hasStart = set.mayWrite(row) || writes.isWritten(row);
    writes.set(row, Sums.of(hasStart ? current(row) : null, amount));
  }

  /** Sets a row to a copy of the value, or with null deletes it. Returns its member. */
  int write(Table<?, ?> table, @Nullable Object key, @Nullable Object value) {
    int row = writable(locate(table, key));
    BoundTable bound = set.table(row);
    if (value != null && set.mayGrow()) {
      set.allowance.takeBytes(bound, set.checkSize(bound, value));
    }
    writes.set(row, value == null ? null : bound.copy(value));
    return row;
  }

  /** Returns the row's member, or throws as its use would. */
  int memberOf(Table<?, ?> table, @Nullable Object key, boolean write) {
    return write ? writable(locate(table, key)) : locate(table, key);
  }

  /** Tells whether the row has this very value, or with null whether it is missing. */
  boolean holds(int row, @Nullable Object version) {
    Object value = current(row);
    return value == version || (value instanceof Long && value.equals(version));
  }

  /** Writes a value that nobody will change, with no copy, or with null deletes the row. */
  void adopt(int row, @Nullable Object version) {
    writes.set(row, version);
  }

  /** Rejects the transaction if a row breaks an invariant, and throws if one is too large. */
  void checkWrites() {
    for (int row = 0; row < set.size() && set.decision.isOpen(); row++) {
      BoundTable table = set.table(row);
      Object value = table.hasChecks() && writes.isWritten(row) ? writes.value(row) : null;
      if (value != null) {
        set.decision.reject(table.violation(value));
        if (set.decision.isOpen()) {
          table.checkSize(value);
        }
      }
    }
  }

  /**
   * Sets {@link #number} to the row's value or default, and says so, if that is a {@code Long}. One
   * box that came another way would make the compiler keep them all.
   */
  private boolean fetchNumber(int row) {
    if (writes.isWritten(row)) {
      number = writes.number(row);
      return writes.isNumber(row);
    }
    TableStore store = set.store(row);
    int slot = set.slot(row);
    if (!store.hasNumber(slot)) {
      return store.isPacked() && fetchDefault(row);
    }
    number = store.number(slot);
    return true;
  }

  private boolean fetchDefault(int row) {
    if (set.table(row).defaultValue() instanceof Long value) {
      number = value;
      return true;
    }
    return false;
  }

  private @Nullable Object current(int row) {
    return writes.isWritten(row)
        ? writes.value(row)
        : set.table(row).valueAt(set.store(row).value(set.slot(row)), set.timestamp());
  }

  private Object valueOrDefault(int row) {
    BoundTable table = set.table(row);
    Object value = current(row);
    if (value == null) {
      value = table.defaultValue();
    }
    return table.copy(value != null ? value : table.defaultFor(table.keyOf(set.key(row))));
  }

  private int writable(int row) {
    if (!set.mayWrite(row)) {
      throw set.readOnly(set.table(row).describe(set.key(row)));
    }
    return row;
  }

  /** Returns the row's member, or throws as a read would. */
  int locate(Table<?, ?> table, @Nullable Object key) {
    return key instanceof Long code
        ? locateNumber(code, table)
        : locateObject(set.indexOf(table), key);
  }

  int locateNumber(long key, Table<?, ?> table) {
    return locate(set.indexOf(table), key, null);
  }

  private int locateObject(int table, @Nullable Object key) {
    Object given = set.checkKey(table, key);
    int known = set.findObject(table, given);
    return known != AccessSet.NONE ? known : locateByBody(table, given);
  }

  private int locateByBody(int table, Object key) {
    BoundTable bound = set.catalog.get(table);
    Object body = bound.bodyOf(key);
    int row = locate(table, RowKey.codeOf(key, body), body);
    if (body != null && bound.hasImmutableKeys()) {
      set.noteObject(row, key);
    }
    return row;
  }

  private int locate(int table, long code, @Nullable Object body) {
    int row = set.memberOf(table, code, body);
    if (row == AccessSet.NONE) {
      throw set.undeclared(set.catalog.get(table).describe(new RowKey(code, body)));
    }
    return row;
  }
}

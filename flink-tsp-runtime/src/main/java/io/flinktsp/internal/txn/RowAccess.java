package io.flinktsp.internal.txn;

import static java.util.Objects.requireNonNull;

import io.flinktsp.api.Table;
import io.flinktsp.internal.key.RowKey;
import io.flinktsp.internal.order.Bundle;
import io.flinktsp.internal.order.DeclaredKeys;
import io.flinktsp.internal.order.KeyIndex;
import io.flinktsp.internal.order.Wave;
import io.flinktsp.internal.store.BoundTable;
import io.flinktsp.internal.store.Catalog;
import io.flinktsp.internal.store.SortedRows;
import io.flinktsp.internal.store.TableStore;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/**
 * One transaction's view of its rows. Writes stay here until {@link #commit}.
 *
 * <p>{@link #get} and {@link #put} are kept tiny and unbox {@code Long} keys and values at once.
 * The compiler then inlines them into the user's function, and the boxes are never made.
 */
final class RowAccess implements PlainTransaction, RowView {
  private final Catalog catalog;
  private final TableStore[] caches;
  private final Writes writes;
  private final Wave wave;
  private final DeclaredKeys keys;
  private final int firstKey;
  private final int rows;
  private final int firstAccess;
  private final long timestamp;

  private @Nullable KeyIndex index;
  private @Nullable String rejection;
  private @Nullable Exception failure;
  private boolean closed;

  /** What {@link #fetchNumber} found. */
  private long number;

  RowAccess(Catalog catalog, TableStore[] caches, Writes writes, Wave wave, int position) {
    Bundle bundle = wave.bundle(position);
    int transaction = wave.index(position);
    this.catalog = catalog;
    this.caches = caches;
    this.writes = writes;
    this.wave = wave;
    keys = bundle.keys();
    firstKey = bundle.firstKey(transaction);
    rows = bundle.endKey(transaction) - firstKey;
    firstAccess = wave.firstAccess(position);
    timestamp = bundle.timestamp(transaction);
    writes.reset(rows);
  }

  @Override
  @SuppressWarnings("unchecked") // A table holds values of its own type only.
  public <K, V> V get(Table<K, V> table, K key) {
    int row = locate(table, key);
    return (V) (fetchNumber(row) ? Long.valueOf(number) : valueOrDefault(row));
  }

  @Override
  @SuppressWarnings("unchecked") // A table holds values of its own type only.
  public <K, V> Optional<V> find(Table<K, V> table, K key) {
    int row = locate(table, key);
    Object value = current(row);
    return value == null ? Optional.empty() : Optional.of((V) tableOf(row).copy(value));
  }

  @Override
  public <K, V> void put(Table<K, V> table, K key, V value) {
    if (value instanceof Long number) {
      putNumber(number, table, key);
    } else {
      putObject(writable(locate(table, key)), value);
    }
  }

  @Override
  public <K> void delete(Table<K, ?> table, K key) {
    writes.set(writable(locate(table, key)), null);
  }

  @Override
  @SuppressWarnings("TypeParameterUnusedInFormals")
  public <R> @Nullable R abort(String reason) {
    checkOpen();
    requireNonNull(reason, "The reason for an abort must not be null");
    if (isUndecided()) {
      rejection = reason;
    }
    return null;
  }

  @Override
  public long timestamp() {
    return timestamp;
  }

  /** Returns how many rows were declared. */
  int rows() {
    return rows;
  }

  /** Returns the key's place among those declared, or throws as its use would. */
  int rowOf(Table<?, ?> table, @Nullable Object key, boolean write) {
    return write ? writable(locate(table, key)) : locate(table, key);
  }

  /**
   * Returns the place of an unpartitioned table among those declared, or throws as its use would.
   */
  int wholeRowOf(int table, boolean write) {
    checkOpen();
    int row = locate(table, SortedRows.WHOLE.code(), null);
    return write ? writable(row) : row;
  }

  /** Returns the slot of a row, or null if it was not declared. */
  @Nullable Integer slotIfDeclared(int table, RowKey key) {
    int found = search(table, key.code(), key.body());
    return found < 0 ? null : slotOf(found - firstKey);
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

  /** Fails the transaction, unless something else has ended it first. */
  void fail(Exception exception) {
    if (isUndecided()) {
      failure = exception;
    }
  }

  /** Ends the function's access, and checks the invariants and sizes of the rows written. */
  void close() {
    closed = true;
    if (catalog.hasChecks()) {
      checkWrites();
    }
  }

  private void checkWrites() {
    for (int row = 0; row < rows && isUndecided(); row++) {
      BoundTable table = tableOf(row);
      Object value = table.hasChecks() && writes.isWritten(row) ? writes.value(row) : null;
      if (value != null) {
        rejection = table.violation(value);
        if (rejection == null) {
          table.checkSize(value);
        }
      }
    }
  }

  @Nullable String rejection() {
    return rejection;
  }

  @Nullable Exception failure() {
    return failure;
  }

  /** Only for a catalog that is plain. Any other needs {@link Commits}. */
  void commit() {
    for (int row = 0; row < rows; row++) {
      if (writes.isNumber(row)) {
        cacheOf(row).writeNumber(slotOf(row), writes.number(row));
      } else if (writes.isWritten(row)) {
        cacheOf(row).write(slotOf(row), writes.value(row));
      }
    }
  }

  boolean isUndecided() {
    return rejection == null && failure == null;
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
    TableStore cache = cacheOf(row);
    int slot = slotOf(row);
    if (!cache.hasNumber(slot)) {
      return cache.isPacked() && fetchDefault(row);
    }
    number = cache.number(slot);
    return true;
  }

  private boolean fetchDefault(int row) {
    if (tableOf(row).defaultValue() instanceof Long value) {
      number = value;
      return true;
    }
    return false;
  }

  private @Nullable Object current(int row) {
    if (writes.isWritten(row)) {
      return writes.value(row);
    }
    return committed(row);
  }

  @Nullable Object committed(int row) {
    Object stored = cacheOf(row).value(slotOf(row));
    return catalog.isPlain() ? stored : tableOf(row).valueAt(stored, timestamp);
  }

  private Object valueOrDefault(int row) {
    Object value = current(row);
    return tableOf(row).copy(value != null ? value : tableOf(row).defaultFor(keyOf(row)));
  }

  private void putNumber(long number, Table<?, ?> table, Object key) {
    writes.setNumber(writable(locate(table, key)), number);
  }

  private void putObject(int row, @Nullable Object value) {
    if (value == null) {
      throw misuse(describe(row), "was given null. Use delete to remove a row");
    }
    writes.set(row, tableOf(row).copy(value));
  }

  private int writable(int row) {
    if (!keys.isWrite(firstKey + row)) {
      throw misuse(describe(row), "was written, but pre-process declared it for reading");
    }
    return row;
  }

  /** Returns the key's place among those declared. */
  private int locate(Table<?, ?> table, @Nullable Object key) {
    return key instanceof Long number
        ? locateNumber(number, table)
        : locateObject(indexOf(table), key);
  }

  private int locateNumber(long key, Table<?, ?> table) {
    return locate(indexOf(table), key, null);
  }

  private int locateObject(int table, @Nullable Object key) {
    if (key == null) {
      throw misuse("key null of table '" + catalog.get(table).table().name() + "'", "cannot exist");
    }
    Object body = catalog.get(table).bodyOf(key);
    return locate(table, RowKey.codeOf(key, body), body);
  }

  private int locate(int table, long code, @Nullable Object body) {
    int found = search(table, code, body);
    if (found < 0) {
      throw misuse(
          catalog.get(table).describe(new RowKey(code, body)),
          "was used, but pre-process did not declare it");
    }
    return found - firstKey;
  }

  private int search(int table, long code, @Nullable Object body) {
    return rows <= KeyIndex.SCAN_LIMIT
        ? keys.scan(firstKey, firstKey + rows, table, code, body)
        : findIndexed(table, code, body);
  }

  private int findIndexed(int table, long code, @Nullable Object body) {
    if (index == null) {
      index = new KeyIndex(keys, firstKey);
    }
    return index.find(firstKey + rows, table, code, body);
  }

  int indexOf(Table<?, ?> table) {
    checkOpen();
    try {
      return catalog.indexOf(table);
    } catch (IllegalArgumentException foreign) {
      fail(foreign);
      throw foreign;
    }
  }

  Catalog catalog() {
    return catalog;
  }

  BoundTable tableOf(int row) {
    return catalog.get(keys.table(firstKey + row));
  }

  private TableStore cacheOf(int row) {
    return caches[keys.table(firstKey + row)];
  }

  private int slotOf(int row) {
    return wave.slot(firstAccess + row);
  }

  private String describe(int row) {
    return tableOf(row).describe(keyOf(row));
  }

  private RowKey keyOf(int row) {
    return new RowKey(keys.code(firstKey + row), keys.body(firstKey + row));
  }

  void checkOpen() {
    if (closed) {
      throw new IllegalStateException("A Transaction was used after its procedure had returned");
    }
  }

  /** Fails the transaction right here, so that catching the exception does not hide the bug. */
  @Override
  public RuntimeException misuse(String row, String what) {
    RuntimeException misuse = new IllegalArgumentException("The " + row + " " + what);
    fail(misuse);
    return misuse;
  }
}

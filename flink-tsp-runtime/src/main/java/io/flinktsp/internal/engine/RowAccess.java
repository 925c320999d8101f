package io.flinktsp.internal.engine;

import static java.util.Objects.requireNonNull;

import io.flinktsp.api.Table;
import io.flinktsp.api.Transaction;
import io.flinktsp.internal.bundle.Bundle;
import io.flinktsp.internal.bundle.DeclaredKeys;
import io.flinktsp.internal.bundle.KeyIndex;
import io.flinktsp.internal.row.BoundTable;
import io.flinktsp.internal.row.Catalog;
import io.flinktsp.internal.row.RowCache;
import io.flinktsp.internal.row.RowKey;
import java.util.NoSuchElementException;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/** One transaction's view of its rows. Writes stay here until {@link #commit}. */
final class RowAccess implements Transaction {
  private static final Object DELETED = new Object();

  private final Catalog catalog;
  private final RowCache[] caches;
  private final Wave wave;
  private final DeclaredKeys keys;
  private final int firstKey;
  private final int firstAccess;
  private final long timestamp;

  /** For each declared key, what was last written to it, or null. */
  private final @Nullable Object[] written;

  private @Nullable KeyIndex index;
  private @Nullable String rejection;
  private @Nullable Exception failure;
  private boolean closed;

  RowAccess(Catalog catalog, RowCache[] caches, Wave wave, int position) {
    Bundle bundle = wave.bundle(position);
    int transaction = wave.index(position);
    this.catalog = catalog;
    this.caches = caches;
    this.wave = wave;
    keys = bundle.keys();
    firstKey = bundle.firstKey(transaction);
    firstAccess = wave.firstAccess(position);
    timestamp = bundle.timestamp(transaction);
    written = new Object[bundle.endKey(transaction) - firstKey];
  }

  @Override
  @SuppressWarnings("unchecked") // A table holds values of its own type only.
  public <K, V> V get(Table<K, V> table, K key) {
    int tableIndex = indexOf(table);
    BoundTable bound = catalog.get(tableIndex);
    Object value = current(tableIndex, locate(tableIndex, key));
    if (value == null) {
      value = bound.defaultValue();
      if (value == null) {
        throw missing(bound, key);
      }
    }
    return (V) bound.copy(value);
  }

  @Override
  @SuppressWarnings("unchecked") // A table holds values of its own type only.
  public <K, V> Optional<V> find(Table<K, V> table, K key) {
    int tableIndex = indexOf(table);
    Object value = current(tableIndex, locate(tableIndex, key));
    return value == null ? Optional.empty() : Optional.of((V) catalog.get(tableIndex).copy(value));
  }

  @Override
  public <K, V> void put(Table<K, V> table, K key, V value) {
    int tableIndex = indexOf(table);
    int row = locateForWriting(tableIndex, key);
    if (value == null) {
      throw misuse(tableIndex, key, "was given null. Use delete to remove a row");
    }
    written[row] = catalog.get(tableIndex).copy(value);
  }

  @Override
  public <K> void delete(Table<K, ?> table, K key) {
    written[locateForWriting(indexOf(table), key)] = DELETED;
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

  /** Fails the transaction, unless something else has ended it first. */
  void fail(Exception exception) {
    if (isUndecided()) {
      failure = exception;
    }
  }

  /** Ends the function's access, and checks the invariants and sizes of the rows written. */
  void close() {
    closed = true;
    for (int row = 0; row < written.length && isUndecided(); row++) {
      Object value = written[row];
      if (value != null && value != DELETED) {
        BoundTable table = catalog.get(keys.table(firstKey + row));
        rejection = table.table().violation(value).orElse(null);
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

  void commit() {
    for (int row = 0; row < written.length; row++) {
      Object value = written[row];
      if (value != null) {
        caches[keys.table(firstKey + row)].write(
            wave.slot(firstAccess + row), value == DELETED ? null : value);
      }
    }
  }

  private boolean isUndecided() {
    return rejection == null && failure == null;
  }

  private @Nullable Object current(int table, int row) {
    Object value = written[row];
    if (value == null) {
      return caches[table].value(wave.slot(firstAccess + row));
    }
    return value == DELETED ? null : value;
  }

  private int locateForWriting(int table, Object key) {
    int row = locate(table, key);
    if (!keys.isWrite(firstKey + row)) {
      throw misuse(table, key, "was written, but pre-process declared it for reading");
    }
    return row;
  }

  private int indexOf(Table<?, ?> table) {
    try {
      return catalog.indexOf(table);
    } catch (IllegalArgumentException foreign) {
      fail(foreign);
      throw foreign;
    }
  }

  /** Returns the key's place among those declared. */
  private int locate(int table, Object key) {
    checkOpen();
    if (key == null) {
      throw misuse(table, "null", "cannot exist");
    }
    Object body = catalog.get(table).bodyOf(key);
    long code = RowKey.codeOf(key, body);
    int found =
        written.length <= KeyIndex.SCAN_LIMIT
            ? keys.scan(firstKey, firstKey + written.length, table, code, body)
            : findIndexed(table, code, body);
    if (found < 0) {
      throw misuse(table, key, "was used, but pre-process did not declare it");
    }
    return found - firstKey;
  }

  private int findIndexed(int table, long code, @Nullable Object body) {
    if (index == null) {
      index = new KeyIndex(keys, firstKey);
    }
    return index.find(firstKey + written.length, table, code, body);
  }

  private void checkOpen() {
    if (closed) {
      throw new IllegalStateException("A Transaction was used after its procedure had returned");
    }
  }

  /** Fails the transaction right here, so that catching the exception does not hide the bug. */
  private RuntimeException misuse(int table, Object key, String what) {
    RuntimeException misuse =
        new IllegalArgumentException("The " + catalog.get(table).describe(key) + " " + what);
    fail(misuse);
    return misuse;
  }

  private static NoSuchElementException missing(BoundTable table, Object key) {
    return new NoSuchElementException(
        "The %s has no row. Use find, or give the table a default.".formatted(table.describe(key)));
  }
}

package io.flinktsp.internal.store;

import io.flinktsp.api.Table;
import io.flinktsp.internal.key.KeyBytes;
import io.flinktsp.internal.key.KeyCodec;
import io.flinktsp.internal.key.RowKey;
import java.time.Duration;
import java.util.Arrays;
import java.util.NoSuchElementException;
import java.util.function.Consumer;
import java.util.function.UnaryOperator;
import org.jspecify.annotations.Nullable;

/** A table with the serializers of one thread. */
public final class BoundTable {
  private final Table<?, Object> table;
  private final KeyCodec keyCodec;
  private final @Nullable UnaryOperator<Object> copier;
  private final @Nullable Consumer<Object> sizeCheck;
  private final @Nullable Object defaultValue;
  private final boolean hasChecks;
  private final boolean watched;
  private final boolean intKeys;
  private final @Nullable Duration expiry;

  /** The copier is null if the values are immutable, and the size check if all are small. */
  @SuppressWarnings("unchecked") // Only values of the table's own type are passed to it.
  public BoundTable(
      Table<?, ?> table,
      KeyCodec keyCodec,
      @Nullable UnaryOperator<Object> copier,
      @Nullable Consumer<Object> sizeCheck,
      boolean watched) {
    this.watched = watched;
    this.intKeys = table.keyType().getTypeClass() == Integer.class;
    this.expiry = table.expiry().orElse(null);
    this.sizeCheck = sizeCheck;
    this.table = (Table<?, Object>) table;
    this.keyCodec = keyCodec;
    this.copier = copier;
    this.defaultValue = table.defaultValue().orElse(null);
    this.hasChecks = !table.isUnpartitioned() && (sizeCheck != null || table.hasInvariants());
  }

  public Table<?, Object> table() {
    return table;
  }

  /** Returns the body of a key's {@link RowKey}. */
  public @Nullable Object bodyOf(@Nullable Object key) {
    if (key instanceof Long || key instanceof Integer) {
      return null;
    }
    return key instanceof String ? key : encode(key);
  }

  /** Returns what identifies the row with a user's key. */
  public RowKey rowKeyOf(Object key) {
    Object body = bodyOf(key);
    return new RowKey(RowKey.codeOf(key, body), body);
  }

  /** Returns a limit for a scan, which sorts just before all keys that compare as equal to this. */
  public RowKey boundOf(Object key) {
    return KeyCodec.needsBytes(key.getClass())
        ? RowKey.withBody(new KeyBytes(keyCodec.encodeBound(key)))
        : rowKeyOf(key);
  }

  /** Tells whether a cache holds all rows as one, which is {@link SortedRows}. */
  public boolean isWhole() {
    return table.isUnpartitioned();
  }

  /** Returns the key under which a cache holds a row. */
  public RowKey storedKeyOf(RowKey row) {
    return isWhole() ? SortedRows.WHOLE : row;
  }

  /**
   * Shows the visitor each row in what a cache holds under one key, and tells whether it wants
   * more.
   */
  public boolean visit(RowKey key, Object stored, TableStore.Visitor visitor) throws Exception {
    if (!isWhole()) {
      return visitor.visit(key, stored);
    }
    for (SortedRows.Row row : SortedRows.in(stored).all()) {
      if (!visitor.visit(row.key(), row.value())) {
        return false;
      }
    }
    return true;
  }

  /** Returns a key of the table's key type that names the row, and that nobody else has. */
  public Object keyOf(RowKey row) {
    Object body = row.body();
    if (body != null) {
      return body instanceof KeyBytes bytes ? keyCodec.decode(bytes.bytes()) : body;
    }
    if (intKeys) {
      return (int) row.code();
    }
    return row.code();
  }

  /** Tells whether the table has a change stream. */
  public boolean isWatched() {
    return watched;
  }

  /** Tells whether a commit has nothing to do but put values in the cache as they are. */
  public boolean isPlain() {
    return !watched && expiry == null;
  }

  /** Returns the value in what a cache holds, or null if the row is missing at the timestamp. */
  public @Nullable Object valueAt(@Nullable Object stored, long timestamp) {
    if (expiry == null || stored == null) {
      return stored;
    }
    Expiring row = (Expiring) stored;
    return row.isExpiredAt(timestamp) ? null : row.value();
  }

  /** Returns what a cache holds for a value that is written at the timestamp. */
  public @Nullable Object toStore(@Nullable Object value, long timestamp) {
    return expiry == null || value == null ? value : Expiring.of(value, timestamp, expiry);
  }

  /** Returns a value that shares nothing mutable with the given one. */
  public Object copy(Object value) {
    return copier == null ? value : copier.apply(value);
  }

  /** Returns the reason of the first invariant that the value breaks. They get a copy of it. */
  public @Nullable String violation(Object value) {
    return table.hasInvariants() ? table.violation(copy(value)).orElse(null) : null;
  }

  /** Tells whether any value in a cache could break an invariant or be too large. */
  public boolean hasChecks() {
    return hasChecks;
  }

  /** Throws if a value is too large to store, or cannot be serialized. */
  public void checkSize(Object value) {
    if (sizeCheck != null) {
      sizeCheck.accept(value);
    }
  }

  /** Returns the one instance of the default, which must be copied before a function sees it. */
  public @Nullable Object defaultValue() {
    return defaultValue;
  }

  /** Returns the default for a row that is missing, or throws if there is none. */
  public Object defaultFor(RowKey row) {
    if (defaultValue == null) {
      throw new NoSuchElementException(
          "The %s has no row. Use find, or give the table a default.".formatted(describe(row)));
    }
    return defaultValue;
  }

  /** Names a row for an error message. */
  public String describe(RowKey row) {
    return "key %s of table '%s'".formatted(textOf(row), table.name());
  }

  /** Returns the text of the key that the user gave. */
  public String textOf(RowKey row) {
    if (isWhole() && row.equals(SortedRows.WHOLE)) {
      return "*";
    }

    String inBrackets = Arrays.deepToString(new Object[] {keyOf(row)});
    return inBrackets.substring(1, inBrackets.length() - 1);
  }

  private KeyBytes encode(@Nullable Object key) {
    if (key == null) {
      throw new NullPointerException("A key of table '" + table.name() + "' is null");
    }
    return new KeyBytes(keyCodec.encode(key));
  }
}

package io.flinktsp.internal.store;

import io.flinktsp.api.Table;
import io.flinktsp.internal.key.Dealing;
import io.flinktsp.internal.key.KeyBytes;
import io.flinktsp.internal.key.KeyCodec;
import io.flinktsp.internal.key.KeyComponents;
import io.flinktsp.internal.key.KeyRange;
import io.flinktsp.internal.key.RowKey;
import io.flinktsp.internal.value.Columnar;
import io.flinktsp.internal.value.Immutability;
import java.time.Duration;
import java.util.Arrays;
import java.util.NoSuchElementException;
import java.util.function.UnaryOperator;
import org.jspecify.annotations.Nullable;

/** A table with the serializers of one thread. */
public final class BoundTable {
  public static final int MAX_KEY_CHARS = 64 * 1024;

  /** The limit for a key that is encoded, which takes up to three bytes for a character. */
  private static final int MAX_KEY_BYTES = 4 * MAX_KEY_CHARS;

  private final Table<?, Object> table;
  private final KeyCodec keyCodec;
  private final KeyComponents components;
  private final Class<?> keyClass;
  private final @Nullable UnaryOperator<Object> copier;
  private final ValueSizes sizes;
  private final @Nullable Object defaultValue;
  private final boolean hasChecks;
  private final boolean hasImmutableKeys;
  private final boolean watched;
  private final @Nullable Duration expiry;

  /** The copier is null if the values are immutable. */
  @SuppressWarnings("unchecked") // Only values of the table's own type are passed to it.
  public BoundTable(
      Table<?, ?> table,
      @Nullable UnaryOperator<Object> copier,
      ValueSizes sizes,
      boolean watched) {
    this.table = (Table<?, Object>) table;
    this.copier = copier;
    this.sizes = sizes;
    this.watched = watched;
    keyCodec = KeyCodec.of(table);
    components = new KeyComponents(table, keyCodec);
    keyClass = table.keyType().getTypeClass();
    hasImmutableKeys =
        table.keyType() instanceof Columnar || new Immutability().holdsForAll(keyClass);
    expiry = table.expiry().orElse(null);
    defaultValue = table.defaultValue().orElse(null);
    hasChecks = !table.isOrdered() && (!sizes.isFixed() || table.hasInvariants());
  }

  public Table<?, Object> table() {
    return table;
  }

  public KeyComponents components() {
    return components;
  }

  /** Tells whether the rows are held in partitions, where they go by their encoded keys. */
  public boolean isOrdered() {
    return table.isOrdered();
  }

  /** Tells whether an object that has been a key is the same key ever after. */
  public boolean hasImmutableKeys() {
    return hasImmutableKeys;
  }

  /** Returns the body of a key's {@link RowKey}. */
  public @Nullable Object bodyOf(@Nullable Object key) {
    return keyCodec.bodyOf(nonNull(key));
  }

  /** Returns what identifies the row with a user's key. */
  public RowKey rowKeyOf(Object key) {
    return keyCodec.rowKeyOf(nonNull(key));
  }

  /** Returns what identifies the row with an encoded key. */
  public RowKey rowKeyOfBytes(byte[] key) {
    return KeyCodec.needsBytes(keyClass)
        ? RowKey.withBody(new KeyBytes(key))
        : rowKeyOf(decode(key));
  }

  /** Returns a key of the table's key type that names the row, and that nobody else has. */
  public Object keyOf(RowKey row) {
    Object body = row.body();
    if (body != null) {
      return body instanceof KeyBytes bytes ? decode(bytes.bytes()) : body;
    }
    if (keyClass == Integer.class) {
      return Dealing.numberOf(row.code());
    }
    return row.code();
  }

  public byte[] bytesOf(RowKey row) {
    return row.body() instanceof KeyBytes bytes ? bytes.bytes() : encode(keyOf(row));
  }

  public byte[] encode(@Nullable Object key) {
    return keyCodec.encode(nonNull(key));
  }

  /** See {@link KeyCodec#encodeBound}. */
  public byte[] encodeBound(Object key) {
    return keyCodec.encodeBound(key);
  }

  public Object decode(byte[] key) {
    return keyCodec.decode(key);
  }

  /** Returns the key of the slot that holds a row: its own, or its partition's. */
  public RowKey slotKeyOf(RowKey row) {
    return isOrdered() ? components.partitionOfKey(bytesOf(row)) : row;
  }

  /** Throws if the body of a key, or an encoded key, is too long. */
  public void checkLength(Object body) {
    int length =
        body instanceof String text
            ? text.length()
            : (body instanceof KeyBytes bytes ? bytes.bytes() : (byte[]) body).length;
    int limit = body instanceof String ? MAX_KEY_CHARS : MAX_KEY_BYTES;
    if (length > limit) {
      throw new IllegalArgumentException(
          "A key of table '%s' has the length %d, but the limit is %d"
              .formatted(table.name(), length, limit));
    }
  }

  /** Shows the visitor each row in what a slot holds, and tells whether it wants more. */
  public boolean visit(RowKey slotKey, Object held, TableStore.Visitor visitor) throws Exception {
    if (!isOrdered()) {
      return visitor.visit(slotKey, held);
    }
    for (RowCursor rows = ((OrderedRows) held).cursor(KeyRange.ALL, false); rows.next(); ) {
      if (!visitor.visit(rowKeyOfBytes(rows.key()), rows.value())) {
        return false;
      }
    }
    return true;
  }

  /** Tells whether the table has a change stream. */
  public boolean isWatched() {
    return watched;
  }

  /**
   * Returns the value in what is held for a row, or null if the row is missing at the timestamp.
   */
  public @Nullable Object valueAt(@Nullable Object held, long timestamp) {
    if (expiry != null && held instanceof Expiring row) {
      return row.isExpiredAt(timestamp) ? null : row.value();
    }
    return held;
  }

  /** Returns the value in what is held for a row, whether or not that has expired. */
  public Object valueIn(Object held) {
    return expiry != null ? ((Expiring) held).value() : held;
  }

  /** Returns what is held for a value that is written at the timestamp. */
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

  /** Tells whether a row in a slot of its own could break an invariant or be too large. */
  public boolean hasChecks() {
    return hasChecks;
  }

  public int sizeOf(Object value) {
    return sizes.of(value);
  }

  /** Returns a value's size. Throws if it is too large to store, or cannot be serialized. */
  public int checkSize(Object value) {
    return sizes.check(value, table.name());
  }

  /** Returns the one instance of the default, which must be copied before a function sees it. */
  public @Nullable Object defaultValue() {
    return defaultValue;
  }

  /** Returns the default for a row that is missing, or throws if there is none. */
  public Object defaultFor(Object key) {
    if (defaultValue == null) {
      throw new NoSuchElementException(
          "The %s has no row. Use find, or give the table a default.".formatted(describeKey(key)));
    }
    return defaultValue;
  }

  /** Names a row for an error message. */
  public String describe(RowKey row) {
    return describeKey(keyOf(row));
  }

  /** The same, given the user's key. */
  public String describeKey(@Nullable Object key) {
    return "key %s of table '%s'".formatted(textOf(key), table.name());
  }

  /** Returns the text of the row's key or the partition that a slot holds. */
  public String textOfSlot(RowKey slotKey) {
    return isOrdered() ? components.textOf(slotKey) : textOf(keyOf(slotKey));
  }

  private Object nonNull(@Nullable Object key) {
    if (key == null) {
      throw new NullPointerException("A key of table '" + table.name() + "' is null");
    }
    return key;
  }

  static String textOf(@Nullable Object key) {
    String inBrackets = Arrays.deepToString(new Object[] {key});
    return inBrackets.substring(1, inBrackets.length() - 1);
  }
}

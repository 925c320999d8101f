package io.flinktsp.internal.upgrade;

import static java.util.Objects.requireNonNull;

import io.flinktsp.api.Table;
import io.flinktsp.internal.format.BlockSerializer;
import io.flinktsp.internal.format.RowKeySerializer;
import io.flinktsp.internal.format.StoredBytes;
import io.flinktsp.internal.format.TableFormat;
import io.flinktsp.internal.key.Dealing;
import io.flinktsp.internal.key.KeyBytes;
import io.flinktsp.internal.key.KeyCodec;
import io.flinktsp.internal.key.KeyFormat;
import io.flinktsp.internal.key.RowKey;
import io.flinktsp.internal.store.BoundTable;
import io.flinktsp.internal.store.Expiring;
import io.flinktsp.internal.store.HiddenTables;
import io.flinktsp.internal.store.PageFormat;
import io.flinktsp.internal.store.RowSink;
import io.flinktsp.internal.type.VarInts;
import io.flinktsp.internal.value.Columnar;
import java.io.IOException;
import java.util.concurrent.Callable;
import org.apache.flink.api.common.serialization.SerializerConfig;
import org.apache.flink.api.common.typeinfo.TypeInformation;
import org.apache.flink.api.common.typeutils.TypeSerializer;
import org.apache.flink.core.memory.DataInputDeserializer;
import org.apache.flink.core.memory.DataInputView;
import org.jspecify.annotations.Nullable;

/** Turns what is stored of a table into rows of its present types. For one thread. */
public final class TableUpgrade {
  private final TableFormat stored;
  private final BoundTable table;
  private final SerializerConfig config;
  private final boolean hidden;

  /** Null for timers that cannot be read, which does no harm unless there is one. */
  private final @Nullable ValueUpgrade values;

  private final KeyFormat.Decoder keys;

  /** Whether stored keys have other bytes than today's. */
  private final boolean rewritesKeys;

  private boolean declared;

  /**
   * Throws if the table cannot take over what is stored.
   *
   * @param hidden whether the table is one of the library's own, which can have no migration
   */
  public TableUpgrade(
      TableFormat stored, BoundTable table, boolean hidden, SerializerConfig config) {
    this.stored = stored;
    this.table = table;
    this.hidden = hidden;
    this.config = config;
    keys = findKeys();
    rewritesKeys = needsBytes() && !stored.keys().isWrittenLike(KeyCodec.of(table.table()));
    checkExpiry();
    checkCounters();
    values = findValues();
  }

  /** Tells whether what is stored has the table's very types and partitions. */
  public static boolean isUnchanged(
      TableFormat stored, Table<?, ?> table, SerializerConfig config) {
    return stored.keys().isWrittenLike(KeyCodec.of(table))
        && stored.isPlacedLike(table)
        && stored.expires() == table.expiry().isPresent()
        && ValueUpgrade.ifUnchanged(stored.values(), table.valueType(), config) != null;
  }

  /** Tells whether each row stays with the shard that has restored it. */
  public boolean keepsOwners() {
    return keepsPartitions() && (!rewritesKeys || stored.partitionSize() == 0);
  }

  /** Returns a serializer of values under which all stored bytes can stay as they are, or null. */
  public @Nullable TypeSerializer<Object> inPlace() {
    return keepsPartitions() && !rewritesKeys && values != null ? values.inPlace() : null;
  }

  public void readBlock(StoredBytes block, RowSink sink) throws Exception {
    DataInputView in = block.open();
    if (stored.isFormatOne()) {
      for (int count = BlockSerializer.readFormatOneSize(in); count > 0; count--) {
        readFormatOne(RowKeySerializer.read(in), in, sink);
      }
    } else {
      for (RowKey key = BlockSerializer.readKey(in);
          key != null;
          key = BlockSerializer.readKey(in)) {
        readRow(key, in, sink);
      }
    }
  }

  /** Takes a row of a plain table, or a page of an ordered one. */
  public void readEntry(RowKey key, byte[] bytes, RowSink sink) throws Exception {
    if (stored.isOrdered()) {
      PageFormat.forEachRow(
          bytes,
          (row, value) ->
              readRow(RowKey.withBody(new KeyBytes(row)), new DataInputDeserializer(value), sink));
    } else {
      readRow(key, new DataInputDeserializer(bytes), sink);
    }
  }

  /**
   * Takes what format 1 has under one key: its bytes, or the object that Flink has made of them.
   */
  public void readFormatOneEntry(RowKey key, Object held, RowSink sink) throws Exception {
    if (held instanceof StoredBytes bytes) {
      readFormatOne(key, bytes.open(), sink);
    } else {
      RowKey present = presentKeyOf(key);
      sink.accept(present, valueOf(present, () -> requireNonNull(values).adopt(held)));
    }
  }

  private void readFormatOne(RowKey key, DataInputView in, RowSink sink) throws Exception {
    if (!stored.isOrdered()) {
      readRow(key, in, sink);
      return;
    }
    for (int count = VarInts.readInt(in); count > 0; count--) {
      readRow(RowKeySerializer.read(in), in, sink);
    }
  }

  private void readRow(RowKey key, DataInputView in, RowSink sink) throws Exception {
    RowKey present = presentKeyOf(key);
    long deadline = stored.expires() ? in.readLong() : 0;
    ValueUpgrade readable = values;
    if (readable == null) {
      throw unreadable();
    }
    Object value = valueOf(present, () -> readable.read(in));
    sink.accept(present, stored.expires() ? new Expiring(value, deadline) : value);
  }

  private RowKey presentKeyOf(RowKey key) {
    if (key.body() == null && (stored.dealt() || keyClass() == Integer.class)) {
      long number = stored.dealt() ? Dealing.numberOf(key.code()) : key.code();
      return new RowKey(keyClass() == Integer.class ? Dealing.codeOf((int) number) : number, null);
    }
    // In a partition, numbers and strings are encoded too.
    if (!(key.body() instanceof KeyBytes bytes) || (needsBytes() && !rewritesKeys)) {
      return key;
    }
    try {
      return table.rowKeyOf(keys.decode(bytes.bytes()));
    } catch (IOException | RuntimeException e) {
      throw new IllegalStateException(
          "A stored key of table '%s' cannot be read: %s. Restore it with the key type that it had, or rewrite the savepoint without that row."
              .formatted(name(), e.getMessage()),
          e);
    }
  }

  private Object valueOf(RowKey key, Callable<Object> reading) throws InterruptedException {
    try {
      return reading.call();
    } catch (InterruptedException e) {
      throw e;
    } catch (Exception e) {
      throw new IllegalStateException(
          declared
              ? "The migration of the row with %s has failed. Mend the migration, and restore again. The cause: %s"
                  .formatted(table.describe(key), e)
              : "The row with %s cannot be read as %s. %s"
                  .formatted(table.describe(key), table.table().valueType(), remedy()),
          e);
    }
  }

  private boolean needsBytes() {
    return KeyCodec.needsBytes(keyClass());
  }

  private Class<?> keyClass() {
    return table.table().keyType().getTypeClass();
  }

  private KeyFormat.Decoder findKeys() {
    TypeInformation<?> type = table.table().keyType();
    KeyCodec codec = KeyCodec.of(table.table());
    KeyFormat.Decoder decoder = stored.keys().decoderFor(type, codec, config);
    if (decoder == null) {
      throw new IllegalStateException(
          ("The stored keys of table '%s' cannot be read as %s. Their type is %s. Give the table that type, or"
                  + " rewrite the savepoint with new keys.")
              .formatted(name(), type, stored.keys()));
    }
    return decoder;
  }

  private boolean keepsPartitions() {
    return stored.isPlacedLike(table.table());
  }

  private void checkCounters() {
    if (stored.counters() && !table.table().isCounter()) {
      throw new IllegalStateException(
          "Table '%s' was stored as counters. Declare it with asCounter(), or read it so and rewrite the savepoint."
              .formatted(name()));
    }
  }

  private void checkExpiry() {
    if (stored.expires() != table.table().expiry().isPresent()) {
      throw new IllegalStateException(
          "Table '%s' was stored %s expiry. Declare it as it was, or rewrite the savepoint."
              .formatted(name(), stored.expires() ? "with" : "without"));
    }
  }

  private @Nullable ValueUpgrade findValues() {
    TypeInformation<?> type = table.table().valueType();
    ValueUpgrade found =
        hidden
            ? ValueUpgrade.undeclared(stored.values(), type, config)
            : ValueUpgrade.ifUnchanged(stored.values(), type, config);
    if (found == null) {
      found = Migrations.find(stored.values(), table, config);
      declared = found != null;
    }
    if (found == null) {
      found = ValueUpgrade.ifEvolved(stored.values(), type, config);
    }
    if (found == null && HiddenTables.functionOfTimers(name()).isEmpty()) {
      throw unreadable();
    }
    return found;
  }

  private IllegalStateException unreadable() {
    TypeInformation<?> type = table.table().valueType();
    return new IllegalStateException(
        HiddenTables.functionOfTimers(name())
            .map(
                function ->
                    ("The pending timers of function '%s' cannot be read as names with events, %s. %s Keep the event's type until they have run:"
                            + " stop the old job with --drain, or give the new type to a new function.")
                        .formatted(
                            function, type, ValueUpgrade.difference(stored.values(), type, config)))
            .orElseGet(
                () ->
                    "The stored values of table '%s' cannot be read as %s. %s"
                        .formatted(name(), type, remedy())));
  }

  private String remedy() {
    return ValueUpgrade.difference(stored.values(), table.table().valueType(), config)
        + (hidden
            ? " Keep that type readable, or rewrite the savepoint without the table."
            : table.table().valueType() instanceof Columnar
                ? " A new column needs a default or must take NULL, and a column's type can only widen."
                : " Declare a migration from that type with Table.withMigration.");
  }

  private String name() {
    return table.table().name();
  }
}

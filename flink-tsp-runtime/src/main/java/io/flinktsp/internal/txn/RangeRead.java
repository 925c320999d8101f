package io.flinktsp.internal.txn;

import io.flinktsp.api.Index;
import io.flinktsp.api.Range;
import io.flinktsp.api.Table;
import io.flinktsp.internal.key.DerivedKey;
import io.flinktsp.internal.key.KeyComponents;
import io.flinktsp.internal.key.KeyRange;
import io.flinktsp.internal.key.KeyRanges;
import io.flinktsp.internal.key.RowKey;
import io.flinktsp.internal.store.BoundIndex;
import io.flinktsp.internal.store.BoundTable;
import io.flinktsp.internal.store.OrderedRows;
import io.flinktsp.internal.store.RowCursor;
import java.util.Arrays;
import java.util.Map;
import java.util.function.BiFunction;
import java.util.function.Supplier;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** A range of one table or index, as a transaction has described it so far. */
final class RangeRead<K, V> implements Range<K, V> {
  private final Source source;
  private final KeyRange keys;
  private final boolean descending;
  private final long limit;

  /**
   * What is read.
   *
   * @param partition null if the range is not within one, which only a transaction that declares
   *     nothing may ask for
   * @param indexed what the table is an index of, if it is one
   */
  @SuppressWarnings("ArrayRecordComponent") // Never compared.
  private record Source(
      ActiveTransaction tx,
      int table,
      @Nullable RowKey partition,
      @Nullable Object[] prefix,
      @Nullable Indexed indexed) {
    KeyRanges ranges() {
      return indexed != null ? indexed.index.keys() : bound().components();
    }

    BoundTable bound() {
      return tx.set().catalog.get(table);
    }
  }

  private record Indexed(Table<?, ?> table, BoundIndex index) {}

  private RangeRead(Source source, KeyRange keys, boolean descending, long limit) {
    this.source = source;
    this.keys = keys;
    this.descending = descending;
    this.limit = limit;
  }

  static <K, V> Range<K, V> withPrefix(ActiveTransaction tx, int table, @Nullable Object[] prefix) {
    return withPrefix(tx, table, prefix, null);
  }

  static <K, V> Range<K, V> byIndex(
      ActiveTransaction tx, Table<K, V> table, Index<V> index, @Nullable Object[] prefix) {
    BoundIndex bound = checked(tx, () -> tx.set().catalog.find(tx.set().indexOf(table), index));
    return withPrefix(tx, bound.table(), prefix, new Indexed(table, bound));
  }

  private static <K, V> Range<K, V> withPrefix(
      ActiveTransaction tx, int table, @Nullable Object[] prefix, @Nullable Indexed indexed) {
    BoundTable bound = tx.set().catalog.get(table);
    KeyComponents components = bound.components();
    KeyRanges ranges = indexed != null ? indexed.index.keys() : components;
    KeyRange keys = checked(tx, () -> ranges.rangeOf(prefix));
    RowKey partition =
        bound.isOrdered() && prefix.length >= components.partitionSize()
            ? components.partitionNamed(Arrays.copyOf(prefix, components.partitionSize()))
            : null;
    return new RangeRead<>(
        new Source(tx, table, partition, prefix.clone(), indexed), keys, false, Long.MAX_VALUE);
  }

  static <K, V> Range<K, V> between(ActiveTransaction tx, int table, Object from, Object to) {
    BoundTable bound = tx.set().catalog.get(table);
    RowKey partition =
        bound.isOrdered() ? bound.components().partitionOfKey(bound.encode(from)) : null;
    if (partition != null
        && !partition.equals(bound.components().partitionOfKey(bound.encode(to)))) {
      partition = null;
    }
    KeyRange keys = new KeyRange(bound.encodeBound(from), bound.encodeBound(to));
    return new RangeRead<>(
        new Source(tx, table, partition, new Object[0], null), keys, false, Long.MAX_VALUE);
  }

  @Override
  public Range<K, V> atLeast(@Nullable Object... bound) {
    return within(keys.startingAt(at(bound).from()));
  }

  @Override
  public Range<K, V> greaterThan(@Nullable Object... bound) {
    return within(keys.startingAt(at(bound).to()));
  }

  @Override
  public Range<K, V> atMost(@Nullable Object... bound) {
    return within(keys.endingAt(at(bound).to()));
  }

  @Override
  public Range<K, V> lessThan(@Nullable Object... bound) {
    return within(keys.endingAt(at(bound).from()));
  }

  @Override
  public Range<K, V> descending() {
    return new RangeRead<>(source, keys, true, limit);
  }

  @Override
  public Range<K, V> limit(long rows) {
    if (rows < 0) {
      throw source
          .tx
          .set()
          .decision
          .misuse("limit of a range of " + subject(), "is " + rows + " but must not be negative");
    }
    return new RangeRead<>(source, keys, descending, Math.min(limit, rows));
  }

  @Override
  @SuppressWarnings("unchecked") // A table holds keys and values of its own types only.
  public Stream<Map.Entry<K, V>> stream() {
    BoundTable table = source.bound();
    Indexed indexed = source.indexed;
    if (indexed == null) {
      return read((key, value) -> Map.entry((K) key, (V) table.copy(value)));
    }
    source.tx.checkOpen();
    int writes = source.tx.derived().count();
    return read((key, entry) -> Map.entry((K) key, (V) valueOf(indexed, key, writes)));
  }

  @Override
  @SuppressWarnings("unchecked") // A table holds keys of its own type only.
  public Stream<K> keys() {
    return read((key, value) -> (K) key);
  }

  /** Takes what makes an element of a row's key, and of the value that this table holds. */
  private <T> Stream<T> read(BiFunction<Object, Object, T> element) {
    PartitionAccess partitions = source.tx.partitions();
    BoundTable table = source.bound();
    RowCursor cursor = rows(partitions).cursor(keys, descending);
    return Streams.<T>of(
        () -> {
          source.tx.checkOpen();
          Object value = keys.isEmpty() ? null : partitions.nextValue(cursor, table);
          if (value == null) {
            return null;
          }
          if (source.partition != null) {
            partitions.count(table);
          }
          Object key = table.decode(cursor.key());
          return element.apply(source.indexed != null ? ((DerivedKey) key).row() : key, value);
        },
        limit);
  }

  private OrderedRows rows(PartitionAccess partitions) {
    AccessSet set = source.tx.set();
    RowKey partition = source.partition;
    if (partition == null) {
      if (!set.mayGrow()) {
        throw notInOnePartition();
      }
      if (source.bound().table().isCounter()) {
        throw set.decision.misuse(
            subject(), "was scanned, but has counters. Use a consistent read.");
      }
      return new TableScan(set, partitions, source.table, keys, descending, limit).run();
    }
    if (source.indexed != null
        && set.memberOf(source.table, partition.code(), partition.body()) == AccessSet.NONE) {
      throw set.undeclared(
          source.bound().table().isUnpartitioned()
              ? subject()
              : "partition %s of %s".formatted(source.bound().textOfSlot(partition), subject()));
    }
    return partitions.current(partitions.open(source.table, partition));
  }

  /** Returns a copy of what an indexed row was after so many writes. */
  @SuppressWarnings("unchecked") // The key is one of the table's.
  private Object valueOf(Indexed indexed, Object key, int writes) {
    AccessSet set = source.tx.set();
    int table = set.indexOf(indexed.table);
    Object replaced = source.tx.derived().replacedSince(writes, table, key);
    if (replaced != null) {
      return set.catalog.get(table).copy(set.catalog.get(table).valueIn(replaced));
    }
    return source
        .tx
        .find((Table<Object, Object>) indexed.table, key)
        .orElseThrow(() -> DerivedWrites.stale(set, indexed.index));
  }

  private RuntimeException notInOnePartition() {
    return source
        .tx
        .set()
        .decision
        .misuse(
            subject(),
            source
                .bound()
                .table()
                .partition()
                .map(
                    components ->
                        "was scanned across partitions. Begin the range with its components "
                            + components)
                .orElse("was scanned, but is not unpartitioned() or partitionedBy() anything"));
  }

  private Range<K, V> within(KeyRange fewer) {
    return new RangeRead<>(source, fewer, descending, limit);
  }

  private KeyRange at(@Nullable Object @Nullable [] bound) {
    return checked(
        source.tx, () -> source.ranges().rangeAt(source.prefix, KeyComponents.given(bound)));
  }

  private String subject() {
    return source.indexed != null
        ? source.indexed.index.toString()
        : "table '" + source.bound().table().name() + "'";
  }

  private static <T> T checked(ActiveTransaction tx, Supplier<T> encoding) {
    tx.checkOpen();
    try {
      return encoding.get();
    } catch (IllegalArgumentException e) {
      throw tx.set().decision.fail(e);
    }
  }
}

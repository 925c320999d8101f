package io.flinktsp.internal.txn;

import io.flinktsp.api.Range;
import io.flinktsp.internal.key.KeyComponents;
import io.flinktsp.internal.key.KeyRange;
import io.flinktsp.internal.key.RowKey;
import io.flinktsp.internal.store.BoundTable;
import io.flinktsp.internal.store.OrderedRows;
import io.flinktsp.internal.store.RowCursor;
import java.util.Arrays;
import java.util.Map;
import java.util.Spliterator;
import java.util.Spliterators;
import java.util.function.Consumer;
import java.util.function.Supplier;
import java.util.stream.Stream;
import java.util.stream.StreamSupport;
import org.jspecify.annotations.Nullable;

/** A range of one table, as a transaction has described it so far. */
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
   */
  @SuppressWarnings("ArrayRecordComponent") // Never compared.
  private record Source(
      ActiveTransaction tx, int table, @Nullable RowKey partition, @Nullable Object[] prefix) {
    BoundTable bound() {
      return tx.set().catalog.get(table);
    }
  }

  private RangeRead(Source source, KeyRange keys, boolean descending, long limit) {
    this.source = source;
    this.keys = keys;
    this.descending = descending;
    this.limit = limit;
  }

  static <K, V> Range<K, V> withPrefix(ActiveTransaction tx, int table, @Nullable Object[] prefix) {
    BoundTable bound = tx.set().catalog.get(table);
    KeyComponents components = bound.components();
    KeyRange keys = checked(tx, () -> components.rangeOf(prefix));
    RowKey partition =
        bound.isOrdered() && prefix.length >= components.partitionSize()
            ? components.partitionNamed(Arrays.copyOf(prefix, components.partitionSize()))
            : null;
    return new RangeRead<>(
        new Source(tx, table, partition, prefix.clone()), keys, false, Long.MAX_VALUE);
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
        new Source(tx, table, partition, new Object[0]), keys, false, Long.MAX_VALUE);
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
          .misuse(
              "limit of a range of table '" + name() + "'",
              "is " + rows + " but must not be negative");
    }
    return new RangeRead<>(source, keys, descending, Math.min(limit, rows));
  }

  @Override
  public Stream<Map.Entry<K, V>> stream() {
    PartitionAccess partitions = source.tx.partitions();
    OrderedRows rows;
    if (source.partition != null) {
      rows = partitions.current(partitions.open(source.table, source.partition));
    } else if (source.tx.set().mayGrow()) {
      rows =
          new TableScan(source.tx.set(), partitions, source.table, keys, descending, limit).run();
    } else {
      throw notInOnePartition();
    }
    return StreamSupport.stream(new Entries(rows.cursor(keys, descending), partitions), false);
  }

  private RuntimeException notInOnePartition() {
    return source
        .tx
        .set()
        .decision
        .misuse(
            "table '" + name() + "'",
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
        source.tx,
        () -> source.bound().components().rangeAt(source.prefix, KeyComponents.given(bound)));
  }

  private String name() {
    return source.bound().table().name();
  }

  private static KeyRange checked(ActiveTransaction tx, Supplier<KeyRange> encoding) {
    tx.checkOpen();
    try {
      return encoding.get();
    } catch (IllegalArgumentException e) {
      throw tx.set().decision.fail(e);
    }
  }

  /** The rows as copies of their keys and values. */
  private final class Entries extends Spliterators.AbstractSpliterator<Map.Entry<K, V>> {
    private final RowCursor cursor;
    private final PartitionAccess partitions;
    private final BoundTable table = source.bound();
    private long left = keys.isEmpty() ? 0 : limit;

    Entries(RowCursor cursor, PartitionAccess partitions) {
      super(Long.MAX_VALUE, Spliterator.ORDERED);
      this.cursor = cursor;
      this.partitions = partitions;
    }

    @Override
    @SuppressWarnings("unchecked") // A table holds keys and values of its own types only.
    public boolean tryAdvance(Consumer<? super Map.Entry<K, V>> action) {
      source.tx.checkOpen();
      Object value = left == 0 ? null : partitions.nextValue(cursor, table);
      if (value == null) {
        left = 0;
        return false;
      }
      left--;
      if (source.partition != null) {
        partitions.count(table);
      }
      action.accept(Map.entry((K) table.decode(cursor.key()), (V) table.copy(value)));
      return true;
    }

    /** The table's serializers are for one thread, so even a parallel stream must stay on it. */
    @Override
    public @Nullable Spliterator<Map.Entry<K, V>> trySplit() {
      return null;
    }
  }
}

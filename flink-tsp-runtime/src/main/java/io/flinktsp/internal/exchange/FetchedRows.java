package io.flinktsp.internal.exchange;

import static java.util.Objects.requireNonNull;

import io.flinktsp.internal.key.KeyRange;
import io.flinktsp.internal.key.RowKey;
import io.flinktsp.internal.store.BorrowedRows;
import io.flinktsp.internal.store.Spiller;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.NavigableMap;
import java.util.TreeMap;
import org.jspecify.annotations.Nullable;

/**
 * What a borrower knows of a partition as it was lent. The owner keeps it that way until it is
 * back. Workers read this while a wave runs, and it grows between waves.
 */
final class FetchedRows {

  /** Each fetch for a range takes twice the last, since its transaction starts over each time. */
  private static final int MOST_DOUBLINGS = 12;

  private final int owner;
  private final int table;

  /** Null if these are all the owner's rows of the table. */
  private final @Nullable RowKey partition;

  private final int fetchSize;

  private final NavigableMap<byte[], Excerpt.Row> rows = new TreeMap<>(KeyRange::compare);

  /** The ranges of which all rows are known, by their starts. No two touch. */
  private final NavigableMap<byte[], KeyRange> complete = new TreeMap<>(KeyRange::compare);

  private final BorrowedRows borrowed;

  /** All that the loan has had a {@link Spiller} hold. */
  private final List<Object> held = new ArrayList<>();

  private int excerpts;

  FetchedRows(
      int owner, int table, @Nullable RowKey partition, int fetchSize, BorrowedRows borrowed) {
    this.borrowed = borrowed;
    this.fetchSize = fetchSize;
    this.owner = owner;
    this.table = table;
    this.partition = partition;
  }

  void add(Excerpt excerpt) {
    excerpts++;
    for (Excerpt.Row row : excerpt.rows()) {
      rows.put(row.key(), row);
      held.add(requireNonNull(row.value()));
    }
    excerpt.complete().forEach(this::addComplete);
  }

  /** Holds a written value until {@link #release}, since a rollback may bring back any version. */
  synchronized Object hold(Object value) {
    Object handle = borrowed.hold(value);
    held.add(handle);
    return handle;
  }

  /** Call when the partition has gone back. */
  void release() {
    held.forEach(Spiller::release);
  }

  @Nullable Object get(byte[] key) {
    if (completeAtStartOf(KeyRange.only(key), false) == null) {
      // The rows after a key are often needed next.
      throw missing(KeyRange.ALL.startingAt(key), false, fetchSize);
    }
    Excerpt.Row row = rows.get(key);
    return row == null ? null : row.value();
  }

  /** Returns the first row of a walk over the range, or null if it has none. */
  Excerpt.@Nullable Row first(KeyRange range, boolean descending) {
    if (range.isEmpty()) {
      return null;
    }
    KeyRange known = completeAtStartOf(range, descending);
    if (known != null) {
      Map.Entry<byte[], Excerpt.Row> next =
          descending ? rows.lowerEntry(range.to()) : rows.ceilingEntry(range.from());
      if (next != null && known.contains(next.getKey())) {
        return range.contains(next.getKey()) ? next.getValue() : null;
      }
      return first(range.beyond(known, descending), descending);
    }
    throw missing(
        range, descending, fetchSize << Math.min(MOST_DOUBLINGS, Math.max(0, excerpts - 1)));
  }

  private MissingRows missing(KeyRange range, boolean descending, int count) {
    return new MissingRows(
        owner, new LoopMessage.Wanted(table, partition, range, descending, count), this::add);
  }

  private @Nullable KeyRange completeAtStartOf(KeyRange range, boolean descending) {
    Map.Entry<byte[], KeyRange> near =
        descending ? complete.lowerEntry(range.to()) : complete.floorEntry(range.from());
    if (near == null) {
      return null;
    }
    byte[] end = near.getValue().to();
    boolean reaches =
        descending
            ? KeyRange.compare(end, range.to()) >= 0
            : KeyRange.compare(end, range.from()) > 0;
    return reaches ? near.getValue() : null;
  }

  private void addComplete(KeyRange range) {
    byte[] from = range.from();
    byte[] to = range.to();
    for (Map.Entry<byte[], KeyRange> near = complete.floorEntry(to);
        near != null && KeyRange.compare(near.getValue().to(), from) >= 0;
        near = complete.floorEntry(to)) {
      KeyRange touching = near.getValue();
      complete.remove(near.getKey());
      from = KeyRange.compare(touching.from(), from) < 0 ? touching.from() : from;
      to = KeyRange.compare(touching.to(), to) > 0 ? touching.to() : to;
    }
    complete.put(from, new KeyRange(from, to));
  }
}

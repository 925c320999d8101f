package io.flinktsp.internal.store;

import static java.util.Objects.requireNonNull;

import io.flinktsp.api.Version;
import io.flinktsp.internal.key.DerivedKey;
import io.flinktsp.internal.key.KeyRange;
import java.util.Arrays;
import java.util.concurrent.TimeUnit;
import java.util.function.Supplier;
import org.apache.flink.api.java.tuple.Tuple3;
import org.jspecify.annotations.Nullable;

/**
 * The past versions of a table's rows, as an undo log. Each commit adds an entry with what the row
 * held <i>before</i> it. So a row that was loaded, or is never written again, needs no entry, and
 * an entry is of no use once its timestamp is beyond the retention.
 *
 * <p>An entry's key is the row's, the commit's timestamp, a number that tells apart the commits of
 * one timestamp, and the old value's deadline. For one thread.
 */
public final class RowHistory {
  /**
   * The deadline of a row that was missing. A table cannot hold null, so such an entry has the new
   * value, which nobody reads.
   */
  private static final long MISSING = Long.MIN_VALUE;

  private final BoundTable rows;
  private final BoundTable entries;
  private final int table;
  private final long retentionMillis;

  RowHistory(BoundTable rows, BoundTable entries, int table) {
    this.rows = rows;
    this.entries = entries;
    this.table = table;
    retentionMillis = TimeUnit.MILLISECONDS.convert(rows.table().history().orElseThrow());
  }

  /**
   * Returns the hidden table's index in the catalog. An entry is in the partition that has the key
   * of its row's slot.
   */
  public int table() {
    return table;
  }

  public long retentionMillis() {
    return retentionMillis;
  }

  /**
   * Returns the entry for a commit that replaces one held value by another, of which one may be
   * null.
   */
  public Derivation.Entry entryOf(
      OrderedRows log,
      Object key,
      @Nullable Object before,
      @Nullable Object after,
      long timestamp) {
    // In arrival order, or after a reset of the frontier, time can go back. The log must not.
    Undo last = new Undos(log, key, Long.MIN_VALUE, true).next();
    long at = last == null ? timestamp : Math.max(timestamp, last.timestamp);
    long number = last != null && last.timestamp == at ? last.number + 1 : 0;
    Long deadline =
        before == null
            ? Long.valueOf(MISSING)
            : before instanceof Expiring row ? Long.valueOf(row.deadline()) : null;
    Object value = rows.valueIn(before != null ? before : requireNonNull(after));
    return new Derivation.Entry(
        entries.encode(new DerivedKey(key, Tuple3.of(at, number, deadline))),
        new Expiring(value, at),
        rows.sizeOf(value));
  }

  /** Returns a row's value as of a timestamp, or null, given what it holds now. */
  public @Nullable Object valueAt(
      OrderedRows log, Object key, @Nullable Object held, long timestamp) {
    Undo next =
        timestamp == Long.MAX_VALUE ? null : new Undos(log, key, timestamp + 1, false).next();
    return next != null ? next.valueAt(timestamp) : rows.valueAt(held, timestamp);
  }

  /**
   * Returns what gives a row's versions in a span one by one, and then null. Their values are not
   * copies.
   */
  public Supplier<@Nullable Version<Object>> versions(
      OrderedRows log, Object key, @Nullable Object held, long from, long to) {
    Undos undos = new Undos(log, key, from, false);
    return new Supplier<>() {
      private @Nullable Undo next = undos.next();

      @Override
      public @Nullable Version<Object> get() {
        for (Undo commit = next; commit != null && commit.timestamp < to; commit = next) {
          next = undos.next();
          Object written =
              next != null ? next.valueAt(commit.timestamp) : rows.valueAt(held, commit.timestamp);
          // Deleting a row that has expired is no version.
          if (written != null || commit.valueAt(commit.timestamp) != null) {
            return new Version<>(commit.timestamp, written);
          }
        }
        return null;
      }
    };
  }

  private record Undo(long timestamp, long number, @Nullable Long deadline, Object value) {
    @Nullable Object valueAt(long time) {
      return deadline == null || (deadline != MISSING && time <= deadline) ? value : null;
    }
  }

  /** A walk over one row's entries from a timestamp on. */
  private final class Undos {
    private final RowCursor cursor;
    private final byte[] row;
    private final int scaleBytes;

    Undos(OrderedRows log, Object key, long from, boolean descending) {
      byte[] prefix = rows.encodeBound(key);
      row = rows.encode(key);
      scaleBytes = row.length - prefix.length;
      byte[] first = entries.encodeBound(new DerivedKey(key, Tuple3.of(from, 0L, null)));
      cursor = log.cursor(KeyRange.withPrefix(prefix).startingAt(first), descending);
    }

    @Nullable Undo next() {
      while (cursor.next()) {
        byte[] key = cursor.key();
        // Keys that differ only in the scales of their decimals share a prefix.
        if (Arrays.equals(
            key, key.length - scaleBytes, key.length, row, row.length - scaleBytes, row.length)) {
          Tuple3<?, ?, ?> part = (Tuple3<?, ?, ?>) ((DerivedKey) entries.decode(key)).part();
          return new Undo(
              (Long) part.f0, (Long) part.f1, (Long) part.f2, ((Expiring) cursor.value()).value());
        }
      }
      return null;
    }
  }
}

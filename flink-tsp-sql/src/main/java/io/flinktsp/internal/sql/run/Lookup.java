package io.flinktsp.internal.sql.run;

import io.flinktsp.api.Index;
import io.flinktsp.api.Range;
import io.flinktsp.api.Transaction;
import io.flinktsp.internal.sql.row.Numbers;
import io.flinktsp.internal.sql.row.SqlRow;
import java.io.Serializable;
import java.time.Instant;
import java.util.Collections;
import java.util.Iterator;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import org.apache.flink.table.types.logical.LogicalType;
import org.jspecify.annotations.Nullable;

/** A way to some rows of a table, among which are all that a {@code WHERE} can hold for. */
public sealed interface Lookup extends Serializable {
  /** Returns the rows with their keys. The caller will not take more than {@code most}. */
  Iterator<Map.Entry<Object, SqlRow>> rows(Frame frame, Transaction tx, long most);

  /**
   * By whole keys.
   *
   * @param asOf null for the rows as they are now
   * @param readsDefaults whether a missing row reads as the table's defaults, if it has those
   */
  record ByKey(StateTable table, KeyTerms key, @Nullable Value asOf, boolean readsDefaults)
      implements Lookup {
    @Override
    public Iterator<Map.Entry<Object, SqlRow>> rows(Frame frame, Transaction tx, long most) {
      return all(frame, tx).iterator();
    }

    List<Map.Entry<Object, SqlRow>> all(Frame frame, Transaction tx) {
      List<@Nullable Object[]> keys = key.combinations(frame);
      return keys.size() == 1
          ? rowAt(keys.get(0), frame, tx)
          : keys.stream().flatMap(parts -> rowAt(parts, frame, tx).stream()).toList();
    }

    private List<Map.Entry<Object, SqlRow>> rowAt(
        @Nullable Object[] parts, Frame frame, Transaction tx) {
      Object own = table.keyOf(parts);
      SqlRow row = find(own, frame, tx).orElse(null);
      row = row == null && readsDefaults ? table.missingRow(parts) : row;
      return row == null ? List.of() : List.of(Map.entry(own, row));
    }

    private Optional<SqlRow> find(Object own, Frame frame, Transaction tx) {
      if (asOf == null) {
        return tx.find(table.table(), own);
      }
      if (!(asOf.of(frame) instanceof Instant time)) {
        throw new IllegalArgumentException("Table '" + table.name() + "' was read as of NULL");
      }
      return tx.findAsOf(table.table(), own, time.toEpochMilli());
    }
  }

  /**
   * By a range of the key or of an index.
   *
   * @param index null for the key
   * @param bounds of the column after the prefix
   */
  record ByRange(
      StateTable table,
      @Nullable Index<SqlRow> index,
      KeyTerms prefix,
      List<Bound> bounds,
      boolean descending)
      implements Lookup {
    @Override
    public Iterator<Map.Entry<Object, SqlRow>> rows(Frame frame, Transaction tx, long most) {
      List<@Nullable Object[]> prefixes = prefix.combinations(frame);
      if (prefixes.isEmpty()) {
        return Collections.emptyIterator();
      }
      Range<Object, SqlRow> range =
          index == null
              ? tx.range(table.table(), prefixes.get(0))
              : tx.rangeBy(table.table(), index, prefixes.get(0));
      for (Bound bound : bounds) {
        Object limit = bound.value.of(frame);
        if (limit == null) {
          return Collections.emptyIterator();
        }
        range = bound.narrow(range, limit);
      }
      return (descending ? range.descending() : range).limit(most).stream().iterator();
    }
  }

  /**
   * One end of a range. It may let through too much, since the {@code WHERE} is tested as well.
   *
   * @param type that of the column
   */
  record Bound(Value value, LogicalType type, boolean isLower, boolean isInclusive)
      implements Serializable {
    /** A number that the column cannot hold becomes its neighbour, with no value between them. */
    Range<Object, SqlRow> narrow(Range<Object, SqlRow> range, Object limit) {
      Object near = limit;
      boolean inclusive = isInclusive;
      if (limit instanceof Number number) {
        near = Numbers.fit(number, type);
        inclusive |= Numbers.fitExactly(number, type) == null;
      }
      if (near == null) {
        return range;
      }
      if (isLower) {
        return inclusive ? range.atLeast(near) : range.greaterThan(near);
      }
      return inclusive ? range.atMost(near) : range.lessThan(near);
    }
  }
}

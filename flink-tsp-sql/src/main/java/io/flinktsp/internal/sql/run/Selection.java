package io.flinktsp.internal.sql.run;

import io.flinktsp.api.Transaction;
import io.flinktsp.internal.sql.row.SqlRow;
import java.io.Serializable;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/**
 * Finds the rows that a statement works on. It has all of them before the statement writes any.
 *
 * @param filter what the lookup leaves of the {@code WHERE}
 * @param order empty if the lookup's own order serves
 */
public record Selection(
    Lookup lookup, @Nullable Value filter, List<SortKey> order, @Nullable Value limit)
    implements Serializable {
  /** An item of an {@code ORDER BY}. */
  public record SortKey(Value value, boolean descending, boolean nullsFirst)
      implements Serializable {
    int compare(@Nullable Object first, @Nullable Object second) {
      if (first == null || second == null) {
        return (nullsFirst ? 1 : -1) * Boolean.compare(first != null, second != null);
      }
      return descending ? compareValues(second, first) : compareValues(first, second);
    }
  }

  /** Compares two values of one type that can be sorted. */
  @SuppressWarnings("unchecked") // Both are of one class.
  static int compareValues(Object first, Object second) {
    return first instanceof byte[] bytes
        ? Arrays.compareUnsigned(bytes, (byte[]) second)
        : ((Comparable<Object>) first).compareTo(second);
  }

  /** Returns the rows with their keys, and no more than {@code most}. */
  List<Map.Entry<Object, SqlRow>> rows(Frame frame, Transaction tx, long most) {
    if (lookup instanceof Lookup.ByKey byKey
        && filter == null
        && limit == null
        && order.isEmpty()) {
      return byKey.all(frame, tx);
    }
    long wanted = Math.min(most, limitIn(frame));
    long needed = order.isEmpty() ? wanted : Long.MAX_VALUE;
    List<Map.Entry<Object, SqlRow>> found = new ArrayList<>(1);
    var candidates = lookup.rows(frame, tx, filter == null ? needed : Long.MAX_VALUE);
    while (found.size() < needed && candidates.hasNext()) {
      Map.Entry<Object, SqlRow> candidate = candidates.next();
      frame.row = candidate.getValue();
      if (filter == null || filter.holds(frame)) {
        found.add(candidate);
      }
    }
    return order.isEmpty() ? found : sorted(found, frame, wanted);
  }

  private long limitIn(Frame frame) {
    Object rows = limit == null ? Long.valueOf(Long.MAX_VALUE) : limit.of(frame);
    if (!(rows instanceof Long count) || count < 0) {
      throw new IllegalArgumentException("A LIMIT is " + rows + " but must be 0 or more");
    }
    return count;
  }

  /** Rows that tie keep the order of the lookup. */
  private List<Map.Entry<Object, SqlRow>> sorted(
      List<Map.Entry<Object, SqlRow>> rows, Frame frame, long wanted) {
    List<Value> values = order.stream().map(SortKey::value).toList();
    List<Map.Entry<SqlRow, Map.Entry<Object, SqlRow>>> keyed = new ArrayList<>();
    for (Map.Entry<Object, SqlRow> row : rows) {
      frame.row = row.getValue();
      keyed.add(Map.entry(new SqlRow(Value.allOf(values, frame)), row));
    }
    keyed.sort(Map.Entry.comparingByKey(this::compare));
    return keyed.stream().limit(wanted).map(Map.Entry::getValue).toList();
  }

  private int compare(SqlRow first, SqlRow second) {
    int found = 0;
    for (int at = 0; at < order.size() && found == 0; at++) {
      found = order.get(at).compare(first.get(at), second.get(at));
    }
    return found;
  }
}

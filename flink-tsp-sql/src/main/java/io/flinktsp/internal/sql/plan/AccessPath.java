package io.flinktsp.internal.sql.plan;

import io.flinktsp.internal.sql.plan.Conjunct.Comparison;
import io.flinktsp.internal.sql.row.Numbers;
import io.flinktsp.internal.sql.run.Lookup;
import io.flinktsp.internal.sql.run.StateTable;
import io.flinktsp.internal.sql.run.Value;
import io.flinktsp.internal.sql.syntax.Statement;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Comparator;
import java.util.List;
import java.util.Optional;
import org.apache.flink.table.types.logical.LogicalType;
import org.jspecify.annotations.Nullable;

/**
 * How far the key of a table, or one of its indexes, narrows down the rows of a {@code WHERE}.
 *
 * @param index null for the key
 * @param columns all that the rows are sorted by on this path
 * @param equalities those that fix the first of the columns
 * @param bounds those on the next column
 */
@SuppressWarnings("ArrayRecordComponent") // Never compared.
record AccessPath(
    StateTable table,
    StateTable.@Nullable Secondary index,
    int[] columns,
    List<Comparison> equalities,
    List<Comparison> bounds) {
  private static final int MOST_KEYS = 10_000;

  /** Returns the path that leaves the fewest rows to look at, as far as can be told. */
  static AccessPath best(StateTable table, List<Comparison> comparisons) {
    List<Comparison> keys = leading(table.key(), comparisons, /* takesLists= */ true);
    double combinations =
        keys.stream().mapToDouble(key -> key.values().size()).reduce(1, (a, b) -> a * b);
    if (keys.size() == table.key().length && combinations <= MOST_KEYS) {
      return new AccessPath(table, null, table.key(), keys, List.of());
    }
    AccessPath best = range(table, null, table.key(), comparisons);
    for (StateTable.Secondary index : table.indexes()) {
      AccessPath path = range(table, index, index.columns(), comparisons);
      if (path.hasAllRows() && path.rank() > best.rank()) {
        best = path;
      }
    }
    return best;
  }

  boolean isWholeKey() {
    return index == null && equalities.size() == columns.length;
  }

  /** Tells whether the engine has to look at every row, or every partition, of the table. */
  boolean isScan() {
    return !isWholeKey() && (!isInOnePartition() || equalities.size() + bounds.size() == 0);
  }

  /** Tells whether the rows all lie in partitions that the equalities name. */
  boolean isInOnePartition() {
    return (index != null && !index.isLocal())
        || (table.table().isOrdered() && equalities.size() >= table.partitionSize());
  }

  /** Returns the values of the fixed columns, each of its column's type. */
  List<List<Typed>> terms() {
    return equalities.stream()
        .map(
            equality ->
                equality.values().stream().map(value -> exactly(value, typeOf(equality))).toList())
        .toList();
  }

  List<Lookup.Bound> ends() {
    return bounds.stream()
        .map(
            bound ->
                new Lookup.Bound(
                    bound.values().get(0).value(),
                    typeOf(bound),
                    bound.operator().startsWith(">"),
                    bound.operator().endsWith("=")))
        .toList();
  }

  /** Tells whether a walk along this path, in the direction of the first item, gives an order. */
  boolean gives(List<Statement.Order> order, Scope.Columns names) {
    if (isWholeKey()) {
      return order.isEmpty();
    }
    int next = equalities.size();
    for (Statement.Order item : order) {
      int column = names.namedBy(item.value());
      if (item.descending() != order.get(0).descending()
          || item.nullsFirst() == item.descending()) {
        return false;
      }
      if (next < columns.length && columns[next] == column) {
        next++;
      } else if (equalities.stream().noneMatch(equality -> equality.column() == column)) {
        return false;
      }
    }
    return true;
  }

  @Override
  public String toString() {
    if (isWholeKey() || isScan()) {
      return isWholeKey() ? "key" : "scan";
    }
    return index == null ? "range" : "index " + index.index().name();
  }

  private static AccessPath range(
      StateTable table,
      StateTable.@Nullable Secondary index,
      int[] columns,
      List<Comparison> comparisons) {
    List<Comparison> equalities = leading(columns, comparisons, /* takesLists= */ false);
    int next = equalities.size() < columns.length ? columns[equalities.size()] : -1;
    List<Comparison> bounds =
        comparisons.stream()
            .filter(bound -> bound.column() == next && !bound.isEquality())
            .toList();
    return new AccessPath(table, index, columns, equalities, bounds);
  }

  /** Of several equalities on a column, one that pre-process can compute serves best. */
  private static List<Comparison> leading(
      int[] columns, List<Comparison> comparisons, boolean takesLists) {
    List<Comparison> found = new ArrayList<>();
    for (int column : columns) {
      Optional<Comparison> equality =
          comparisons.stream()
              .filter(each -> each.column() == column && each.isEquality())
              .filter(each -> takesLists || each.values().size() == 1)
              .min(Comparator.comparing(each -> Typed.Reach.ofAll(each.values())));
      if (equality.isEmpty()) {
        break;
      }
      found.add(equality.get());
    }
    return found;
  }

  /** A unique index lacks the rows that have a NULL in it, which no comparison holds for. */
  private boolean hasAllRows() {
    int compared = equalities.size() + (bounds.isEmpty() ? 0 : 1);
    return index == null
        || !index.index().isUnique()
        || Arrays.stream(columns)
            .skip(compared)
            .noneMatch(column -> table.columns().get(column).type().isNullable());
  }

  private int rank() {
    return isScan() ? 0 : 2 * equalities.size() + (bounds.isEmpty() ? 0 : 1);
  }

  private LogicalType typeOf(Comparison comparison) {
    return table.columns().get(comparison.column()).type();
  }

  private static Typed exactly(Typed value, LogicalType type) {
    return Numbers.isExact(type) && !value.type().copy(true).equals(type.copy(true))
        ? value.map(Value.exactly(value.value(), type), type)
        : value;
  }
}

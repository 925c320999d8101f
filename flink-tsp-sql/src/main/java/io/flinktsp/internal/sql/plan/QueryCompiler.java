package io.flinktsp.internal.sql.plan;

import io.flinktsp.internal.sql.run.KeyTerms;
import io.flinktsp.internal.sql.run.Lookup;
import io.flinktsp.internal.sql.run.Selection;
import io.flinktsp.internal.sql.run.StateTable;
import io.flinktsp.internal.sql.run.Value;
import io.flinktsp.internal.sql.syntax.Node;
import io.flinktsp.internal.sql.syntax.Statement;
import java.util.List;
import java.util.function.Consumer;
import org.apache.flink.table.types.logical.BigIntType;
import org.apache.flink.table.types.logical.LocalZonedTimestampType;
import org.jspecify.annotations.Nullable;

/** Compiles the {@code WHERE}, {@code ORDER BY} and {@code LIMIT} of statements. */
final class QueryCompiler {
  private final ExpressionCompiler expressions;
  private final Consumer<Access> accesses;

  /** What a statement does with its rows. */
  enum Purpose {
    READ,
    /** Aggregates see only the rows that are stored. */
    AGGREGATE,
    UPDATE,
    DELETE
  }

  QueryCompiler(ExpressionCompiler expressions, Consumer<Access> accesses) {
    this.expressions = expressions;
    this.accesses = accesses;
  }

  /** Takes the scope around the statement, which has no columns yet. */
  Selection compile(Statement.Query query, StateTable table, Scope outer, Purpose purpose) {
    Scope scope = outer.over(table.name(), table.columns());
    List<Conjunct> conjuncts = Conjunct.allOf(query.where(), scope, expressions);
    AccessPath path =
        AccessPath.best(
            table, conjuncts.stream().flatMap(each -> each.comparisons().stream()).toList());
    Node rest =
        Conjunct.join(
            conjuncts.stream()
                .filter(each -> each.comparisons().stream().noneMatch(path.equalities()::contains))
                .toList());
    Value filter = rest == null ? null : expressions.condition(rest, scope);
    boolean isInOrder = path.gives(query.order(), scope.columns());
    boolean descending = isInOrder && !query.order().isEmpty() && query.order().get(0).descending();
    accesses.accept(
        Access.of(
            path,
            query.table().position(),
            purpose == Purpose.UPDATE || purpose == Purpose.DELETE));
    Node limit = query.limit();
    return new Selection(
        lookupOf(path, asOf(query, path, outer), descending, purpose),
        filter,
        isInOrder ? List.of() : query.order().stream().map(item -> sortKeyOf(item, scope)).toList(),
        limit == null ? null : expressions.as(new BigIntType(), "a LIMIT", limit, outer).value());
  }

  private static Lookup lookupOf(
      AccessPath path, @Nullable Value asOf, boolean descending, Purpose purpose) {
    KeyTerms terms = Access.termsOf(path.terms());
    if (path.isWholeKey()) {
      return new Lookup.ByKey(
          path.table(), terms, asOf, purpose == Purpose.READ || purpose == Purpose.UPDATE);
    }
    StateTable.Secondary index = path.index();
    return new Lookup.ByRange(
        path.table(), index == null ? null : index.index(), terms, path.ends(), descending);
  }

  private @Nullable Value asOf(Statement.Query query, AccessPath path, Scope outer) {
    Node time = query.asOf();
    if (time == null) {
      return null;
    }
    if (path.table().table().history().isEmpty()) {
      throw time.position()
          .error(
              "Table '%s' keeps no past rows. Give it the option 'history'.", path.table().name());
    }
    if (!path.isWholeKey()) {
      throw time.position().error("The past can be read only by a whole key.");
    }
    return expressions.as(new LocalZonedTimestampType(3), "the time", time, outer).value();
  }

  private Selection.SortKey sortKeyOf(Statement.Order item, Scope scope) {
    Typed value = expressions.compile(item.value(), scope);
    if (value.reach() != Typed.Reach.ROW) {
      throw item.value()
          .position()
          .error("This is the same for all rows, and so orders nothing. Name a column.");
    }
    ExpressionCompiler.checkSortable(value.type(), item.value().position());
    return new Selection.SortKey(value.value(), item.descending(), item.nullsFirst());
  }
}

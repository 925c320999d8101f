package io.flinktsp.internal.sql.syntax;

import java.util.List;
import org.jspecify.annotations.Nullable;

/** A statement of a transaction's body, as it was written. */
public sealed interface Statement {
  /** {@code SELECT ... INTO}, and {@code SET}, which has no query. */
  record Select(List<Node> values, List<Token> variables, @Nullable Query from)
      implements Statement {}

  /** {@code INSERT} and {@code UPSERT}. With no columns, the rows have a value for each. */
  record Insert(Token table, List<Token> columns, List<List<Node>> rows, OnConflict onConflict)
      implements Statement {}

  /** {@code UPDATE}. */
  record Update(Query rows, List<Assignment> assignments) implements Statement {}

  /** {@code DELETE}. */
  record Delete(Query rows) implements Statement {}

  /** {@code IF}. An {@code ELSEIF} is another, as the only statement of the second branch. */
  record If(Node condition, List<Statement> then, List<Statement> otherwise) implements Statement {}

  /** {@code ASSERT}. */
  record Assert(Node condition, String reason) implements Statement {}

  /** {@code RETURN}, with the result columns that it sets. */
  record Return(Position position, List<Assignment> results) implements Statement {}

  /** A value for a column. */
  record Assignment(Token column, Node value) {}

  /** The rows of a table that a statement works on. */
  record Query(
      Token table,
      @Nullable Node asOf,
      @Nullable Node where,
      List<Order> order,
      @Nullable Node limit) {}

  /** An item of an {@code ORDER BY}. */
  record Order(Node value, boolean descending, boolean nullsFirst) {}

  /**
   * What an insertion does to a row that exists.
   *
   * @param key the columns that were named as the conflict's, if any were
   */
  record OnConflict(
      Action action, List<Token> key, List<Assignment> assignments, @Nullable Node where) {
    /** The choices. */
    public enum Action {
      REJECT,
      REPLACE,
      NOTHING,
      UPDATE
    }

    static OnConflict of(Action action) {
      return new OnConflict(action, List.of(), List.of(), null);
    }
  }
}

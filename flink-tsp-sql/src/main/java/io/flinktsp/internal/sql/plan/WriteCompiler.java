package io.flinktsp.internal.sql.plan;

import io.flinktsp.internal.sql.row.SqlColumn;
import io.flinktsp.internal.sql.run.Instruction;
import io.flinktsp.internal.sql.run.StateTable;
import io.flinktsp.internal.sql.run.Value;
import io.flinktsp.internal.sql.syntax.Node;
import io.flinktsp.internal.sql.syntax.Position;
import io.flinktsp.internal.sql.syntax.Statement;
import io.flinktsp.internal.sql.syntax.Statement.OnConflict;
import io.flinktsp.internal.sql.syntax.Token;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.function.Consumer;
import java.util.stream.IntStream;

/** Compiles the statements that write rows. */
final class WriteCompiler {
  private final ExpressionCompiler expressions;
  private final QueryCompiler queries;
  private final Consumer<Access> accesses;

  WriteCompiler(ExpressionCompiler expressions, QueryCompiler queries, Consumer<Access> accesses) {
    this.expressions = expressions;
    this.queries = queries;
    this.accesses = accesses;
  }

  Instruction update(Statement.Update update, StateTable table, Scope scope) {
    Instruction.Edit edit =
        editOf(update.assignments(), table, scope.over(table.name(), table.columns()));
    return new Instruction.UpdateRows(
        table, queries.compile(update.rows(), table, scope, QueryCompiler.Purpose.UPDATE), edit);
  }

  Instruction delete(Statement.Delete delete, StateTable table, Scope scope) {
    return new Instruction.DeleteRows(
        table, queries.compile(delete.rows(), table, scope, QueryCompiler.Purpose.DELETE));
  }

  Instruction insert(Statement.Insert insert, StateTable table, Scope scope) {
    Scope inConflict = scope.over(table.name(), table.columns()).withExcluded();
    List<Integer> given =
        insert.columns().isEmpty()
            ? IntStream.range(0, table.columns().size()).boxed().toList()
            : placesOf(insert.columns(), inConflict.columns());
    List<List<Value>> rows = new ArrayList<>();
    for (List<Node> values : insert.rows()) {
      Position position = values.get(0).position();
      if (values.size() != given.size()) {
        throw position.error("There are %d values for %d columns.", values.size(), given.size());
      }
      List<Typed> row = new ArrayList<>();
      for (SqlColumn column : table.columns()) {
        int at = given.indexOf(row.size());
        row.add(
            at < 0
                ? defaultOf(column, insert.table().position())
                : valueFor(column, values.get(at), scope));
      }
      List<List<Typed>> key =
          Arrays.stream(table.key()).mapToObj(column -> List.of(row.get(column))).toList();
      accesses.accept(
          Access.of(table, key, /* isWholeKey= */ true, "key", position, /* writes= */ true));
      rows.add(row.stream().map(Typed::value).toList());
    }
    OnConflict conflict = insert.onConflict();
    checkTarget(conflict.key(), table, inConflict.columns());
    Node where = conflict.where();
    return new Instruction.InsertRows(
        table,
        rows,
        conflict.action(),
        editOf(conflict.assignments(), table, inConflict),
        where == null ? Value.constant(true) : expressions.condition(where, inConflict));
  }

  private Instruction.Edit editOf(
      List<Statement.Assignment> assignments, StateTable table, Scope scope) {
    List<Integer> places =
        placesOf(assignments.stream().map(Statement.Assignment::column).toList(), scope.columns());
    List<Value> values = new ArrayList<>();
    for (Statement.Assignment assignment : assignments) {
      int place = places.get(values.size());
      if (table.isKeyColumn(place)) {
        throw assignment
            .column()
            .position()
            .error("A row's key cannot change. Delete the row, and insert another.");
      }
      values.add(valueFor(table.columns().get(place), assignment.value(), scope).value());
    }
    return new Instruction.Edit(places.stream().mapToInt(place -> place).toArray(), values);
  }

  private Typed valueFor(SqlColumn column, Node value, Scope scope) {
    return value.is("DEFAULT")
        ? defaultOf(column, value.position())
        : expressions.forColumn(column, value, scope);
  }

  private static Typed defaultOf(SqlColumn column, Position position) {
    if (!column.isOptional()) {
      throw position.error(
          "The column '%s' needs a value, since it has no default and takes no NULL.",
          column.name());
    }
    return new Typed(Value.constant(column.defaultValue()), column.type(), Typed.Reach.EVENT);
  }

  private static List<Integer> placesOf(List<Token> names, Scope.Columns columns) {
    List<Integer> places = new ArrayList<>();
    for (Token name : names) {
      if (places.contains(columns.indexOf(name))) {
        throw name.position().error("The column '%s' is named twice.", name.text());
      }
      places.add(columns.indexOf(name));
    }
    return places;
  }

  private static void checkTarget(List<Token> target, StateTable table, Scope.Columns columns) {
    List<Integer> places = placesOf(target, columns);
    if (!target.isEmpty()
        && (places.size() != table.key().length || !places.stream().allMatch(table::isKeyColumn))) {
      throw target.get(0).position().error("A conflict can be only on the whole primary key.");
    }
  }
}

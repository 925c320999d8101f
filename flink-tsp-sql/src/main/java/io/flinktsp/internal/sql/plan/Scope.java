package io.flinktsp.internal.sql.plan;

import static java.util.Objects.requireNonNull;

import io.flinktsp.internal.sql.row.SqlColumn;
import io.flinktsp.internal.sql.run.Value;
import io.flinktsp.internal.sql.syntax.Node;
import io.flinktsp.internal.sql.syntax.Token;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/**
 * The names that an expression can see. Immutable.
 *
 * @param variables the parameters and the variables, without their colons
 * @param table the one whose columns it sees, if any
 * @param seesExcluded whether it also sees the row that a conflict has kept out
 * @param isInBody whether there is a transaction, with its time
 * @param aggregates compiles the call of an aggregate. Null where there can be none.
 */
record Scope(
    Map<String, Typed> variables,
    @Nullable Columns table,
    boolean seesExcluded,
    boolean isInBody,
    @Nullable Function<Node.Call, Typed> aggregates) {
  /** That of a default. */
  static final Scope EMPTY = new Scope(Map.of(), null, false, false, null);

  /** The columns of a table. */
  record Columns(String name, List<SqlColumn> all) {
    /** Returns the place of a column, or -1. */
    int find(String column) {
      return all.stream().map(SqlColumn::name).toList().indexOf(column);
    }

    int indexOf(Token column) {
      int found = find(column.text());
      if (found < 0) {
        throw column
            .position()
            .error(
                "Table '%s' has no column '%s'. It has %s.",
                name, column.text(), all.stream().map(SqlColumn::name).toList());
      }
      return found;
    }

    /** Returns the column that all of an expression names, or -1. */
    int namedBy(Node node) {
      return node instanceof Node.Name path && path.path().size() == 1 + qualifiersOf(path)
          ? find(path.last().text())
          : -1;
    }

    /** Returns 1 if a path begins with the table's name, and else 0. */
    int qualifiersOf(Node.Name path) {
      List<Token> names = path.path();
      return names.size() > 1 && names.get(0).text().equals(name) && find(names.get(1).text()) >= 0
          ? 1
          : 0;
    }
  }

  static Scope ofParameters(List<SqlColumn> parameters) {
    Map<String, Typed> variables = new LinkedHashMap<>();
    for (SqlColumn parameter : parameters) {
      variables.put(
          parameter.name(),
          new Typed(Value.parameter(variables.size()), parameter.type(), Typed.Reach.EVENT));
    }
    return new Scope(variables, null, false, false, null);
  }

  Scope inBody() {
    return new Scope(variables, table, seesExcluded, true, aggregates);
  }

  Scope with(String name, Typed variable) {
    Map<String, Typed> more = new LinkedHashMap<>(variables);
    more.put(name, variable);
    return new Scope(more, table, seesExcluded, isInBody, aggregates);
  }

  Scope over(String name, List<SqlColumn> columns) {
    return new Scope(variables, new Columns(name, columns), seesExcluded, isInBody, aggregates);
  }

  Scope withExcluded() {
    return new Scope(variables, table, true, isInBody, aggregates);
  }

  Scope aggregatingBy(Function<Node.Call, Typed> compiler) {
    return new Scope(variables, table, seesExcluded, isInBody, compiler);
  }

  Columns columns() {
    return requireNonNull(table);
  }

  Typed variable(Token name) {
    Typed found = variables.get(name.text());
    if (found == null) {
      throw name.position()
          .error(
              "There is no parameter or variable %s here. There are %s.",
              name, variables.keySet().stream().map(known -> ":" + known).toList());
    }
    return found;
  }
}

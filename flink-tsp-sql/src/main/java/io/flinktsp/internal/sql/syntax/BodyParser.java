package io.flinktsp.internal.sql.syntax;

import io.flinktsp.internal.sql.syntax.Statement.Assignment;
import io.flinktsp.internal.sql.syntax.Statement.OnConflict;
import io.flinktsp.internal.sql.syntax.Statement.Query;
import java.util.ArrayList;
import java.util.List;
import java.util.Set;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/** Reads the statements of a transaction's body. */
public final class BodyParser {
  private static final Set<String> BRANCH_ENDS = Set.of("ELSEIF", "ELSE", "END");

  private final Tokens tokens;
  private final ExpressionParser expressions;

  private BodyParser(Tokens tokens) {
    this.tokens = tokens;
    expressions = new ExpressionParser(tokens);
  }

  /**
   * Takes what the text is, as a message names it, and throws with the place of the first mistake.
   */
  public static List<Statement> parse(String subject, String text) {
    BodyParser parser = new BodyParser(new Tokens(subject, text));
    List<Statement> statements = parser.statements();
    if (statements.isEmpty() || !parser.tokens.isAtEnd()) {
      throw parser.tokens.expected("a statement");
    }
    return statements;
  }

  private List<Statement> statements() {
    List<Statement> statements = new ArrayList<>();
    while (!isAtEndOfBlock()) {
      if (!tokens.accept(";")) {
        statements.add(statement());
        if (!isAtEndOfBlock()) {
          tokens.expect(";");
        }
      }
    }
    return statements;
  }

  private boolean isAtEndOfBlock() {
    return tokens.isAtEnd() || tokens.peek().isAmong(BRANCH_ENDS);
  }

  private Statement statement() {
    Token first = tokens.take();
    return switch (first.kind() == Token.Kind.WORD ? first.upperCase() : "") {
      case "SELECT" -> select();
      case "SET" -> set();
      case "INSERT" -> insert(/* replaces= */ false);
      case "UPSERT" -> insert(/* replaces= */ true);
      case "UPDATE" -> update();
      case "DELETE" -> delete();
      case "IF" -> ifToEnd();
      case "ASSERT" -> assertion();
      case "RETURN" ->
          new Statement.Return(
              first.position(),
              isAtEndOfBlock() || tokens.peek().is(";") ? List.of() : tokens.list(this::result));
      default ->
          throw first
              .position()
              .error(
                  "Expected SELECT, SET, INSERT, UPSERT, UPDATE, DELETE, IF, ASSERT or RETURN, but found %s.",
                  first);
    };
  }

  private Statement select() {
    List<Node> values = tokens.list(expressions::expression);
    Position into = tokens.peek().position();
    tokens.expect("INTO");
    List<Token> variables = tokens.list(this::variable);
    if (variables.size() != values.size()) {
      throw into.error("There are %d values for %d variables.", values.size(), variables.size());
    }
    if (!tokens.accept("FROM")) {
      return new Statement.Select(values, variables, null);
    }
    if (tokens.accept("(")) {
      tokens.expect("SELECT", "*", "FROM");
      Query rows = source();
      tokens.expect(")");
      return new Statement.Select(values, variables, rows);
    }
    Query rows = source();
    Node limit = rows.limit();
    if (limit != null && values.stream().anyMatch(value -> value.has(Node::isAggregate))) {
      throw limit
          .position()
          .error(
              "A LIMIT applies after the aggregates. To limit their rows, select FROM (SELECT * FROM ... LIMIT n).");
    }
    return new Statement.Select(values, variables, rows);
  }

  private Query source() {
    Token table = table();
    Node asOf = null;
    if (tokens.accept("FOR")) {
      tokens.expect("SYSTEM_TIME", "AS", "OF");
      asOf = expressions.expression();
    }
    return query(table, asOf);
  }

  private Statement set() {
    Token variable = variable();
    tokens.expect("=");
    return new Statement.Select(List.of(expressions.expression()), List.of(variable), null);
  }

  private Statement insert(boolean replaces) {
    tokens.expect("INTO");
    Token table = table();
    List<Token> columns = tokens.peek().is("(") ? inBrackets(this::column) : List.of();
    tokens.expect("VALUES");
    List<List<Node>> rows = tokens.list(() -> inBrackets(expressions::expression));
    return new Statement.Insert(
        table, columns, rows, replaces ? OnConflict.of(OnConflict.Action.REPLACE) : onConflict());
  }

  private OnConflict onConflict() {
    if (!tokens.accept("ON")) {
      return OnConflict.of(OnConflict.Action.REJECT);
    }
    tokens.expect("CONFLICT");
    List<Token> key = tokens.peek().is("(") ? inBrackets(this::column) : List.of();
    tokens.expect("DO");
    if (tokens.accept("NOTHING")) {
      return new OnConflict(OnConflict.Action.NOTHING, key, List.of(), null);
    }
    tokens.expect("UPDATE");
    return new OnConflict(OnConflict.Action.UPDATE, key, assignments(), clause("WHERE"));
  }

  private Statement update() {
    Token table = table();
    List<Assignment> assignments = assignments();
    return new Statement.Update(query(table, null), assignments);
  }

  private List<Assignment> assignments() {
    tokens.expect("SET");
    return tokens.list(
        () -> {
          Token column = column();
          tokens.expect("=");
          return new Assignment(column, expressions.expression());
        });
  }

  private Statement delete() {
    tokens.expect("FROM");
    return new Statement.Delete(query(table(), null));
  }

  private Query query(Token table, @Nullable Node asOf) {
    Node where = clause("WHERE");
    List<Statement.Order> order = List.of();
    if (tokens.accept("ORDER")) {
      tokens.expect("BY");
      order = tokens.list(this::order);
    }
    return new Query(table, asOf, where, order, clause("LIMIT"));
  }

  /** As in Flink, NULL is the lowest value unless the item says otherwise. */
  private Statement.Order order() {
    Node value = expressions.expression();
    boolean descending = !tokens.accept("ASC") && tokens.accept("DESC");
    boolean nullsFirst = !descending;
    if (tokens.accept("NULLS")) {
      nullsFirst = tokens.accept("FIRST");
      if (!nullsFirst) {
        tokens.expect("LAST");
      }
    }
    return new Statement.Order(value, descending, nullsFirst);
  }

  private Statement ifToEnd() {
    Statement branches = tokens.nested(this::branches);
    tokens.expect("END", "IF");
    return branches;
  }

  private Statement branches() {
    Node condition = expressions.expression();
    tokens.expect("THEN");
    List<Statement> then = statements();
    if (tokens.accept("ELSEIF")) {
      return new Statement.If(condition, then, List.of(tokens.nested(this::branches)));
    }
    return new Statement.If(condition, then, tokens.accept("ELSE") ? statements() : List.of());
  }

  private Statement assertion() {
    Node condition = expressions.expression();
    tokens.expect("AS");
    return new Statement.Assert(
        condition,
        tokens.peek().isPlainString()
            ? tokens.take().stringValue()
            : tokens.name("the reason, as a name or a text").text());
  }

  /** A variable or a parameter gives the column its own name. */
  private Assignment result() {
    Node value = expressions.expression();
    if (!tokens.peek().is("AS")
        && value instanceof Node.Leaf leaf
        && leaf.token().kind() == Token.Kind.PARAMETER) {
      return new Assignment(leaf.token(), value);
    }
    tokens.expect("AS");
    return new Assignment(tokens.name("the name of the result column"), value);
  }

  private @Nullable Node clause(String keyword) {
    return tokens.accept(keyword) ? expressions.expression() : null;
  }

  private <T> List<T> inBrackets(Supplier<T> item) {
    tokens.expect("(");
    List<T> items = tokens.list(item);
    tokens.expect(")");
    return items;
  }

  private Token table() {
    Token table = tokens.name("a table");
    if (tokens.peek().is(".")) {
      throw table.position().error("Name a table of this catalog, without catalog and database.");
    }
    return table;
  }

  private Token column() {
    return tokens.name("a column");
  }

  private Token variable() {
    if (tokens.peek().kind() != Token.Kind.PARAMETER) {
      throw tokens.expected("a variable, such as :total");
    }
    return tokens.take();
  }
}

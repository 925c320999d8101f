package io.flinktsp.internal.sql.syntax;

import java.util.ArrayList;
import java.util.List;
import java.util.Set;
import java.util.function.Function;

/** Reads expressions into {@link Node}s. Whether they are valid is for Flink to say. */
public final class ExpressionParser {
  /** Flink's planner goes one level deeper for each AND and OR. */
  static final int MAX_TOKENS = 400;

  private static final Set<String> ENDS = Set.of(",", ";", ")", "]");

  /** These end an expression that is in no brackets. */
  private static final Set<String> CLAUSES =
      Set.of(
          "INTO", "FROM", "WHERE", "ORDER", "LIMIT", "OFFSET", "AS", "ASC", "DESC", "NULLS", "THEN",
          "ELSE", "ELSEIF", "END", "GROUP", "HAVING", "UNION", "JOIN", "SELECT", "SET", "INSERT",
          "UPSERT", "UPDATE", "DELETE", "ASSERT", "RETURN");

  private static final Set<String> CASE_WORDS = Set.of("WHEN", "THEN", "ELSE", "END");

  /** These stand between operands, so a sign or a bracket after one begins the next. */
  private static final Set<String> CONNECTIVES =
      Set.of(
          "AND",
          "OR",
          "NOT",
          "IS",
          "IN",
          "LIKE",
          "BETWEEN",
          "SYMMETRIC",
          "ASYMMETRIC",
          "ESCAPE",
          "SIMILAR",
          "TO",
          "AS",
          "FROM",
          "FOR",
          "PLACING",
          "DISTINCT",
          "OVERLAPS",
          "=",
          "<>",
          "!=",
          "<",
          "<=",
          ">",
          ">=",
          "=>",
          ":");

  private static final Set<String> SIGNS = Set.of("+", "-");
  private static final Set<String> FACTORS = Set.of("*", "/", "%", "||");
  private static final Set<String> CASTS = Set.of("CAST", "TRY_CAST");
  private static final Set<String> TYPED_LITERALS = Set.of("DATE", "TIME", "TIMESTAMP");

  private final Tokens tokens;

  ExpressionParser(Tokens tokens) {
    this.tokens = tokens;
  }

  /** Reads an option that is one expression. */
  public static Node parse(String subject, String text) {
    return parseAll(subject, text, tokens -> new ExpressionParser(tokens).expression());
  }

  /** Reads an option that is a list of expressions. */
  public static List<Node> parseList(String subject, String text) {
    return parseAll(subject, text, tokens -> tokens.list(new ExpressionParser(tokens)::expression));
  }

  /** Reads an option that is a list of columns. */
  public static List<Token> parseColumns(String subject, String text) {
    return parseAll(subject, text, tokens -> tokens.list(() -> tokens.name("a column")));
  }

  Node expression() {
    Position start = tokens.peek().position();
    int before = tokens.taken();
    Node expression = sequence(CLAUSES);
    if (tokens.taken() - before > MAX_TOKENS) {
      throw start.error("The expression has more than %d words and symbols.", MAX_TOKENS);
    }
    return expression;
  }

  private static <T> T parseAll(String subject, String text, Function<Tokens, T> parser) {
    Tokens tokens = new Tokens(subject, text);
    T parsed = parser.apply(tokens);
    if (!tokens.isAtEnd()) {
      throw tokens.expected("the end");
    }
    return parsed;
  }

  private Node sequence(Set<String> stops) {
    List<Node> parts = new ArrayList<>();
    while (!endsAt(stops)) {
      parts.add(tokens.peek().isAmong(CONNECTIVES) ? new Node.Leaf(tokens.take()) : sum(product()));
    }
    if (parts.isEmpty()) {
      throw tokens.expected("an expression");
    }
    return Node.Sequence.of(parts);
  }

  private boolean endsAt(Set<String> stops) {
    return tokens.isAtEnd()
        || tokens.peek().isAmong(ENDS)
        || (tokens.peek().isAmong(stops) && !tokens.peek(-1).is("DISTINCT"));
  }

  private Node sum(Node left) {
    return tokens.peek().isAmong(SIGNS)
        ? tokens.nested(() -> sum(new Node.Binary(left, tokens.take(), product())))
        : left;
  }

  private Node product() {
    return product(signed());
  }

  private Node product(Node left) {
    return tokens.peek().isAmong(FACTORS)
        ? tokens.nested(() -> product(new Node.Binary(left, tokens.take(), signed())))
        : left;
  }

  private Node signed() {
    return tokens.peek().isAmong(SIGNS)
        ? tokens.nested(() -> new Node.Signed(tokens.take(), signed()))
        : withSuffixes(operand());
  }

  /** Takes the fields and elements that are picked from an operand. */
  private Node withSuffixes(Node operand) {
    List<Node> parts = new ArrayList<>(List.of(operand));
    while (tokens.peek().is("[") || tokens.peek().is(".")) {
      if (tokens.peek().is("[")) {
        parts.add(group("]"));
      } else {
        parts.add(new Node.Leaf(tokens.take()));
        Token field = tokens.name("a field");
        parts.add(new Node.Leaf(new Token(Token.Kind.QUOTED_NAME, field.text(), field.position())));
      }
    }
    return Node.Sequence.of(parts);
  }

  private Node operand() {
    Token first = tokens.peek();
    if (first.is("SELECT")) {
      throw first
          .position()
          .error("An expression cannot hold a query. Use SELECT ... INTO before it.");
    } else if (first.is("(")) {
      return group(")");
    } else if (first.is("CASE")) {
      return tokens.nested(this::caseToEnd);
    } else if (first.isAmong(CASTS) && tokens.peek(1).is("(")) {
      return tokens.nested(this::cast);
    } else if (first.is("INTERVAL") && !tokens.peek(1).is("(")) {
      return interval();
    } else if (first.isAmong(TYPED_LITERALS) && tokens.peek(1).kind() == Token.Kind.STRING) {
      return new Node.Sequence(List.of(new Node.Leaf(tokens.take()), new Node.Leaf(tokens.take())));
    } else if (tokens.isAtEnd()
        || first.isAmong(CONNECTIVES)
        || (first.kind() == Token.Kind.SYMBOL && !(first.is("*") && tokens.peek(1).is(")")))) {
      throw tokens.expected("a value");
    }
    return first.isName() ? nameOrCall() : new Node.Leaf(tokens.take());
  }

  private Node nameOrCall() {
    List<Token> path = new ArrayList<>();
    do {
      path.add(tokens.name("a name"));
    } while (tokens.accept("."));
    Node.Name name = new Node.Name(path);
    return tokens.peek().is("(") ? new Node.Call(name, group(")").children()) : name;
  }

  private Node.Group group(String close) {
    Token open = tokens.take();
    List<Node> members =
        tokens.peek().is(close)
            ? List.of()
            : tokens.nested(() -> tokens.list(() -> sequence(Set.of())));
    tokens.expect(close);
    return new Node.Group(open, members);
  }

  private Node caseToEnd() {
    List<Node> parts = new ArrayList<>(List.of(new Node.Leaf(tokens.take())));
    while (!tokens.peek().is("END")) {
      if (tokens.peek().isAmong(CASE_WORDS) || tokens.peek().is(",")) {
        parts.add(new Node.Leaf(tokens.take()));
      } else if (endsAt(Set.of())) {
        throw tokens.expected("the END of the CASE");
      } else {
        parts.add(sequence(CASE_WORDS));
      }
    }
    parts.add(new Node.Leaf(tokens.take()));
    return new Node.Case(parts);
  }

  private Node cast() {
    Token function = tokens.take();
    tokens.expect("(");
    Node value = sequence(Set.of("AS"));
    tokens.expect("AS");
    List<Token> type = new ArrayList<>();
    for (int open = 0; open > 0 || !tokens.peek().is(")"); ) {
      if (tokens.isAtEnd() || open > Tokens.MAX_NESTING || type.size() > MAX_TOKENS) {
        throw tokens.expected("')'");
      }
      open += tokens.peek().is("(") ? 1 : tokens.peek().is(")") ? -1 : 0;
      type.add(tokens.take());
    }
    tokens.take();
    return new Node.Cast(function, value, type);
  }

  /** Reads all of a literal such as {@code INTERVAL -'1 12' DAY(3) TO HOUR}. */
  private Node interval() {
    List<Node> parts = new ArrayList<>(List.of(new Node.Leaf(tokens.take())));
    if (tokens.peek().isAmong(SIGNS)) {
      parts.add(new Node.Leaf(tokens.take()));
    }
    if (tokens.peek().kind() != Token.Kind.STRING) {
      throw tokens.expected("the length of the interval in quotes");
    }
    parts.add(new Node.Leaf(tokens.take()));
    while (true) {
      parts.add(new Node.Leaf(tokens.name("a unit of time")));
      if (tokens.peek().is("(")) {
        parts.add(group(")"));
      }
      if (!tokens.peek().is("TO")) {
        return new Node.Sequence(parts);
      }
      parts.add(new Node.Leaf(tokens.take()));
    }
  }
}

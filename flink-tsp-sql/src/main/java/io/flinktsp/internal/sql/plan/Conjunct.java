package io.flinktsp.internal.sql.plan;

import io.flinktsp.internal.sql.row.Numbers;
import io.flinktsp.internal.sql.syntax.Node;
import io.flinktsp.internal.sql.syntax.Position;
import io.flinktsp.internal.sql.syntax.Token;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;
import org.apache.flink.table.types.logical.LogicalType;
import org.jspecify.annotations.Nullable;

/**
 * One of the conditions that a {@code WHERE} joins by {@code AND}.
 *
 * @param comparisons what it says of a column, if it compares one with values that depend on no row
 */
record Conjunct(Node condition, List<Comparison> comparisons) {
  private static final Map<String, String> MIRRORED =
      Map.of("=", "=", "<", ">", "<=", ">=", ">", "<", ">=", "<=");

  /**
   * A column, an operator and a value.
   *
   * @param values several for an {@code IN}, whose operator is "="
   */
  record Comparison(int column, String operator, List<Typed> values) {
    boolean isEquality() {
      return operator.equals("=");
    }
  }

  static List<Conjunct> allOf(@Nullable Node where, Scope scope, ExpressionCompiler expressions) {
    return where == null
        ? List.of()
        : split(where).stream()
            .map(
                condition ->
                    new Conjunct(condition, new Reader(scope, expressions).read(condition)))
            .toList();
  }

  /** Returns one condition for several, or null for none. */
  static @Nullable Node join(List<Conjunct> conjuncts) {
    List<Node> parts = new ArrayList<>();
    for (Conjunct conjunct : conjuncts) {
      Position position = conjunct.condition.position();
      if (!parts.isEmpty()) {
        parts.add(new Node.Leaf(new Token(Token.Kind.WORD, "AND", position)));
      }
      parts.add(
          new Node.Group(new Token(Token.Kind.SYMBOL, "(", position), List.of(conjunct.condition)));
    }
    return parts.isEmpty() ? null : Node.Sequence.of(parts);
  }

  private static List<Node> split(Node condition) {
    if (condition instanceof Node.Group group && group.children().size() == 1) {
      return split(group.children().get(0));
    }
    if (!(condition instanceof Node.Sequence sequence)
        || sequence.children().stream().anyMatch(part -> part.is("OR"))) {
      return List.of(condition);
    }
    List<List<Node>> pieces = new ArrayList<>(List.of(new ArrayList<>()));
    int betweens = 0;
    for (Node part : sequence.children()) {
      if (part.is("AND") && betweens == 0) {
        pieces.add(new ArrayList<>());
      } else {
        betweens += part.is("BETWEEN") ? 1 : part.is("AND") ? -1 : 0;
        pieces.get(pieces.size() - 1).add(part);
      }
    }
    return pieces.size() == 1 || pieces.stream().anyMatch(List::isEmpty)
        ? List.of(condition)
        : pieces.stream().flatMap(piece -> split(Node.Sequence.of(piece)).stream()).toList();
  }

  private record Reader(Scope scope, ExpressionCompiler expressions) {
    List<Comparison> read(Node condition) {
      List<Node> parts =
          condition instanceof Node.Sequence sequence ? sequence.children() : List.of();
      if (parts.size() == 5 && parts.get(1).is("BETWEEN") && parts.get(3).is("AND")) {
        return Stream.of(
                compare(parts.get(0), ">=", parts.subList(2, 3)),
                compare(parts.get(0), "<=", parts.subList(4, 5)))
            .flatMap(List::stream)
            .toList();
      }
      if (parts.size() != 3 || !(parts.get(1) instanceof Node.Leaf operator)) {
        return List.of();
      }
      if (operator.is("IN")
          && parts.get(2) instanceof Node.Group list
          && !list.children().isEmpty()) {
        return compare(parts.get(0), "=", list.children());
      }
      String mirrored =
          operator.token().isAmong(MIRRORED.keySet())
              ? MIRRORED.get(operator.token().text())
              : null;
      if (mirrored == null) {
        return List.of();
      }
      return scope.columns().namedBy(parts.get(0)) >= 0
          ? compare(parts.get(0), operator.token().text(), parts.subList(2, 3))
          : compare(parts.get(2), mirrored, parts.subList(0, 1));
    }

    /** Only values that a key can be made of count, and Flink compares all others. */
    private List<Comparison> compare(Node named, String operator, List<Node> operands) {
      int column = scope.columns().namedBy(named);
      if (column < 0) {
        return List.of();
      }
      LogicalType type = scope.columns().all().get(column).type();
      List<Typed> values =
          operands.stream().map(operand -> expressions.compile(operand, scope)).toList();
      boolean fit =
          values.stream()
              .allMatch(
                  value ->
                      value.reach() != Typed.Reach.ROW
                          && (ExpressionCompiler.isHeldAlike(type, value.type())
                              || (Numbers.isExact(type) && Numbers.isExact(value.type()))));
      return fit ? List.of(new Comparison(column, operator, values)) : List.of();
    }
  }
}

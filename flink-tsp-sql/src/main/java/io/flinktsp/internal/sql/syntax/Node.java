package io.flinktsp.internal.sql.syntax;

import java.util.List;
import java.util.Set;
import java.util.function.Predicate;

/**
 * A part of an expression. The tree shows only names, calls and arithmetic. All else is a {@link
 * Sequence} of tokens and operands, which Flink's own parser gets as it was written.
 */
public sealed interface Node {
  /** Returns where the part begins. */
  Position position();

  default List<? extends Node> children() {
    return List.of();
  }

  /** Tells whether this is the given keyword or symbol. */
  default boolean is(String keywordOrSymbol) {
    return false;
  }

  /** Tells whether this is a call of one of the aggregate functions that a body may use. */
  default boolean isAggregate() {
    return false;
  }

  /** Tells whether the test holds for this part or any within it. */
  default boolean has(Predicate<Node> test) {
    return test.test(this) || children().stream().anyMatch(child -> child.has(test));
  }

  /** A literal, a parameter, a keyword or an operator. */
  record Leaf(Token token) implements Node {
    @Override
    public Position position() {
      return token.position();
    }

    @Override
    public boolean is(String keywordOrSymbol) {
      return token.is(keywordOrSymbol);
    }
  }

  /** Names with dots between them. One that is no column may be a word that Flink knows. */
  record Name(List<Token> path) implements Node {
    public Token last() {
      return path.get(path.size() - 1);
    }

    @Override
    public Position position() {
      return path.get(0).position();
    }

    @Override
    public boolean is(String keyword) {
      return path.size() == 1 && last().is(keyword);
    }
  }

  /** Two or more parts in a row. */
  record Sequence(List<Node> children) implements Node {
    public static Node of(List<Node> parts) {
      return parts.size() == 1 ? parts.get(0) : new Sequence(List.copyOf(parts));
    }

    @Override
    public Position position() {
      return children.get(0).position();
    }
  }

  /** Expressions in round or square brackets, with commas between them. */
  record Group(Token open, List<Node> children) implements Node {
    @Override
    public Position position() {
      return open.position();
    }
  }

  /** A function with its arguments. */
  record Call(Name name, List<Node> children) implements Node {
    private static final Set<String> AGGREGATES =
        Set.of("COUNT", "SUM", "AVG", "MIN", "MAX", "ARRAY_AGG");

    @Override
    public boolean isAggregate() {
      return name.path().size() == 1 && AGGREGATES.contains(name.last().upperCase());
    }

    @Override
    public Position position() {
      return name.position();
    }
  }

  /** {@code CAST} or {@code TRY_CAST}, with the tokens of its type. */
  record Cast(Token function, Node value, List<Token> type) implements Node {
    @Override
    public Position position() {
      return function.position();
    }

    @Override
    public List<Node> children() {
      return List.of(value);
    }
  }

  /** An operator that binds at least as tightly as a plus. */
  record Binary(Node left, Token operator, Node right) implements Node {
    @Override
    public Position position() {
      return left.position();
    }

    @Override
    public List<Node> children() {
      return List.of(left, right);
    }
  }

  /** A plus or a minus before an operand. */
  record Signed(Token sign, Node value) implements Node {
    @Override
    public Position position() {
      return sign.position();
    }

    @Override
    public List<Node> children() {
      return List.of(value);
    }
  }

  /** A CASE with all its words. An AND in it splits no condition. */
  record Case(List<Node> children) implements Node {
    @Override
    public Position position() {
      return children.get(0).position();
    }
  }
}

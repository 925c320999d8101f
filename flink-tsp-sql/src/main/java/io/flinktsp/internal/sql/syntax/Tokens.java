package io.flinktsp.internal.sql.syntax;

import java.util.ArrayList;
import java.util.List;
import java.util.function.Supplier;
import org.apache.flink.table.api.ValidationException;

/** The tokens of one text, with the place of a parser in them. It also keeps the text's limits. */
final class Tokens {
  static final int MAX_LENGTH = 64 * 1024;

  /** Each level costs stack, here and in Flink's planner. */
  static final int MAX_NESTING = 50;

  private final List<Token> tokens;
  private int next;
  private int nesting;

  Tokens(String subject, String text) {
    if (text.length() > MAX_LENGTH) {
      throw new Position(subject, text, MAX_LENGTH)
          .error("The text has %d characters, but the limit is %d.", text.length(), MAX_LENGTH);
    }
    tokens = Lexer.tokensOf(subject, text);
  }

  Token peek() {
    return peek(0);
  }

  Token peek(int ahead) {
    return tokens.get(Math.max(0, Math.min(next + ahead, tokens.size() - 1)));
  }

  boolean isAtEnd() {
    return peek().kind() == Token.Kind.END;
  }

  /** Returns how many have been taken. */
  int taken() {
    return next;
  }

  Token take() {
    Token token = peek();
    next += isAtEnd() ? 0 : 1;
    return token;
  }

  /** Takes the next token if it is this keyword or symbol, and says so. */
  boolean accept(String keywordOrSymbol) {
    boolean found = peek().is(keywordOrSymbol);
    next += found ? 1 : 0;
    return found;
  }

  void expect(String... keywordsOrSymbols) {
    for (String expected : keywordsOrSymbols) {
      if (!accept(expected)) {
        throw expected(Character.isLetter(expected.charAt(0)) ? expected : "'" + expected + "'");
      }
    }
  }

  Token name(String what) {
    if (!peek().isName()) {
      throw expected(what);
    }
    return take();
  }

  /** Reads one or more items with commas between them. */
  <T> List<T> list(Supplier<T> item) {
    List<T> items = new ArrayList<>();
    do {
      items.add(item.get());
    } while (accept(","));
    return items;
  }

  /** Reads something that lies one level deeper. */
  <T> T nested(Supplier<T> inner) {
    if (++nesting > MAX_NESTING) {
      throw peek().position().error("This is nested more than %d deep.", MAX_NESTING);
    }
    T read = inner.get();
    nesting--;
    return read;
  }

  ValidationException expected(String what) {
    return peek().position().error("Expected %s, but found %s.", what, peek());
  }
}

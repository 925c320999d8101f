package io.flinktsp.internal.sql.syntax;

import java.util.ArrayList;
import java.util.List;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/** Cuts SQL into tokens as Flink does, and drops its comments. */
final class Lexer {
  private static final Pattern BLANK = Pattern.compile("[\\s\\h\\uFEFF]++|--[^\\r\\n]*+");
  private static final Pattern STRING_START = Pattern.compile("(?i)(?:X|U&)?'");
  private static final Pattern WORD = Pattern.compile("[\\p{L}_$][\\p{L}\\p{M}\\p{N}_$]*+");
  private static final Pattern NUMBER =
      Pattern.compile("(?:\\d++(?:\\.\\d*+)?|\\.\\d++)(?:[eE][+-]?\\d++)?");
  private static final Pattern SYMBOL =
      Pattern.compile("<>|!=|<=|>=|=>|\\|\\||[-+*/%=<>(),;.:\\[\\]]");

  private final String subject;
  private final String text;
  private int offset;

  private Lexer(String subject, String text) {
    this.subject = subject;
    this.text = text;
  }

  /** Returns the tokens, of which the last is the end. */
  static List<Token> tokensOf(String subject, String text) {
    Lexer lexer = new Lexer(subject, text);
    List<Token> tokens = new ArrayList<>();
    do {
      lexer.skipBlanks();
      tokens.add(lexer.next());
    } while (tokens.get(tokens.size() - 1).kind() != Token.Kind.END);
    return tokens;
  }

  private void skipBlanks() {
    while (take(BLANK) || text.startsWith("/*", offset)) {
      if (text.startsWith("/*", offset)) {
        int end = text.indexOf("*/", offset + 2);
        if (end < 0) {
          throw here().error("The comment has no end.");
        }
        offset = end + 2;
      }
    }
  }

  private Token next() {
    Position start = here();
    if (offset == text.length()) {
      return new Token(Token.Kind.END, "", start);
    }
    if (take(STRING_START)) {
      skipQuoted('\'', start);
      return takenFrom(start, Token.Kind.STRING);
    }
    if (take(WORD)) {
      return takenFrom(start, Token.Kind.WORD);
    }
    if (take(NUMBER)) {
      return takenFrom(start, Token.Kind.NUMBER);
    }
    if (text.charAt(offset) == '`') {
      return new Token(Token.Kind.QUOTED_NAME, quotedName(), start);
    }
    if (!take(SYMBOL)) {
      throw text.charAt(offset) == '"'
          ? start.error("Put a text in single quotes, and a name in backticks.")
          : start.error("The character '%c' has no meaning here.", text.codePointAt(offset));
    }
    if (text.charAt(start.offset()) == ':') {
      if (take(WORD)) {
        return new Token(Token.Kind.PARAMETER, text.substring(start.offset() + 1, offset), start);
      } else if (text.startsWith("`", offset)) {
        return new Token(Token.Kind.PARAMETER, quotedName(), start);
      }
    }
    return takenFrom(start, Token.Kind.SYMBOL);
  }

  private String quotedName() {
    Position start = here();
    offset++;
    skipQuoted('`', start);
    return text.substring(start.offset() + 1, offset - 1).replace("``", "`");
  }

  /** Goes past the closing quote. One that is doubled stands for itself. */
  private void skipQuoted(char quote, Position start) {
    while (true) {
      offset = text.indexOf(quote, offset) + 1;
      if (offset == 0) {
        throw start.error("The quote %c is never closed.", quote);
      }
      if (offset == text.length() || text.charAt(offset) != quote) {
        return;
      }
      offset++;
    }
  }

  private boolean take(Pattern pattern) {
    Matcher matcher = pattern.matcher(text).region(offset, text.length());
    boolean found = matcher.lookingAt();
    offset = found ? matcher.end() : offset;
    return found;
  }

  private Token takenFrom(Position start, Token.Kind kind) {
    return new Token(kind, text.substring(start.offset(), offset), start);
  }

  private Position here() {
    return new Position(subject, text, offset);
  }
}

package io.flinktsp.internal.sql.syntax;

import java.util.Locale;
import java.util.Set;

/**
 * A word, a literal or a symbol.
 *
 * @param text a name without its backticks and colon, and anything else as it was written
 */
public record Token(Kind kind, String text, Position position) {
  /** The kinds of token. */
  public enum Kind {
    WORD,
    QUOTED_NAME,
    PARAMETER,
    STRING,
    NUMBER,
    SYMBOL,
    END
  }

  /** Returns a name in backticks. */
  public static String quote(String name) {
    return '`' + name.replace("`", "``") + '`';
  }

  /** Tells whether this is a keyword, in any case, or a symbol. */
  public boolean is(String keywordOrSymbol) {
    return (kind == Kind.WORD || kind == Kind.SYMBOL) && text.equalsIgnoreCase(keywordOrSymbol);
  }

  /** The same for several, which are in upper case. */
  public boolean isAmong(Set<String> keywordsOrSymbols) {
    return (kind == Kind.WORD || kind == Kind.SYMBOL) && keywordsOrSymbols.contains(upperCase());
  }

  public boolean isName() {
    return kind == Kind.WORD || kind == Kind.QUOTED_NAME;
  }

  /** Tells whether this is a string literal with no prefix, such as the X of bytes. */
  public boolean isPlainString() {
    return kind == Kind.STRING && text.startsWith("'");
  }

  /** Returns the content of a {@linkplain #isPlainString plain string}. */
  public String stringValue() {
    return text.substring(1, text.length() - 1).replace("''", "'");
  }

  public String upperCase() {
    return text.toUpperCase(Locale.ROOT);
  }

  /** Returns the token as SQL. */
  @Override
  public String toString() {
    return switch (kind) {
      case QUOTED_NAME -> quote(text);
      case PARAMETER -> ":" + text;
      case END -> "the end";
      default -> text;
    };
  }
}

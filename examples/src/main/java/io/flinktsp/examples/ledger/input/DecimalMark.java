package io.flinktsp.examples.ledger.input;

import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/** The two ways to write a decimal. Each may use the other's mark to group thousands. */
public enum DecimalMark {
  POINT('.', ','),
  COMMA(',', '.');

  private final char mark;
  private final Pattern plain;
  private final Pattern grouped;

  DecimalMark(char mark, char groupMark) {
    this.mark = mark;
    this.plain = Pattern.compile(expand("[+-]?(?:\\d++M?\\d*+|M\\d++)(?:[eE][+-]?\\d++)?", mark));
    String thousands = "[1-9]\\d{0,2}(?:[\\h'\u2019" + groupMark + "]\\d{3})++";
    String lakhs = "[1-9]\\d?(?:[" + groupMark + "]\\d\\d(?!\\d))++[" + groupMark + "]\\d{3}";
    this.grouped =
        Pattern.compile(expand("[+-]?(?:" + thousands + "|" + lakhs + ")(?:M\\d++)?", mark));
  }

  /** Returns the number as Java writes it, or null if the text is no number with this mark. */
  public @Nullable String toLiteral(String text) {
    if (plain.matcher(text).matches()) {
      return text.replace(mark, '.');
    }
    if (!grouped.matcher(text).matches()) {
      return null;
    }
    StringBuilder literal = new StringBuilder();
    text.chars()
        .filter(c -> c == mark || c == '-' || Character.isDigit(c))
        .forEach(c -> literal.append(c == mark ? '.' : (char) c));
    return literal.toString();
  }

  private static String expand(String regex, char mark) {
    return regex.replace("M", "[" + mark + "]");
  }
}

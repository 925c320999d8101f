package io.flinktsp.examples.sql;

import java.util.ArrayList;
import java.util.List;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/** Splits a script into its statements, as Flink's SQL client does. */
final class Script {
  /** A quoted text, a comment, or any one character. What is never closed runs to the end. */
  private static final Pattern PIECE =
      Pattern.compile(
          "'[^']*+'?|\"[^\"]*+\"?|`[^`]*+`?|(?<blank>--[^\\r\\n]*+|/\\*(?!\\+).*?\\*/|\\uFEFF)|.",
          Pattern.DOTALL);

  private static final Pattern BEGIN = Pattern.compile("(?i)\\s*BEGIN\\s+STATEMENT\\s+SET\\s*");
  private static final Pattern IN_SET =
      Pattern.compile("(?i)\\s*(EXECUTE|EXPLAIN\\b[\\w\\s,]*?)\\s+STATEMENT\\s+SET\\b");
  private static final Pattern END = Pattern.compile("(?i)\\s*END\\s*");

  /**
   * A statement.
   *
   * @param line where it begins, counted from 1
   * @param text without its comments and its last semicolon
   */
  record Statement(long line, String text) {}

  private Script() {}

  /** Returns the statements. A whole statement set is one. */
  static List<Statement> split(String script) {
    List<Statement> statements = new ArrayList<>();
    StringBuilder text = new StringBuilder();
    long line = 1;
    int lastPart = 0;
    for (Matcher piece = PIECE.matcher(script); piece.find(); ) {
      if (!piece.group().equals(";")) {
        text.append(
            piece.group("blank") == null
                ? piece.group()
                : piece.group().replaceAll("[^\\r\\n]", " "));
      } else if (BEGIN.matcher(text).matches()) {
        text.replace(0, text.length(), text.toString().replaceFirst("(?i)BEGIN", "EXECUTE"))
            .append(" BEGIN");
        lastPart = text.length();
      } else if (IN_SET.matcher(text).lookingAt()
          && !END.matcher(text.substring(lastPart)).matches()) {
        lastPart = text.append(';').length();
      } else {
        line = add(text.toString(), line, statements);
        text.setLength(0);
        lastPart = 0;
      }
    }
    var unused = add(text.toString(), line, statements);
    return statements;
  }

  /** Returns the line that the text ends in. */
  private static long add(String text, long line, List<Statement> statements) {
    if (!text.isBlank()) {
      statements.add(
          new Statement(line + lineEndsIn(text) - lineEndsIn(text.stripLeading()), text.strip()));
    }
    return line + lineEndsIn(text);
  }

  private static long lineEndsIn(String text) {
    return (text + " ").lines().count() - 1;
  }
}

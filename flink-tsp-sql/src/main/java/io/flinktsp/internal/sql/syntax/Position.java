package io.flinktsp.internal.sql.syntax;

import org.apache.flink.table.api.ValidationException;

/**
 * A place in some SQL that a user has given as an option.
 *
 * @param subject what the text is, as a message names it
 */
public record Position(String subject, String text, int offset) {
  private static final int MOST_SHOWN = 100;

  public int line() {
    return 1 + (int) text.chars().limit(offset).filter(c -> c == '\n').count();
  }

  public int column() {
    return offset - lineStart() + 1;
  }

  /** Returns an exception that shows the place, with a message made as by {@link String#format}. */
  @SuppressWarnings("AnnotateFormatMethod") // The annotation would be one more dependency.
  public ValidationException error(String format, Object... arguments) {
    int from = Math.max(lineStart(), offset - MOST_SHOWN);
    int lineEnd = text.indexOf('\n', offset);
    int to = Math.min(lineEnd < 0 ? text.length() : lineEnd, offset + MOST_SHOWN);
    return new ValidationException(
        "In %s, at %s: %s\n%s\n%s^"
            .formatted(
                subject,
                this,
                format.formatted(arguments),
                text.substring(from, to).replace('\t', ' ').stripTrailing(),
                " ".repeat(offset - from)));
  }

  @Override
  public String toString() {
    return "line " + line() + ", column " + column();
  }

  private int lineStart() {
    return text.lastIndexOf('\n', offset - 1) + 1;
  }
}

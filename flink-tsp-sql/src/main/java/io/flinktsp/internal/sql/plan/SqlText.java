package io.flinktsp.internal.sql.plan;

import io.flinktsp.internal.sql.syntax.Position;
import io.flinktsp.internal.sql.syntax.Token;
import java.util.ArrayList;
import java.util.List;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Collectors;

/**
 * SQL for Flink's planner, in pieces that know where in the user's text they came from. Immutable.
 */
final class SqlText {
  private final List<Piece> pieces;

  private record Piece(String text, Position origin) {}

  private SqlText(List<Piece> pieces) {
    this.pieces = pieces;
  }

  static SqlText of(String text, Position origin) {
    return new SqlText(List.of(new Piece(text, origin)));
  }

  static SqlText of(Token token) {
    return of(token.toString(), token.position());
  }

  /** Joins one or more texts, with the separator between them. */
  static SqlText join(List<SqlText> texts, String separator) {
    List<Piece> pieces = new ArrayList<>();
    for (SqlText text : texts) {
      if (!pieces.isEmpty() && !separator.isEmpty()) {
        pieces.add(new Piece(separator, text.start()));
      }
      pieces.addAll(text.pieces);
    }
    return new SqlText(pieces);
  }

  static SqlText call(SqlText function, List<SqlText> arguments) {
    return arguments.isEmpty()
        ? function.within("", "()")
        : join(List.of(function, join(arguments, ",").within("(", ")")), "");
  }

  SqlText within(String before, String after) {
    return join(List.of(of(before, start()), this, of(after, start())), "");
  }

  Position start() {
    return pieces.get(0).origin;
  }

  /** Returns where the character came from that is at a line and column of {@link #toString}. */
  Position originOf(int line, int column) {
    Matcher lineEnds = Pattern.compile("\\r\\n?|\\n").matcher(toString());
    int offset = 0;
    for (int passed = 1; passed < line && lineEnds.find(); passed++) {
      offset = lineEnds.end();
    }
    offset += column - 1;
    for (Piece piece : pieces) {
      offset -= piece.text.length() + 1;
      if (offset < 0) {
        return piece.origin;
      }
    }
    return pieces.get(pieces.size() - 1).origin;
  }

  @Override
  public String toString() {
    return pieces.stream().map(Piece::text).collect(Collectors.joining(" "));
  }
}

package io.flinktsp.internal.sql.run;

import io.flinktsp.internal.sql.row.SqlRow;
import org.jspecify.annotations.Nullable;

/** All that the expressions of one run of a body can see. */
public final class Frame {
  static final SqlRow NO_ROW = new SqlRow(new Object[0]);

  final SqlRow event;
  final long timestamp;
  final @Nullable Object[] variables;

  /** The row that a statement is looking at. */
  SqlRow row = NO_ROW;

  /** The row that an insertion would have written, had there been no conflict. */
  SqlRow excluded = NO_ROW;

  /** How many rows the last statement on a table has found or written. */
  long rowCount;

  @Nullable SqlRow result;

  Frame(SqlRow event, long timestamp, int variables) {
    this.event = event;
    this.timestamp = timestamp;
    this.variables = new Object[variables];
  }

  /** Returns a frame for an expression that sees nothing but a row. */
  public static Frame of(SqlRow row) {
    Frame frame = ofConstants();
    frame.row = row;
    return frame;
  }

  public static Frame ofConstants() {
    return new Frame(NO_ROW, 0, 0);
  }
}

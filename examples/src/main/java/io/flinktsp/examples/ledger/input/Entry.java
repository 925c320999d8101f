package io.flinktsp.examples.ledger.input;

import java.math.BigDecimal;
import org.jspecify.annotations.Nullable;

/**
 * One row of the input, ready to run.
 *
 * @param position the row's number across all files, from 0, or a record's offset
 * @param timestamp with {@code orderKey}, its place in the order: by time, then by position
 * @param from the account that pays, or empty for a deposit
 * @param to the account that is paid, or empty for a withdrawal
 * @param batch what the rows that commit with this one have the same, or null if it runs alone
 * @param batchProblem where an invalid row of its batch is, or null if there is none
 * @param problem where the row is and why it cannot run, or null if it can
 */
public record Entry(
    long position,
    long timestamp,
    long orderKey,
    String id,
    String from,
    String to,
    String asset,
    BigDecimal amount,
    @Nullable String batch,
    @Nullable String batchProblem,
    @Nullable String problem) {
  /** The timestamp of the entry that follows the last row. No row's time is this late. */
  static final long END = Long.MAX_VALUE - 1;

  static Entry end(long position) {
    return new Entry(position, END, 0, "end", "", "", "", BigDecimal.ZERO, null, null, null);
  }

  /**
   * Makes the entry of a row that can run.
   *
   * @param rank orders the rows that have the same time
   */
  static Entry valid(
      long position,
      String id,
      Row row,
      Row.Values values,
      DecimalMark mark,
      long rank,
      Batches batches) {
    return new Entry(
        position,
        values.time().timestamp(),
        values.time().orderKey(rank),
        id,
        row.get(Column.FROM),
        row.get(Column.TO),
        row.get(Column.ASSET),
        values.amount().value(mark),
        Batches.idOf(row, values.time()),
        batches.problemOf(row, values.time()),
        null);
  }

  static Entry invalid(long position, String id, String problem) {
    return new Entry(position, 0, 0, id, "", "", "", BigDecimal.ZERO, null, null, problem);
  }

  /** Tells whether the row can run. */
  public boolean isValid() {
    return problem == null && !isEnd();
  }

  /** Tells whether this is no row, but the mark that follows the last. */
  public boolean isEnd() {
    return timestamp == END;
  }
}

package io.flinktsp.examples.ledger.input;

import java.math.BigDecimal;
import org.jspecify.annotations.Nullable;

/**
 * One row of the input, ready to run.
 *
 * @param position the row's number across all files, from 0
 * @param timestamp with {@code orderKey}, its place in the order: by time, then by position
 * @param from the account that pays, or empty for a deposit
 * @param to the account that is paid, or empty for a withdrawal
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
    @Nullable String problem) {

  static Entry invalid(long position, String id, String problem) {
    return new Entry(position, 0, 0, id, "", "", "", BigDecimal.ZERO, problem);
  }

  /** Tells whether the row can run. */
  public boolean isValid() {
    return problem == null;
  }
}

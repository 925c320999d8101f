package io.flinktsp.examples.ledger.input;

/** One row cannot be run. The others can. */
public final class InvalidRow extends Exception {
  private static final long serialVersionUID = 1L;

  /** Takes what is wrong with the row, without its place. */
  public InvalidRow(String problem) {
    super(problem, null, /* enableSuppression= */ false, /* writableStackTrace= */ false);
  }

  InvalidRow(Column column, String value, String problem) {
    this(column + " " + Text.quote(value) + " " + problem);
  }
}

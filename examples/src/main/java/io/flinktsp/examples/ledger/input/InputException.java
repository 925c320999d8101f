package io.flinktsp.examples.ledger.input;

/** Input that cannot be run at all. The message is written for the user. */
public final class InputException extends RuntimeException {
  private static final long serialVersionUID = 1L;

  /** Takes a message that names the file and what to change. */
  public InputException(String message) {
    super(message);
  }
}

package io.flinktsp.examples.ledger.input;

/** Input that cannot be run at all. The message is written for the user. */
public final class InputException extends RuntimeException {
  private static final long serialVersionUID = 1L;

  InputException(String message) {
    super(message);
  }
}

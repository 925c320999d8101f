package io.flinktsp.internal.store;

/**
 * Says that rows cannot be had. That is no fault of the transaction which asked for them, so it
 * must not become its outcome. It is an error in order to pass through the user's function.
 */
public class AccessError extends Error {
  private static final long serialVersionUID = 1L;

  /** Makes the error of a state backend or a spill file that has failed. */
  public AccessError(Exception cause) {
    super("The state backend or a temporary file could not be read or written", cause);
  }

  /** Makes an error that is expected, and so needs no stack trace. */
  protected AccessError() {
    super(null, null, false, false);
  }
}

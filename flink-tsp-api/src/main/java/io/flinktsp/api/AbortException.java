package io.flinktsp.api;

import static java.util.Objects.requireNonNull;

import org.apache.flink.annotation.PublicEvolving;

/**
 * Rejects the transaction from whichever step or helper method throws it, as {@link
 * Transaction#abort} does. It has no stack trace.
 */
@PublicEvolving
public final class AbortException extends RuntimeException {
  private static final long serialVersionUID = 1L;

  /** Takes the outcome's {@linkplain Outcome#reason reason}. */
  public AbortException(String reason) {
    super(
        requireNonNull(reason, "The reason for an abort must not be null"),
        null,
        /* enableSuppression= */ false,
        /* writableStackTrace= */ false);
  }

  /** Returns the reason. */
  @Override
  public String getMessage() {
    return requireNonNull(super.getMessage());
  }
}

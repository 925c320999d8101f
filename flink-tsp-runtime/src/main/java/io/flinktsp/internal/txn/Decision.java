package io.flinktsp.internal.txn;

import io.flinktsp.api.AbortException;
import io.flinktsp.internal.store.AccessError;
import org.jspecify.annotations.Nullable;

/** How one transaction after another ends. Whatever ends it first stands. */
final class Decision {
  private @Nullable String rejection;
  private @Nullable Exception failure;
  private @Nullable AccessError accessError;

  /** Stores only where it has to, since a store into an old object takes a write barrier. */
  void reset() {
    if (!isOpen() || accessError != null) {
      rejection = null;
      failure = null;
      accessError = null;
    }
  }

  boolean isOpen() {
    return rejection == null && failure == null;
  }

  void reject(@Nullable String reason) {
    if (reason != null && isOpen()) {
      rejection = reason;
    }
  }

  /**
   * Fails the transaction right here, so that catching the exception does not hide the bug. An
   * abort rejects it.
   */
  <E extends Exception> E fail(E exception) {
    if (exception instanceof AbortException abort) {
      reject(abort.getMessage());
    } else if (isOpen()) {
      failure = exception;
    }
    return exception;
  }

  /** Fails the transaction, and returns the exception to throw. */
  RuntimeException misuse(String subject, String what) {
    return fail(new IllegalArgumentException("The " + subject + " " + what));
  }

  /** Voids the run, even if the function catches the error. */
  AccessError interrupt(AccessError error) {
    if (accessError == null) {
      accessError = error;
    }
    return error;
  }

  /**
   * Returns the reason for which the transaction is rejected, if any, or throws what has failed it.
   */
  @Nullable String conclude() throws Exception {
    if (accessError != null) {
      throw accessError;
    }
    if (failure != null) {
      throw failure;
    }
    return rejection;
  }
}

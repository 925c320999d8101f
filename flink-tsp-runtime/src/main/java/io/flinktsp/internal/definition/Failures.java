package io.flinktsp.internal.definition;

import io.flinktsp.api.AbortException;
import io.flinktsp.api.Outcome;
import io.flinktsp.api.TspOptions;

/** Decides whether an exception from a user's function fails its transaction or the job. */
public final class Failures {
  private Failures() {}

  /** Returns the outcome, which is a rejection for an abort, or throws if the job is to end. */
  public static Outcome<Object, Object> outcomeOf(
      Definition definition, int input, Object event, long timestamp, Exception exception)
      throws Exception {
    if (exception instanceof InterruptedException) {
      throw exception; // The task is being cancelled; the transaction did nothing wrong.
    }
    if (exception instanceof AbortException abort) {
      return Outcome.rejected(event, timestamp, abort.getMessage());
    }
    if (definition.settings().failJobOnException()
        && !(exception instanceof FailedByOptionException)) {
      throw new IllegalStateException(
          "Function '%s' threw on the event with timestamp %d, and %s is set"
              .formatted(
                  definition.functions().get(input).name(),
                  timestamp,
                  TspOptions.FAIL_JOB_ON_EXCEPTION.key()),
          exception);
    }
    return Outcome.failed(event, timestamp, exception);
  }
}

package io.flinktsp.internal.definition;

import io.flinktsp.api.TspOptions;

/** Fails a transaction that {@link TspOptions#FAIL_EVENTS} names. */
public final class FailedByOptionException extends Exception {
  private static final long serialVersionUID = 1L;

  public FailedByOptionException(Place place) {
    super(reasonFor(place));
  }

  public static String reasonFor(Place place) {
    return "It did not run, because %s has '%s'".formatted(TspOptions.FAIL_EVENTS.key(), place);
  }
}

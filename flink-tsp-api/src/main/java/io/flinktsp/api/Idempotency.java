package io.flinktsp.api;

import static java.util.Objects.requireNonNull;

import java.io.Serializable;
import java.time.Duration;
import org.jspecify.annotations.Nullable;

/**
 * How a function tells a retry from a new request.
 *
 * <p>The first transaction with an id, in the serial order, runs. Its outcome is kept whether it
 * committed, was rejected or failed. Until the retention has passed, in event time, a later event
 * with that id does not run: with the same payload it is a {@link Outcome.Status#DUPLICATE
 * duplicate} that carries the first outcome, and with another it is rejected as a {@link
 * Outcome#CONFLICT}. Each function has its own ids.
 *
 * @param <IN> the type of the events
 */
public final class Idempotency<IN> implements Serializable {
  private static final long serialVersionUID = 1L;

  private final Text<IN> id;
  private final Text<IN> payload;
  private final Duration retention;

  private Idempotency(Text<IN> id, Text<IN> payload, Duration retention) {
    this.id = id;
    this.payload = payload;
    this.retention = retention;
  }

  static <IN> Idempotency<IN> of(Text<IN> id, Text<IN> payload, Duration retention) {
    Durations.check("retention of ids", retention);
    return new Idempotency<>(
        requireNonNull(id, "id"), requireNonNull(payload, "payload"), retention);
  }

  /** Returns an event's id, if it has one. */
  public @Nullable String idOf(IN event) {
    return id.of(event);
  }

  /** Returns an event's payload. */
  public @Nullable String payloadOf(IN event) {
    return payload.of(event);
  }

  /** Returns how long an outcome is kept. */
  public Duration retention() {
    return retention;
  }

  /**
   * Takes a text from an event.
   *
   * @param <IN> the type of the events
   */
  @FunctionalInterface
  public interface Text<IN> extends Serializable {
    /** Returns the text. An exception makes the outcome failed. */
    @Nullable String of(IN event);
  }
}

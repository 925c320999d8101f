package io.flinktsp.api;

import static java.util.Objects.requireNonNull;

import java.io.Serializable;
import java.time.Duration;
import org.apache.flink.annotation.Internal;
import org.jspecify.annotations.Nullable;

/**
 * How a function tells a retry from a new request.
 *
 * @param <IN> the type of the events
 */
@Internal
public final class Idempotency<IN> implements Serializable {
  private static final long serialVersionUID = 1L;

  private final TextSelector<IN> id;
  private final TextSelector<IN> payload;
  private final Duration retention;

  private Idempotency(TextSelector<IN> id, TextSelector<IN> payload, Duration retention) {
    this.id = id;
    this.payload = payload;
    this.retention = retention;
  }

  static <IN> Idempotency<IN> of(
      TextSelector<IN> id, TextSelector<IN> payload, Duration retention) {
    Durations.check("retention of ids", retention);
    return new Idempotency<>(
        requireNonNull(id, "id"), requireNonNull(payload, "payload"), retention);
  }

  /** Returns an event's id, if it has one. */
  public @Nullable String idOf(IN event) {
    return id.getText(event);
  }

  /** Returns an event's payload. */
  public @Nullable String payloadOf(IN event) {
    return payload.getText(event);
  }

  /** Returns how long an outcome is kept. */
  public Duration retention() {
    return retention;
  }
}

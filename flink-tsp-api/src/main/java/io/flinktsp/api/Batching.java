package io.flinktsp.api;

import static java.util.Objects.requireNonNull;

import java.io.Serializable;
import java.time.Duration;
import org.apache.flink.annotation.Internal;
import org.jspecify.annotations.Nullable;

/**
 * Which events of a function commit or abort together. Immutable.
 *
 * <p>A batch opens with its first event. It closes once it is full, or once all events up to its
 * wait have joined, and then runs as a {@linkplain Transaction#schedule follow-up}: the events one
 * after another in their order, as one transaction. Each event still gets its own outcome, with the
 * batch's status. An event that is reported as late joins no batch.
 *
 * @param <IN> the type of the events
 */
public final class Batching<IN> implements Serializable {
  private static final long serialVersionUID = 1L;

  private final TextSelector<IN> id;
  private final int size;
  private final Duration wait;

  private Batching(TextSelector<IN> id, int size, Duration wait) {
    if (size < 1) {
      throw new IllegalArgumentException(
          "The size of a batch is " + size + " but must be at least 1");
    }
    if (wait.isNegative()) {
      throw new IllegalArgumentException(
          "The wait of a batch is " + wait + " but must not be negative");
    }
    this.id = requireNonNull(id, "id");
    this.size = size;
    this.wait = wait;
  }

  /** Groups the events that share a timestamp. */
  public static <IN> Batching<IN> byTimestamp() {
    return byId(event -> "");
  }

  /**
   * Groups the events that share an id and a timestamp. One whose id is null is a batch of its own.
   */
  public static <IN> Batching<IN> byId(TextSelector<IN> id) {
    return byId(id, Duration.ZERO);
  }

  /** Groups the events that share an id, and are at most {@code wait} after the first of them. */
  public static <IN> Batching<IN> byId(TextSelector<IN> id, Duration wait) {
    return new Batching<>(id, Integer.MAX_VALUE, wait);
  }

  /**
   * Groups each {@code size} events, or as many as are at most {@code wait} after the first of
   * them.
   */
  public static <IN> Batching<IN> byCount(int size, Duration wait) {
    return new Batching<>(event -> "", size, wait);
  }

  /** Returns what the events of a batch have the same, or null if this one stays alone. */
  @Internal
  public @Nullable String idOf(IN event) {
    return id.getText(event);
  }

  /** Returns the most events in a batch. */
  @Internal
  public int size() {
    return size;
  }

  /** Returns how long after its first event a batch takes more. */
  @Internal
  public Duration maxWait() {
    return wait;
  }
}

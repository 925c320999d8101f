package io.flinktsp.internal.order;

import java.util.function.UnaryOperator;

/**
 * Stands in a bundle for an event that came late and runs all the same, just above the watermark.
 *
 * @param timestamp the event's own
 */
public record LateEvent(Object event, long timestamp) {
  /** Copies what a bundle holds for a transaction, be it an event, a late one or a stub. */
  public static Object copyOf(Object held, UnaryOperator<Object> eventCopier) {
    if (held instanceof LateEvent late) {
      return new LateEvent(eventCopier.apply(late.event), late.timestamp);
    }
    return held instanceof Stub ? held : eventCopier.apply(held);
  }
}

package io.flinktsp.window;

import java.io.Serializable;

/**
 * Picks from an event the number to aggregate. Scale fractions to whole units, such as cents.
 *
 * @param <T> the type of the events
 */
@FunctionalInterface
public interface ValueSelector<T> extends Serializable {
  /** Returns the event's value. An exception fails the job. */
  long getValue(T event) throws Exception;
}

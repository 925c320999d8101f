package io.flinktsp.window;

import java.io.Serializable;

/**
 * Decides whether an event passes a {@linkplain Windows#filter windowed filter}.
 *
 * @param <T> the type of the events
 */
@FunctionalInterface
public interface AverageFilter<T> extends Serializable {
  /** Returns whether to keep the event, given its window's average. An exception fails the job. */
  boolean passes(T event, double average) throws Exception;
}

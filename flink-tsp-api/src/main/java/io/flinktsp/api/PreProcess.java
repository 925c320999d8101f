package io.flinktsp.api;

/**
 * The first step: looks at an event, and declares the rows that its transaction may touch.
 *
 * @param <IN> the type of the events
 */
@FunctionalInterface
public interface PreProcess<IN> extends Step {
  /** Declares the event's keys, or skips it. An exception makes the outcome failed. */
  void declare(IN event, Keys keys) throws Exception;
}

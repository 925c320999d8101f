package io.flinktsp.api;

import java.io.Serializable;
import org.jspecify.annotations.Nullable;

/**
 * Takes a text from an event, such as its id.
 *
 * @param <IN> the type of the events
 */
@FunctionalInterface
public interface TextSelector<IN> extends Serializable {
  /** Returns the text. An exception makes the outcome failed. */
  @Nullable String getText(IN event);
}

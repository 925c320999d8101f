package io.flinktsp.api;

import java.io.Serializable;
import org.apache.flink.api.common.functions.OpenContext;

/**
 * One of the three steps of a {@link TransactionFunction}, or a trigger.
 *
 * <p>Each thread that runs a step has its own copy, made by Java serialization, so its fields need
 * no locks. Which copy sees which event is not defined, and an event runs again after a restore:
 * keep state in tables, and leave side effects to a sink.
 */
public interface Step extends Serializable {
  /** Called on each copy before its first event. An exception fails the job. */
  default void open(OpenContext context) throws Exception {}

  /** Called on each opened copy after its last event, also when the job fails or is cancelled. */
  default void close() throws Exception {}
}

package io.flinktsp.benchmarks.baselines;

import io.flinktsp.api.Outcome;
import java.io.Serializable;
import org.apache.flink.api.common.functions.RuntimeContext;

/** A workload's rules, on {@code MapState} under the current key. */
interface StateRules<E> {
  Outcome<E, Long> apply(E event) throws Exception;

  /** Registers the state. */
  interface Factory<E> extends Serializable {
    StateRules<E> open(RuntimeContext context);
  }
}

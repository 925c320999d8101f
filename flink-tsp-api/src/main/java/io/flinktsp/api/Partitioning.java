package io.flinktsp.api;

import static java.util.Objects.requireNonNull;

import java.io.Serializable;
import org.apache.flink.annotation.Internal;
import org.apache.flink.api.common.typeinfo.TypeInformation;
import org.apache.flink.api.java.functions.KeySelector;

/**
 * The partition that each of a function's events belongs to.
 *
 * @param type the type of what names a partition
 * @param selector gives that for an event
 * @param <IN> the type of the events
 * @param <P> the type of what names a partition
 */
@Internal
public record Partitioning<IN, P>(TypeInformation<P> type, KeySelector<IN, P> selector)
    implements Serializable {
  /** Returns the partition of one of the function's events. */
  @SuppressWarnings("unchecked") // It is given the function's own events only.
  public P of(Object event) throws Exception {
    return requireNonNull(selector.getKey((IN) event), "An event's partition is null");
  }
}

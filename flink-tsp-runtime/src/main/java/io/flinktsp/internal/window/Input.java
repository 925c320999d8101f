package io.flinktsp.internal.window;

import java.io.Serializable;
import org.apache.flink.api.common.typeinfo.TypeInformation;
import org.apache.flink.api.java.functions.KeySelector;

/** How to read the events of one input. Only an aggregation asks for their value. */
public record Input<T, K>(TypeInformation<T> type, KeySelector<T, K> key, Value<T> value)
    implements Serializable {
  /** Describes an input whose events are kept whole. */
  public static <T, K> Input<T, K> ofEvents(TypeInformation<T> type, KeySelector<T, K> key) {
    return new Input<>(type, key, event -> 0);
  }

  /** Picks the number to aggregate. */
  @FunctionalInterface
  public interface Value<T> extends Serializable {
    long of(T event) throws Exception;
  }
}

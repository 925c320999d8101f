package io.flinktsp.window;

import java.util.Map;
import org.apache.flink.api.common.typeinfo.TypeInformation;
import org.apache.flink.api.common.typeinfo.Types;

/**
 * One key's result for one window. Its timestamp in the stream is {@code end - 1}.
 *
 * @param start the window's first millisecond
 * @param end the first millisecond after the window
 */
public record Windowed<K, V>(long start, long end, K key, V value) {
  /** Returns Flink's type for results with the given keys and values. */
  @SuppressWarnings("unchecked") // A class literal has no type parameters.
  public static <K, V> TypeInformation<Windowed<K, V>> type(
      TypeInformation<K> keyType, TypeInformation<V> valueType) {
    return Types.POJO(
        (Class<Windowed<K, V>>) (Class<?>) Windowed.class,
        Map.of("start", Types.LONG, "end", Types.LONG, "key", keyType, "value", valueType));
  }
}

package io.flinktsp.internal.definition;

import io.flinktsp.api.SlidingWindow;
import io.flinktsp.api.Table;
import java.util.Map;
import org.apache.flink.api.common.typeinfo.Types;

/** A row of a sliding window's hidden tables. Savepoints name this class. */
public record WindowRow(long timestamp, Object tuple) {
  static Table<?, ?> table(String name, SlidingWindow<?> window) {
    return Table.of(
            name,
            Types.LONG,
            Types.POJO(
                WindowRow.class, Map.of("timestamp", Types.LONG, "tuple", window.tupleType())))
        .unpartitioned();
  }
}

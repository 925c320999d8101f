package io.flinktsp.internal.definition;

import io.flinktsp.api.SlidingWindow;
import io.flinktsp.api.Table;
import io.flinktsp.internal.store.HiddenTables;
import java.util.Map;
import org.apache.flink.api.common.typeinfo.TypeInformation;
import org.apache.flink.api.common.typeinfo.Types;
import org.jspecify.annotations.Nullable;

/** A row of a sliding window's hidden tables. Savepoints name this class. */
public record WindowRow(long timestamp, Object tuple) {
  // What the names of a window's two tables end with.
  static final String STAGED = ".staged";
  static final String SHOWN = ".shown";

  static Table<?, ?> table(
      String name, @Nullable TypeInformation<?> partitions, SlidingWindow<?> window) {
    return HiddenTables.ordered(
        name,
        partitions,
        Types.LONG,
        Types.POJO(WindowRow.class, Map.of("timestamp", Types.LONG, "tuple", window.tupleType())));
  }
}

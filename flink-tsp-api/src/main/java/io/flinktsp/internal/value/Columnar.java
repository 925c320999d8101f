package io.flinktsp.internal.value;

import java.util.List;
import org.apache.flink.api.common.typeinfo.TypeInformation;
import org.jspecify.annotations.Nullable;

/**
 * Marks Flink's type for immutable rows whose columns are known only at run time, as those of SQL
 * are. The engine then treats them as it does records. Any column may be null.
 */
public interface Columnar {
  /** One of the rows. */
  interface Row {
    /** Tells whether another row holds the very same objects, which are not looked at. */
    boolean sharesValuesWith(@Nullable Object other);
  }

  List<String> names();

  TypeInformation<?> typeAt(int column);

  @Nullable Object get(Object row, int column);

  /** Makes a row, which takes over the array. */
  Object make(@Nullable Object[] values);
}

package io.flinktsp.internal.format;

import io.flinktsp.api.Table;
import io.flinktsp.internal.definition.Serializers;
import org.apache.flink.api.common.typeutils.TypeSerializer;

/** Picks the serializer of what a table's caches and state hold. */
public final class StoredValues {
  private StoredValues() {}

  public static TypeSerializer<Object> of(Serializers serializers, int table) {
    return around(serializers.values(table), serializers.table(table));
  }

  /** Takes a serializer of the table's own values. */
  public static TypeSerializer<Object> around(TypeSerializer<Object> values, Table<?, ?> table) {
    if (table.isUnpartitioned()) {
      return new SortedRowsSerializer(values);
    }
    return table.expiry().isPresent() ? new ExpiringSerializer(values) : values;
  }
}

package io.flinktsp.internal.format;

import io.flinktsp.api.Table;
import io.flinktsp.internal.definition.Serializers;
import org.apache.flink.api.common.typeutils.TypeSerializer;

/** Picks the serializer of what is held for one row of a table. */
public final class StoredValues {
  private StoredValues() {}

  public static TypeSerializer<Object> of(Serializers serializers, int table) {
    return around(serializers.values(table), serializers.table(table));
  }

  /** Takes a serializer of the table's own values. */
  public static TypeSerializer<Object> around(TypeSerializer<Object> values, Table<?, ?> table) {
    return table.expiry().isPresent() ? new ExpiringSerializer(values) : values;
  }
}

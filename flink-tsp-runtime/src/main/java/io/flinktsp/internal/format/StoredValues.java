package io.flinktsp.internal.format;

import io.flinktsp.internal.definition.Serializers;
import org.apache.flink.api.common.typeutils.TypeSerializer;

/** Picks the serializer of what a table's caches and state hold. */
public final class StoredValues {
  private StoredValues() {}

  public static TypeSerializer<Object> of(Serializers serializers, int table) {
    TypeSerializer<Object> values = serializers.values(table);
    if (serializers.isWhole(table)) {
      return new SortedRowsSerializer(values);
    }
    return serializers.expires(table) ? new ExpiringSerializer(values) : values;
  }
}

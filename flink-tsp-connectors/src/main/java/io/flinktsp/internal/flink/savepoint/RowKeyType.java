package io.flinktsp.internal.flink.savepoint;

import io.flinktsp.internal.format.RowKeySerializer;
import io.flinktsp.internal.row.RowKey;
import org.apache.flink.api.common.serialization.SerializerConfig;
import org.apache.flink.api.common.typeutils.TypeSerializer;
import org.apache.flink.api.java.typeutils.GenericTypeInfo;

final class RowKeyType extends GenericTypeInfo<RowKey> {
  private static final long serialVersionUID = 1L;

  RowKeyType() {
    super(RowKey.class);
  }

  @Override
  public TypeSerializer<RowKey> createSerializer(SerializerConfig config) {
    return new RowKeySerializer();
  }
}

package io.flinktsp.api;

import org.apache.flink.api.common.serialization.SerializerConfig;
import org.apache.flink.api.common.typeinfo.TypeInformation;
import org.apache.flink.api.common.typeutils.TypeSerializer;

/** Flink's type for {@link Change}. */
final class ChangeType<K, V> extends WrapperType<Change<K, V>> {
  private static final long serialVersionUID = 1L;

  private final TypeInformation<K> keyType;
  private final TypeInformation<V> valueType;

  ChangeType(TypeInformation<K> keyType, TypeInformation<V> valueType) {
    super(Change.class, keyType, valueType);
    this.keyType = keyType;
    this.valueType = valueType;
  }

  @Override
  public TypeSerializer<Change<K, V>> createSerializer(SerializerConfig config) {
    return new ChangeSerializer<>(copierOf(keyType, config), copierOf(valueType, config));
  }
}

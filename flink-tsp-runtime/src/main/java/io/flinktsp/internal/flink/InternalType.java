package io.flinktsp.internal.flink;

import io.flinktsp.internal.value.OpaqueType;
import java.io.Serializable;
import org.apache.flink.api.common.serialization.SerializerConfig;
import org.apache.flink.api.common.typeutils.TypeSerializer;
import org.jspecify.annotations.Nullable;

/** Flink's type for a record or key of ours, of which it needs only the serializer. */
public final class InternalType<T> extends OpaqueType<T> {
  private static final long serialVersionUID = 1L;

  private final Class<T> typeClass;
  private final SerializerFactory<T> factory;

  public InternalType(Class<T> typeClass, SerializerFactory<T> factory) {
    this.typeClass = typeClass;
    this.factory = factory;
  }

  @Override
  public TypeSerializer<T> createSerializer(SerializerConfig config) {
    return factory.create(config);
  }

  @Override
  public Class<T> getTypeClass() {
    return typeClass;
  }

  @Override
  public boolean equals(@Nullable Object other) {
    return other instanceof InternalType<?> that && typeClass == that.typeClass;
  }

  @Override
  public int hashCode() {
    return typeClass.hashCode();
  }

  @Override
  public String toString() {
    return typeClass.getSimpleName();
  }

  public interface SerializerFactory<T> extends Serializable {
    TypeSerializer<T> create(SerializerConfig config);
  }
}

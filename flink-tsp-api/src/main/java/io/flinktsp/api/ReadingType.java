package io.flinktsp.api;

import org.apache.flink.api.common.serialization.SerializerConfig;
import org.apache.flink.api.common.typeinfo.TypeInformation;
import org.apache.flink.api.common.typeutils.TypeSerializer;

/** Flink's type for {@link Reading}. */
final class ReadingType<R> extends WrapperType<Reading<R>> {
  private static final long serialVersionUID = 1L;

  private final TypeInformation<R> resultType;

  ReadingType(TypeInformation<R> resultType) {
    super(Reading.class, resultType);
    this.resultType = resultType;
  }

  @Override
  public TypeSerializer<Reading<R>> createSerializer(SerializerConfig config) {
    return new ReadingSerializer<>(copierOf(resultType, config));
  }
}

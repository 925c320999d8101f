package io.flinktsp.api;

import org.apache.flink.api.common.serialization.SerializerConfig;
import org.apache.flink.api.common.typeinfo.TypeInformation;
import org.apache.flink.api.common.typeutils.TypeSerializer;

/** Flink's type for {@link Outcome}. */
final class OutcomeType<IN, R> extends WrapperType<Outcome<IN, R>> {
  private static final long serialVersionUID = 1L;

  private final TypeInformation<IN> eventType;
  private final TypeInformation<R> resultType;

  OutcomeType(TypeInformation<IN> eventType, TypeInformation<R> resultType) {
    super(Outcome.class, eventType, resultType);
    this.eventType = eventType;
    this.resultType = resultType;
  }

  @Override
  public boolean holdsException(Object value) {
    return ((Outcome<?, ?>) value).first().status() == Outcome.Status.FAILED;
  }

  @Override
  public TypeSerializer<Outcome<IN, R>> createSerializer(SerializerConfig config) {
    return new OutcomeSerializer<>(copierOf(eventType, config), copierOf(resultType, config));
  }
}

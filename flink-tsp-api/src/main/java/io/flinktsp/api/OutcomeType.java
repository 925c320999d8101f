package io.flinktsp.api;

import java.util.Map;
import java.util.Objects;
import org.apache.flink.api.common.ExecutionConfig;
import org.apache.flink.api.common.serialization.SerializerConfig;
import org.apache.flink.api.common.typeinfo.TypeInformation;
import org.apache.flink.api.common.typeutils.TypeSerializer;
import org.jspecify.annotations.Nullable;

/** Flink's type for {@link Outcome}. */
final class OutcomeType<IN, R> extends TypeInformation<Outcome<IN, R>> {
  private static final long serialVersionUID = 1L;

  private final TypeInformation<IN> eventType;
  private final TypeInformation<R> resultType;

  OutcomeType(TypeInformation<IN> eventType, TypeInformation<R> resultType) {
    this.eventType = eventType;
    this.resultType = resultType;
  }

  @Override
  public TypeSerializer<Outcome<IN, R>> createSerializer(SerializerConfig config) {
    return new OutcomeSerializer<>(
        eventType.createSerializer(config), resultType.createSerializer(config));
  }

  /** The overload that Flink 1.20 declares. */
  public TypeSerializer<Outcome<IN, R>> createSerializer(ExecutionConfig config) {
    return createSerializer(config.getSerializerConfig());
  }

  @Override
  public Map<String, TypeInformation<?>> getGenericParameters() {
    return Map.of("IN", eventType, "R", resultType);
  }

  @Override
  @SuppressWarnings("unchecked") // A class literal has no type parameters.
  public Class<Outcome<IN, R>> getTypeClass() {
    return (Class<Outcome<IN, R>>) (Class<?>) Outcome.class;
  }

  @Override
  public boolean isBasicType() {
    return false;
  }

  @Override
  public boolean isTupleType() {
    return false;
  }

  @Override
  public boolean isKeyType() {
    return false;
  }

  @Override
  public int getArity() {
    return 1;
  }

  @Override
  public int getTotalFields() {
    return 1;
  }

  @Override
  public boolean canEqual(Object other) {
    return other instanceof OutcomeType;
  }

  @Override
  public boolean equals(@Nullable Object other) {
    return other instanceof OutcomeType<?, ?> that
        && eventType.equals(that.eventType)
        && resultType.equals(that.resultType);
  }

  @Override
  public int hashCode() {
    return Objects.hash(eventType, resultType);
  }

  @Override
  public String toString() {
    return "Outcome<" + eventType + ", " + resultType + ">";
  }
}

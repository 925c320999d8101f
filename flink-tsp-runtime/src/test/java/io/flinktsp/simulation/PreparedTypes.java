package io.flinktsp.simulation;

import io.flinktsp.internal.type.OpaqueType;
import io.flinktsp.oracle.Interpreter;
import io.flinktsp.oracle.Program;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import org.apache.flink.api.common.ExecutionConfig;
import org.apache.flink.api.common.serialization.SerializerConfig;
import org.apache.flink.api.common.typeinfo.TypeInformation;
import org.apache.flink.api.common.typeutils.TypeSerializer;

/**
 * Gives the functions types whose serializers are made once. Flink looks at a record by reflection
 * for each serializer, and a seed starts so many shards that this would be most of its time.
 */
enum PreparedTypes implements Interpreter.Probe {
  INSTANCE;

  private static final Map<Class<?>, TypeInformation<?>> TYPES = new ConcurrentHashMap<>();

  @Override
  public void at(Interpreter.Phase phase, Program program) {}

  @Override
  @SuppressWarnings("unchecked") // Each class has its own type.
  public <T> TypeInformation<T> typeOf(Class<T> type) {
    return (TypeInformation<T>) TYPES.computeIfAbsent(type, unused -> new Prepared<>(type));
  }

  private static final class Prepared<T> extends OpaqueType<T> {
    private static final long serialVersionUID = 1L;

    private final Class<T> type;
    private final TypeSerializer<T> serializer;

    Prepared(Class<T> type) {
      this.type = type;
      serializer =
          TypeInformation.of(type).createSerializer(new ExecutionConfig().getSerializerConfig());
    }

    @Override
    public Class<T> getTypeClass() {
      return type;
    }

    @Override
    public TypeSerializer<T> createSerializer(SerializerConfig config) {
      return serializer;
    }

    @Override
    public boolean equals(Object other) {
      return other instanceof Prepared<?> that && type == that.type;
    }

    @Override
    public int hashCode() {
      return type.hashCode();
    }

    @Override
    public String toString() {
      return type.getSimpleName();
    }
  }
}

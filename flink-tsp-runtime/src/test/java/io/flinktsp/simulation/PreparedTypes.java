package io.flinktsp.simulation;

import io.flinktsp.internal.flink.InternalType;
import io.flinktsp.oracle.Interpreter;
import io.flinktsp.oracle.Program;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import org.apache.flink.api.common.ExecutionConfig;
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
    return (TypeInformation<T>) TYPES.computeIfAbsent(type, PreparedTypes::prepared);
  }

  private static <T> TypeInformation<T> prepared(Class<T> type) {
    TypeSerializer<T> serializer =
        TypeInformation.of(type).createSerializer(new ExecutionConfig().getSerializerConfig());
    return new InternalType<>(type, config -> serializer);
  }
}

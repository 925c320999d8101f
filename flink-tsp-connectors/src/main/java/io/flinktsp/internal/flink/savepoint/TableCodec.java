package io.flinktsp.internal.flink.savepoint;

import io.flinktsp.api.Table;
import io.flinktsp.internal.definition.Definition;
import io.flinktsp.internal.definition.Serializers;
import io.flinktsp.internal.definition.Settings;
import io.flinktsp.internal.flink.ShardStates;
import io.flinktsp.internal.flink.TableStates;
import io.flinktsp.internal.format.BlockSerializer;
import io.flinktsp.internal.format.StoredValues;
import io.flinktsp.internal.format.TableFormat;
import io.flinktsp.internal.key.RowKey;
import io.flinktsp.internal.store.BoundTable;
import io.flinktsp.internal.store.Expiring;
import io.flinktsp.internal.upgrade.TableUpgrade;
import java.util.List;
import java.util.Optional;
import org.apache.flink.api.common.serialization.SerializerConfig;
import org.apache.flink.api.common.state.ValueStateDescriptor;
import org.apache.flink.api.common.typeutils.TypeSerializer;
import org.apache.flink.configuration.Configuration;
import org.apache.flink.streaming.api.environment.StreamExecutionEnvironment;
import org.jspecify.annotations.Nullable;

/** Goes between a table's typed rows and what a shard stores of them, for one thread. */
final class TableCodec<K, V> {
  private final Table<K, V> table;
  private final Serializers serializers;
  private final BoundTable bound;

  private final TypeSerializer<Object> values;

  TableCodec(Table<K, V> table, Settings settings, SerializerConfig config) {
    this.table = table;
    serializers = new Serializers(new Definition("", List.of(table), List.of(), settings), config);
    bound = serializers.catalog().get(0);

    values = StoredValues.of(serializers, 0);
  }

  static Settings settingsOf(StreamExecutionEnvironment env) {
    return Settings.of(new Configuration(), env.getConfiguration());
  }

  static <K, V> TableCodec<K, V> of(Table<K, V> table, StreamExecutionEnvironment env) {
    return new TableCodec<>(table, settingsOf(env), env.getConfig().getSerializerConfig());
  }

  Table<K, V> table() {
    return table;
  }

  String name() {
    return table.name();
  }

  boolean expires() {
    return table.expiry().isPresent();
  }

  /** Returns the serializer of what {@link #encodeValue} makes. */
  TypeSerializer<Object> values() {
    return values;
  }

  /** Registers the table's states. Throws if it cannot take over what they hold. */
  TableStates statesIn(TableStates.Registry registry) throws Exception {
    return new TableStates(registry, serializers, 0, bound, false, stored -> true);
  }

  /** Throws if the table cannot take over rows of the format. */
  void checkCanRead(TableFormat stored) {
    var unused = new TableUpgrade(stored, bound, false, serializers.config());
  }

  ValueStateDescriptor<Object> blocks() {
    return ShardStates.blocks(
        name(),
        new BlockSerializer(
            values, () -> TableFormat.of(table, serializers.values(0), TableFormat.Derived.NONE)));
  }

  BoundTable bound() {
    return bound;
  }

  Serializers serializers() {
    return serializers;
  }

  /** Returns what is stored for a row, or throws if no transaction could have written it. */
  Object encodeValue(RowKey key, @Nullable V value, @Nullable Long deadline) {
    if (value == null) {
      throw refusal(key, "has no value");
    }
    Optional<String> violation = table.violation(value);
    if (violation.isPresent()) {
      throw refusal(key, "breaks an invariant: " + violation.get());
    }
    try {
      bound.checkSize(value);
    } catch (IllegalArgumentException e) {
      throw refusal(key, "cannot be stored. " + e.getMessage());
    }
    if (!expires()) {
      return value;
    }
    if (deadline == null) {
      throw refusal(key, "has no deadline, which a table with expiry needs");
    }
    return new Expiring(value, deadline);
  }

  @SuppressWarnings("unchecked") // The stored types were checked against the table's.
  <R> R decode(RowKey key, Object stored, TableReader.RowFactory<K, V, R> factory) {
    return stored instanceof Expiring row
        ? factory.create((K) bound.keyOf(key), (V) row.value(), row.deadline())
        : factory.create((K) bound.keyOf(key), (V) stored, null);
  }

  IllegalArgumentException refusal(RowKey key, String problem) {
    return new IllegalArgumentException("The row with " + bound.describe(key) + " " + problem);
  }
}

package io.flinktsp.internal.flink.savepoint;

import io.flinktsp.internal.definition.Serializers;
import io.flinktsp.internal.format.BlockSerializer;
import io.flinktsp.internal.format.ExpiringSerializer;
import io.flinktsp.internal.row.Rows;
import java.util.Optional;
import org.apache.flink.api.common.state.ValueStateDescriptor;
import org.apache.flink.api.common.typeutils.base.array.BytePrimitiveArraySerializer;

/** The names and types of a shard's keyed state. */
final class ShardStates {
  private static final String BLOCKS = "blocks/";

  private ShardStates() {}

  static String uid(String operator) {
    return "tsp/" + operator + "/shard";
  }

  static Optional<String> operatorOf(String uid) {
    return between("tsp/", uid, "/shard");
  }

  static ValueStateDescriptor<byte[]> header() {
    return new ValueStateDescriptor<>("header", BytePrimitiveArraySerializer.INSTANCE);
  }

  static ValueStateDescriptor<Object> rows(Serializers serializers, int table, String name) {
    return new ValueStateDescriptor<>(
        rowsName(name), ExpiringSerializer.storedValues(serializers, table));
  }

  static ValueStateDescriptor<Rows> blocks(Serializers serializers, int table, String name) {
    return new ValueStateDescriptor<>(
        blocksName(name),
        new BlockSerializer(
            name, serializers.keys(table), ExpiringSerializer.storedValues(serializers, table)));
  }

  static String rowsName(String table) {
    return "rows/" + table;
  }

  static String blocksName(String table) {
    return BLOCKS + table;
  }

  static Optional<String> tableOf(String state) {
    return between(BLOCKS, state, "");
  }

  static Optional<String> functionOf(String state) {
    return between("unreleased/", state, "");
  }

  private static Optional<String> between(String prefix, String text, String suffix) {
    int end = text.length() - suffix.length();
    return end > prefix.length() && text.startsWith(prefix) && text.endsWith(suffix)
        ? Optional.of(text.substring(prefix.length(), end))
        : Optional.empty();
  }
}

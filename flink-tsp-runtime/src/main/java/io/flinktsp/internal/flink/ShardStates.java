package io.flinktsp.internal.flink;

import io.flinktsp.internal.format.BlockSerializer;
import io.flinktsp.internal.format.RowKeySerializer;
import io.flinktsp.internal.format.StoredBundleSerializer;
import io.flinktsp.internal.key.RowKey;
import java.util.List;
import java.util.Optional;
import org.apache.flink.api.common.state.MapStateDescriptor;
import org.apache.flink.api.common.state.ValueStateDescriptor;
import org.apache.flink.api.common.typeinfo.TypeInformation;
import org.apache.flink.api.common.typeutils.base.LongSerializer;
import org.apache.flink.api.common.typeutils.base.array.BytePrimitiveArraySerializer;
import org.apache.flink.runtime.state.KeyGroupRangeAssignment;
import org.apache.flink.streaming.api.environment.StreamExecutionEnvironment;

/**
 * The names and types of a shard's keyed state, for the shard and for whatever opens a savepoint.
 */
public final class ShardStates {
  private static final String OPERATOR = "tsp/";
  private static final String SHARD = "/shard";
  private static final String BLOCKS = "blocks/";
  private static final String VALUES = "values/";
  private static final String PAGES = "pages/";
  private static final String FORMAT_ONE_ROWS = "rows/";
  private static final String UNRELEASED = "unreleased/";

  private ShardStates() {}

  public static String uid(String operator) {
    return OPERATOR + operator + SHARD;
  }

  /** Returns the number of key groups that a job gives its shards. */
  public static int keyGroupsIn(StreamExecutionEnvironment env) {
    return env.getMaxParallelism() > 0
        ? env.getMaxParallelism()
        : KeyGroupRangeAssignment.DEFAULT_LOWER_BOUND_MAX_PARALLELISM;
  }

  public static TypeInformation<RowKey> keyType() {
    return new InternalType<>(RowKey.class, config -> new RowKeySerializer());
  }

  public static ValueStateDescriptor<byte[]> header() {
    return new ValueStateDescriptor<>("header", BytePrimitiveArraySerializer.INSTANCE);
  }

  /** Holds a table row by row, as the bytes that the description of its blocks explains. */
  public static ValueStateDescriptor<byte[]> values(String table) {
    return new ValueStateDescriptor<>(VALUES + table, BytePrimitiveArraySerializer.INSTANCE);
  }

  /**
   * Holds the pages of an ordered table, but for the roots, which stand where a plain one has its
   * rows.
   */
  public static ValueStateDescriptor<byte[]> pages(String table) {
    return new ValueStateDescriptor<>(PAGES + table, BytePrimitiveArraySerializer.INSTANCE);
  }

  static ValueStateDescriptor<Object> formatOneRows(String table, RetiredSerializer serializer) {
    return new ValueStateDescriptor<>(FORMAT_ONE_ROWS + table, serializer);
  }

  /** Holds rows on their way to new owners during a restore, and is empty in every snapshot. */
  static MapStateDescriptor<Long, byte[]> moving() {
    return new MapStateDescriptor<>(
        "moving", LongSerializer.INSTANCE, BytePrimitiveArraySerializer.INSTANCE);
  }

  public static ValueStateDescriptor<Object> blocks(String table, BlockSerializer serializer) {
    return new ValueStateDescriptor<>(blocksName(table), serializer);
  }

  static MapStateDescriptor<Long, Object> unreleased(
      String function, StoredBundleSerializer serializer) {
    return new MapStateDescriptor<>(UNRELEASED + function, LongSerializer.INSTANCE, serializer);
  }

  /** Returns the names of all states that a table can have. */
  public static List<String> namesOf(String table) {
    return List.of(BLOCKS + table, VALUES + table, PAGES + table, FORMAT_ONE_ROWS + table);
  }

  public static String blocksName(String table) {
    return BLOCKS + table;
  }

  /** Returns the operator whose shard has this uid, if it is a shard's. */
  public static Optional<String> operatorOf(String uid) {
    return between(OPERATOR, uid, SHARD);
  }

  /** Returns the table whose blocks a state holds, if it holds any. */
  public static Optional<String> tableOf(String state) {
    return between(BLOCKS, state, "");
  }

  /** Returns the function whose unreleased transactions a state holds, if it holds any. */
  public static Optional<String> functionOf(String state) {
    return between(UNRELEASED, state, "");
  }

  private static Optional<String> between(String prefix, String text, String suffix) {
    int end = text.length() - suffix.length();
    return end > prefix.length() && text.startsWith(prefix) && text.endsWith(suffix)
        ? Optional.of(text.substring(prefix.length(), end))
        : Optional.empty();
  }
}

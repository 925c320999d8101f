package io.flinktsp.internal.flink.savepoint;

import io.flinktsp.api.Table;
import io.flinktsp.internal.definition.Settings;
import io.flinktsp.internal.format.RowKeySerializer;
import java.io.IOException;
import java.io.Serializable;
import java.util.List;
import java.util.Set;
import org.apache.flink.api.common.serialization.SerializerConfig;
import org.jspecify.annotations.Nullable;

/**
 * What the tasks of a writing job are told.
 *
 * @param source the savepoint that everything else comes from, if any
 * @param written the tables that get new rows, by the indexes that encoded rows have
 * @param removed the stored tables whose rows are left out, also those that are written anew
 * @param keysGone the removed tables whose old keys mean nothing afterwards
 * @param frontier the frontier to store, or null for the one that there is
 * @param replay the commands to run on the state, if any
 */
record Plan(
    String operator,
    int keyGroups,
    @Nullable String source,
    List<Table<?, ?>> written,
    Set<String> removed,
    Set<String> keysGone,
    @Nullable Long frontier,
    @Nullable LogReplay replay,
    Target target,
    Settings settings,
    SerializerConfig config)
    implements Serializable {
  static final RowKeySerializer KEYS = new RowKeySerializer();

  <K, V> TableCodec<K, V> codecOf(Table<K, V> table) {
    return new TableCodec<>(table, settings, config);
  }

  @Nullable SavepointFiles openSource() throws IOException {
    return source == null ? null : SavepointFiles.at(source);
  }
}

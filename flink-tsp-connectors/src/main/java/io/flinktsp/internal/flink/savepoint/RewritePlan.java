package io.flinktsp.internal.flink.savepoint;

import io.flinktsp.api.Table;
import io.flinktsp.internal.definition.Settings;
import io.flinktsp.internal.format.RowKeySerializer;
import java.io.IOException;
import java.io.Serializable;
import java.util.HashSet;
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
 * @param frontier the frontier to store, or null for the one that there is
 * @param replay the commands to run on the state, if any
 */
record RewritePlan(
    String operator,
    int keyGroups,
    @Nullable String source,
    List<Table<?, ?>> written,
    Set<String> removed,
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

  /** Returns the removed tables that nothing takes the place of. */
  Set<String> dropped() {
    Set<String> dropped = new HashSet<>(removed);
    written.forEach(table -> dropped.remove(table.name()));
    return dropped;
  }

  @Nullable SavepointFiles openSource() throws IOException {
    return source == null ? null : SavepointFiles.at(source);
  }
}

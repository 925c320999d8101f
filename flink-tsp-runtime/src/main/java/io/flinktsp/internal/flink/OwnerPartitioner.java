package io.flinktsp.internal.flink;

import io.flinktsp.api.Table;
import io.flinktsp.internal.definition.Definition;
import io.flinktsp.internal.key.KeyCodec;
import io.flinktsp.internal.key.KeyComponents;
import io.flinktsp.internal.key.RowKey;
import org.apache.flink.api.common.functions.Partitioner;
import org.jspecify.annotations.Nullable;

/** Sends each key of a table to the subtask with the index of the shard that owns its row. */
public final class OwnerPartitioner<K> implements Partitioner<K> {
  private static final long serialVersionUID = 1L;

  private final Table<K, ?> table;
  private final int keyGroups;

  private transient @Nullable Codecs codecs;

  private record Codecs(KeyCodec keys, KeyComponents components) {}

  public OwnerPartitioner(Table<K, ?> table, int keyGroups) {
    Definition.checkTable(table);
    if (table.isReference() || table.isCounter()) {
      throw new IllegalArgumentException(
          "Table '" + table.name() + "' is on every shard, so no shard owns its rows");
    }
    this.table = table;
    this.keyGroups = keyGroups;
  }

  @Override
  public synchronized int partition(K key, int shards) {
    if (codecs == null) {
      KeyCodec keys = KeyCodec.of(table);
      codecs = new Codecs(keys, new KeyComponents(table, keys));
    }
    Codecs own = codecs;
    RowKey slotKey =
        table.isOrdered()
            ? own.components.partitionOfKey(own.keys.encode(key))
            : own.keys.rowKeyOf(key);
    FlinkKeyGroups groups = new FlinkKeyGroups(keyGroups);
    return groups.shardOf(groups.groupOf(slotKey.code()), shards);
  }
}

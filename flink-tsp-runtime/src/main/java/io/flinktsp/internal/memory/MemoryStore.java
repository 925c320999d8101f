package io.flinktsp.internal.memory;

import io.flinktsp.internal.bundle.Bundle;
import io.flinktsp.internal.definition.Definition;
import io.flinktsp.internal.definition.Serializers;
import io.flinktsp.internal.format.StoredBundle;
import io.flinktsp.internal.format.StoredBundleSerializer;
import io.flinktsp.internal.row.RowCache;
import io.flinktsp.internal.row.RowKey;
import io.flinktsp.internal.row.RowStore;
import io.flinktsp.internal.row.WriteBackCache;
import io.flinktsp.internal.shard.Progress;
import io.flinktsp.internal.shard.ShardStore;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import org.apache.flink.api.common.typeutils.TypeSerializer;
import org.jspecify.annotations.Nullable;

/** A shard's state as bytes in memory. */
public final class MemoryStore implements ShardStore {
  private final Definition definition;
  private final Serializers serializers;
  private final List<Map<RowKey, byte[]>> tables;
  private final List<Unreleased> unreleased = new ArrayList<>();
  private long frontier = Long.MIN_VALUE;

  public MemoryStore(Definition definition, Serializers serializers) {
    this.definition = definition;
    this.serializers = serializers;
    tables = definition.tables().stream().<Map<RowKey, byte[]>>map(t -> new HashMap<>()).toList();
  }

  @Override
  public RowCache openTable(int table) {
    Map<RowKey, byte[]> rows = tables.get(table);
    TypeSerializer<Object> values = serializers.values(table);
    RowStore store =
        new RowStore() {
          @Override
          public @Nullable Object read(RowKey key) {
            byte[] bytes = rows.get(key);
            return bytes == null ? null : Wire.read(values, bytes);
          }

          @Override
          public void write(RowKey key, @Nullable Object value) {
            if (value == null) {
              rows.remove(key);
            } else {
              rows.put(key, Wire.write(values, value));
            }
          }
        };
    return new WriteBackCache(
        serializers.isPacked(table), store, definition.settings().cacheRows());
  }

  @Override
  public Progress restore() {
    List<Bundle> bundles = new ArrayList<>();
    for (Unreleased stored : unreleased) {
      bundles.add(
          Wire.read(serializerOf(stored.input), stored.bytes).restore(definition, stored.input));
    }
    return new Progress(frontier, bundles);
  }

  @Override
  public void save(Progress progress) {
    frontier = progress.frontier();
    unreleased.clear();
    for (Bundle bundle : progress.unreleased()) {
      StoredBundle stored = new StoredBundle(definition.tableNames(), bundle);
      unreleased.add(
          new Unreleased(bundle.input(), Wire.write(serializerOf(bundle.input()), stored)));
    }
  }

  private StoredBundleSerializer serializerOf(int input) {
    return new StoredBundleSerializer(serializers.events(input));
  }

  @SuppressWarnings("ArrayRecordComponent") // Never compared.
  private record Unreleased(int input, byte[] bytes) {}
}

package io.flinktsp.internal.flink;

import io.flinktsp.internal.definition.Serializers;
import io.flinktsp.internal.row.BlockStore;
import io.flinktsp.internal.row.ResidentCache;
import io.flinktsp.internal.row.RowCache;
import io.flinktsp.internal.row.RowKey;
import io.flinktsp.internal.row.RowStore;
import io.flinktsp.internal.row.Rows;
import io.flinktsp.internal.row.WriteBackCache;
import java.io.IOException;
import java.util.List;
import java.util.stream.Stream;
import org.apache.flink.api.common.state.ValueState;
import org.jspecify.annotations.Nullable;

/**
 * One table in keyed state. It is kept in blocks on the heap backend and row by row on any other. A
 * savepoint may come from either kind, so opening moves whatever is in the other layout over.
 */
final class KeyedTable implements RowStore, BlockStore {
  private final KeyedScope scope;
  private final boolean packed;
  private final String rowsName;
  private final ValueState<Rows> blocks;
  private final ValueState<Object> rows;

  KeyedTable(KeyedScope scope, String name, int table, Serializers serializers) throws Exception {
    this.scope = scope;
    packed = serializers.isPacked(table);
    rowsName = ShardStates.rowsName(name);
    blocks = scope.state(ShardStates.blocks(serializers, table, name));
    rows = scope.state(ShardStates.rows(serializers, table, name));
  }

  RowCache open(int cacheRows) throws Exception {
    if (!scope.isOnHeap()) {
      moveBlocksTo(this::write);
      return new WriteBackCache(packed, this, cacheRows);
    }
    // What is moved counts as written, so the next snapshot has it in blocks again.
    RowCache cache = new ResidentCache(packed, this, scope.keyGroups());
    RowSink toCache = (key, value) -> cache.write(cache.slot(key.code(), key.body()), value);
    moveBlocksTo(toCache);
    for (RowKey key : keys().toList()) {
      toCache.accept(key, read(key));
      rows.clear();
    }
    return cache;
  }

  @Override
  public @Nullable Object read(RowKey key) throws IOException {
    scope.selectRow(key);
    return rows.value();
  }

  @Override
  public @Nullable Reader newReader() {
    return scope.newReaderOf(rows);
  }

  @Override
  public void write(RowKey key, @Nullable Object value) throws IOException {
    scope.selectRow(key);
    if (value == null) {
      rows.clear();
    } else {
      rows.update(value);
    }
  }

  /** RocksDB sorts by key group and then by key. Keys that are counted up fit in the bits left. */
  @Override
  public long placeOf(long code) {
    int groupBits = Integer.SIZE - Integer.numberOfLeadingZeros(scope.keyGroups().count());
    return (long) scope.keyGroups().groupOf(code) << (Long.SIZE - 1 - groupBits)
        | (code << Integer.SIZE) >>> (1 + groupBits);
  }

  @Override
  public Stream<RowKey> keys() {
    return scope.keysOf(rowsName);
  }

  @Override
  public void replace(List<Rows> newBlocks) throws IOException {
    for (int group : scope.ownGroups()) {
      scope.selectGroup(group);
      Rows block = newBlocks.get(group);
      if (block.size() == 0) {
        blocks.clear();
      } else {
        blocks.update(block);
      }
    }
  }

  private void moveBlocksTo(RowSink sink) throws Exception {
    for (int group : scope.ownGroups()) {
      scope.selectGroup(group);
      Rows block = blocks.value();
      if (block != null) {
        blocks.clear();
        for (int slot = 0; slot < block.size(); slot++) {
          sink.accept(block.key(slot), block.value(slot));
        }
      }
    }
  }

  private interface RowSink {
    void accept(RowKey key, @Nullable Object value) throws Exception;
  }
}

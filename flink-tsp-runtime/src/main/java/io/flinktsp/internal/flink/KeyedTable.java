package io.flinktsp.internal.flink;

import io.flinktsp.internal.key.RowKey;
import io.flinktsp.internal.store.BlockState;
import io.flinktsp.internal.store.CachedTable;
import io.flinktsp.internal.store.ResidentTable;
import io.flinktsp.internal.store.RowSink;
import io.flinktsp.internal.store.RowState;
import io.flinktsp.internal.store.Rows;
import io.flinktsp.internal.store.TableStore;
import java.io.IOException;
import java.io.Reader;
import java.util.Iterator;
import java.util.List;
import java.util.stream.Stream;
import org.apache.flink.api.common.typeutils.TypeSerializer;
import org.apache.flink.core.memory.DataInputDeserializer;
import org.apache.flink.core.memory.DataOutputSerializer;
import org.jspecify.annotations.Nullable;

/**
 * One table in keyed state. It is kept in blocks on the heap backend and row by row on any other.
 */
final class KeyedTable implements RowState, BlockState {
  private final KeyedScope scope;
  private final boolean packed;
  private final TableStates states;
  private final TypeSerializer<Object> entries;
  private final DataOutputSerializer buffer = new DataOutputSerializer(256);

  KeyedTable(KeyedScope scope, TableStates states, boolean packed) {
    this.scope = scope;
    this.states = states;
    this.packed = packed;
    if (!scope.isOnHeap()) {
      states.keepValuesIfUnchanged();
    }
    entries = states.entrySerializer();
  }

  TableStore newCache(int cacheRows) {
    return scope.isOnHeap()
        ? new ResidentTable(packed, this, scope.keyGroups())
        : new CachedTable(packed, this, cacheRows);
  }

  /** Takes out all restored rows that cannot stay as they are stored. */
  void drainTo(RowSink sink) throws Exception {
    for (TableStates.Part part : states.parts()) {
      try (Stream<RowKey> keys = scope.keysOf(part.name())) {
        for (Iterator<RowKey> each = keys.iterator(); each.hasNext(); ) {
          RowKey key = each.next();
          scope.selectRow(key);
          Object held = part.state().value();
          part.state().clear();
          part.reader().read(key, held, sink);
        }
      }
    }
  }

  @Override
  public @Nullable Object read(RowKey key) throws IOException {
    scope.selectRow(key);
    return valueIn(states.values().value(), entries);
  }

  @Override
  public @Nullable Reader newReader() {
    KeyedScope.BytesReader bytes = scope.newReaderOf(states.values());
    TypeSerializer<Object> own = entries.duplicate();
    return bytes == null ? null : key -> valueIn(bytes.read(key), own);
  }

  @Override
  public void write(RowKey key, @Nullable Object value) throws IOException {
    scope.selectRow(key);
    if (value == null) {
      states.values().clear();
    } else {
      buffer.clear();
      entries.serialize(value, buffer);
      states.values().update(buffer.getCopyOfBuffer());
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
    return scope.keysOf(states.valuesName());
  }

  @Override
  public void replace(List<Rows> newBlocks) throws IOException {
    for (int group : scope.ownGroups()) {
      scope.selectGroup(group);
      Rows block = newBlocks.get(group);
      if (block.size() == 0) {
        states.blocks().clear();
      } else {
        states.blocks().update(block);
      }
    }
  }

  private static @Nullable Object valueIn(
      byte @Nullable [] bytes, TypeSerializer<Object> serializer) throws IOException {
    return bytes == null ? null : serializer.deserialize(new DataInputDeserializer(bytes));
  }
}

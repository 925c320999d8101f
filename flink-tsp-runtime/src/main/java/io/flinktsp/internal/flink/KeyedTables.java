package io.flinktsp.internal.flink;

import io.flinktsp.internal.definition.Serializers;
import io.flinktsp.internal.key.KeyGroups;
import io.flinktsp.internal.key.RowKey;
import io.flinktsp.internal.store.BoundTable;
import io.flinktsp.internal.store.DirectAccess;
import io.flinktsp.internal.store.ResidentTable;
import io.flinktsp.internal.store.RowSink;
import io.flinktsp.internal.store.Rows;
import io.flinktsp.internal.store.SlotContent;
import io.flinktsp.internal.store.TableStore;
import java.io.IOException;
import java.util.Iterator;
import java.util.List;
import java.util.stream.Stream;
import org.apache.flink.api.common.state.ValueState;
import org.apache.flink.api.common.state.ValueStateDescriptor;
import org.apache.flink.api.common.typeutils.TypeSerializer;
import org.apache.flink.runtime.state.KeyGroupRange;
import org.apache.flink.runtime.state.KeyedStateBackend;

/**
 * Opens tables on keyed state: in blocks on the heap backend, and entry by entry on any other.
 * Reference tables and counters are in blocks on all.
 */
public final class KeyedTables {
  private final KeyedScope scope;
  private final Serializers serializers;

  /** How many slots share the heap. */
  private final int slots;

  KeyedTables(KeyedScope scope, Serializers serializers, int slots) {
    this.scope = scope;
    this.serializers = serializers;
    this.slots = slots;
  }

  /** Takes a backend that is not a running job's. */
  public static KeyedTables on(
      KeyedStateBackend<RowKey> backend, int keyGroups, Serializers serializers) {
    return new KeyedTables(new KeyedScope(backend, new FlinkKeyGroups(keyGroups)), serializers, 1);
  }

  /** Returns a table that is kept entry by entry, in states whose names have the given prefix. */
  public TableStore openEntries(int table, String prefix, TypeSerializer<Object> rows)
      throws Exception {
    String name = serializers.table(table).name();
    SlotContent content = serializers.slotContent(table);
    KeyedEntries values = entries(prefix, ShardStates.values(name));
    KeyedEntries pages =
        content == SlotContent.PARTITIONS ? entries(prefix, ShardStates.pages(name)) : values;
    return TableStore.cached(
        content, values, pages, scope.keyGroups(), rows, serializers.cacheLimits(table, slots));
  }

  /**
   * Returns a table with the restored rows that stay on this shard, and gives the others to {@code
   * moving}. What is put into the table counts as written, so the next snapshot has it again.
   */
  TableStore restore(int table, BoundTable bound, TableStates states, MovingRows moving)
      throws Exception {
    boolean staysHere = states.keepsOwners();
    TableStore store;
    if (scope.isOnHeap() || bound.table().isReference() || bound.table().isCounter()) {
      // Only the owner of a reference row saves it, and any shard may keep a counter's part.
      staysHere = bound.table().isCounter() || (staysHere && !bound.table().isReference());
      store =
          new ResidentTable(
              serializers.slotContent(table),
              blocks -> replace(states.blocks(), blocks),
              bound.table().isCounter()
                  ? new OwnGroups(scope.keyGroups(), scope.ownGroups())
                  : scope.keyGroups());
    } else {
      // New pages would take the numbers of old ones that have yet to be read.
      staysHere &= states.keepEntriesIfUnchanged() || !bound.isOrdered();
      store = openEntries(table, "", states.rowSerializer());
    }
    RowSink sink = staysHere ? new DirectAccess(bound, store)::restore : moving.sinkFor(table);
    drain(states, sink);
    moving.flush(table);
    return store;
  }

  /** Takes all restored rows out of the states. */
  void drain(TableStates states, RowSink sink) throws Exception {
    for (TableStates.Part part : states.parts()) {
      drain(part, sink);
    }
  }

  private void drain(TableStates.Part part, RowSink sink) throws Exception {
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

  private void replace(ValueState<Object> state, List<Rows> blocks) throws IOException {
    for (int group : scope.ownGroups()) {
      scope.selectGroup(group);
      Rows block = blocks.get(group);
      if (block.size() == 0) {
        state.clear();
      } else {
        state.update(block);
      }
    }
  }

  private KeyedEntries entries(String prefix, ValueStateDescriptor<byte[]> real) throws Exception {
    return new KeyedEntries(
        scope, new ValueStateDescriptor<>(prefix + real.getName(), real.getSerializer()));
  }

  /** Puts every key in one of a shard's own groups. */
  private record OwnGroups(KeyGroups all, KeyGroupRange own) implements KeyGroups {
    @Override
    public int count() {
      return all.count();
    }

    @Override
    public int groupOf(long code) {
      return own.getStartKeyGroup() + all.groupOf(code) % own.getNumberOfKeyGroups();
    }

    @Override
    public int shardOf(int group, int shards) {
      return all.shardOf(group, shards);
    }
  }
}

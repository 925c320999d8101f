package io.flinktsp.internal.flink.savepoint;

import static java.util.Objects.requireNonNull;

import io.flinktsp.api.Table;
import io.flinktsp.internal.definition.Definition;
import io.flinktsp.internal.flink.FlinkKeyGroups;
import io.flinktsp.internal.flink.KeyedBackends;
import io.flinktsp.internal.flink.KeyedTables;
import io.flinktsp.internal.flink.Replays;
import io.flinktsp.internal.flink.ShardStates;
import io.flinktsp.internal.format.Header;
import io.flinktsp.internal.key.RowKey;
import io.flinktsp.internal.log.BlockReader;
import io.flinktsp.internal.shard.Replay;
import io.flinktsp.internal.store.DirectAccess;
import io.flinktsp.internal.store.TableStore;
import io.flinktsp.internal.type.VarInts;
import java.io.IOException;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;
import org.apache.flink.api.common.state.ValueState;
import org.apache.flink.api.common.state.ValueStateDescriptor;
import org.apache.flink.core.execution.SavepointFormatType;
import org.apache.flink.core.fs.CloseableRegistry;
import org.apache.flink.core.memory.DataInputDeserializer;
import org.apache.flink.runtime.checkpoint.SavepointType;
import org.apache.flink.runtime.state.CheckpointStorageLocation;
import org.apache.flink.runtime.state.CheckpointStreamWithResultProvider;
import org.apache.flink.runtime.state.CheckpointableKeyedStateBackend;
import org.apache.flink.runtime.state.CheckpointedStateScope;
import org.apache.flink.runtime.state.FullSnapshotAsyncWriter;
import org.apache.flink.runtime.state.FullSnapshotResources;
import org.apache.flink.runtime.state.KeyedStateHandle;
import org.apache.flink.runtime.state.VoidNamespace;
import org.apache.flink.runtime.state.VoidNamespaceSerializer;
import org.apache.flink.runtime.state.metainfo.StateMetaInfoSnapshot;

/**
 * A backend with a shard's old state and the new rows. Flink can neither delete a state nor change
 * its type, so new tables are staged under other names, and {@link EditedState} sorts that out.
 */
final class StagingBackend implements AutoCloseable {
  /** Zero is the lowest code in its group, and so that group's own key. */
  private static final RowKey FIRST_HEADER = new RowKey(0, null);

  private final RewritePlan plan;
  private final CheckpointableKeyedStateBackend<RowKey> backend;
  private final Map<String, StateMetaInfoSnapshot> restored;
  private final List<Staged> staged = new ArrayList<>();

  private final DataInputDeserializer in = new DataInputDeserializer();

  private record Staged(TableCodec<?, ?> codec, TableStore store, DirectAccess rows) {}

  StagingBackend(
      RewritePlan plan,
      CheckpointableKeyedStateBackend<RowKey> backend,
      Map<String, StateMetaInfoSnapshot> restored) {
    this.plan = plan;
    this.backend = backend;
    this.restored = new HashMap<>(restored);
  }

  void open() throws Exception {
    updateHeaders();
    for (Table<?, ?> table : plan.written()) {
      TableCodec<?, ?> codec = plan.codecOf(table);
      // It stays empty, but is where a restore finds the table's format.
      state(EditedState.staged(codec.blocks()));
      TableStore store =
          KeyedTables.on(backend, plan.keyGroups(), codec.serializers())
              .openEntries(0, EditedState.STAGED, codec.values());
      staged.add(new Staged(codec, store, new DirectAccess(codec.bound(), store)));
    }
  }

  /** Takes a row as {@link Load} encoded it. */
  void put(byte[] row) throws Exception {
    in.setBuffer(row);
    Staged table = staged.get(VarInts.readInt(in));
    RowKey key = RewritePlan.KEYS.deserialize(in);
    if (!table.rows.add(key, table.codec.values().deserialize(in))) {
      throw table.codec.refusal(key, "is given twice");
    }
  }

  /** Runs a command log on the state, all of which must be here. */
  void replay(LogReplay replay, ClassLoader classLoader) throws Exception {
    try (Replay running =
        Replays.on(backend, plan.keyGroups(), replay.definition(), plan.config(), classLoader)) {
      running.open();
      LogFiles.read(
          replay.folder(),
          replay.from(),
          block -> running.run(new BlockReader(block, classLoader)));
      running.finish();
    }
    // These states have the serializers of today now.
    Definition definition = replay.definition();
    restored
        .keySet()
        .removeIf(
            state ->
                ShardStates.functionOf(state)
                    .filter(
                        name ->
                            definition.functions().stream()
                                .anyMatch(function -> function.name().equals(name)))
                    .isPresent());
    for (String table : definition.tableNames()) {
      ShardStates.namesOf(table).forEach(restored::remove);
    }
  }

  /** Writes one file of a canonical savepoint. */
  KeyedStateHandle write(CloseableRegistry cancelables) throws Exception {
    for (Staged table : staged) {
      table.store.save();
    }
    CheckpointStorageLocation location = plan.target().open();
    FullSnapshotResources<RowKey> all = backend.savepoint().getSnapshotResources();
    try {
      // The heap backend writes its objects anew. Any other hands back the bytes that it restored,
      // which only the stored serializers describe if a class has changed since.
      boolean keepsBytes = KeyedBackends.holdsBytes(backend);
      var writer =
          new FullSnapshotAsyncWriter<>(
              SavepointType.savepoint(SavepointFormatType.CANONICAL),
              () ->
                  CheckpointStreamWithResultProvider.createSimpleStream(
                      CheckpointedStateScope.EXCLUSIVE, location),
              new EditedState(plan, all, keepsBytes ? restored : Map.of()));
      return requireNonNull(writer.get(cancelables).getJobManagerOwnedSnapshot());
    } finally {
      all.release();
    }
  }

  @Override
  public void close() throws IOException {
    try {
      backend.close();
    } finally {
      backend.dispose();
    }
  }

  /** Parses each header even if it stays, so that a newer format is refused. */
  private void updateHeaders() throws Exception {
    ValueState<byte[]> state = state(ShardStates.header());
    List<RowKey> keys;
    try (Stream<RowKey> found =
        backend.getKeys(ShardStates.header().getName(), VoidNamespace.INSTANCE)) {
      keys = found.toList();
    }
    for (RowKey key : keys) {
      backend.setCurrentKey(key);
      state.update(edit(Header.fromBytes(state.value())).toBytes());
    }
    int firstGroup = new FlinkKeyGroups(plan.keyGroups()).groupOf(FIRST_HEADER.code());
    if (restored.isEmpty() && backend.getKeyGroupRange().contains(firstGroup)) {
      backend.setCurrentKey(FIRST_HEADER);
      state.update(edit(Header.NONE).toBytes());
    }
  }

  private Header edit(Header header) {
    if (plan.replay() != null) {
      return header.withoutReads();
    }
    Long frontier = plan.frontier();
    return frontier == null ? header : header.withFrontier(frontier);
  }

  private <T> ValueState<T> state(ValueStateDescriptor<T> descriptor) throws Exception {
    return backend.getPartitionedState(
        VoidNamespace.INSTANCE, VoidNamespaceSerializer.INSTANCE, descriptor);
  }
}

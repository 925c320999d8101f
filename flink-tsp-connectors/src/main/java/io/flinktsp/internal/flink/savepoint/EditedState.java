package io.flinktsp.internal.flink.savepoint;

import io.flinktsp.internal.flink.ShardStates;
import io.flinktsp.internal.key.RowKey;
import io.flinktsp.internal.store.HiddenTables;
import java.io.IOException;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.stream.Collectors;
import org.apache.flink.api.common.state.ValueStateDescriptor;
import org.apache.flink.api.common.typeutils.TypeSerializer;
import org.apache.flink.runtime.state.FullSnapshotResources;
import org.apache.flink.runtime.state.KeyGroupRange;
import org.apache.flink.runtime.state.KeyValueStateIterator;
import org.apache.flink.runtime.state.StreamCompressionDecorator;
import org.apache.flink.runtime.state.metainfo.StateMetaInfoSnapshot;

/**
 * A backend's snapshot without the removed tables, and with the staged ones under their real names.
 * Every other entry passes as bytes, so a rewrite keeps state of which it knows nothing.
 */
final class EditedState implements FullSnapshotResources<RowKey> {
  static final String STAGED = "staged/";
  private static final int LEFT_OUT = -1;

  private final FullSnapshotResources<RowKey> all;
  private final List<StateMetaInfoSnapshot> kept = new ArrayList<>();

  /** For each of the backend's states, its index among the kept ones. */
  private final int[] newIds;

  private final UnreleasedCheck check;

  /** Takes the descriptions that are to stand for the backend's own, by the name of the state. */
  EditedState(
      RewritePlan plan,
      FullSnapshotResources<RowKey> all,
      Map<String, StateMetaInfoSnapshot> stored)
      throws IOException {
    this.all = all;
    Set<String> leftOut =
        plan.removed().stream()
            .flatMap(table -> ShardStates.namesOf(table).stream())
            .collect(Collectors.toSet());
    List<StateMetaInfoSnapshot> states = all.getMetaInfoSnapshots();
    newIds = new int[states.size()];
    for (int id = 0; id < newIds.length; id++) {
      StateMetaInfoSnapshot state = states.get(id);
      String name = state.getName();
      newIds[id] = leftOut.contains(name) || isOutdated(name, plan) ? LEFT_OUT : kept.size();
      if (newIds[id] != LEFT_OUT) {
        kept.add(name.startsWith(STAGED) ? unstaged(state) : stored.getOrDefault(name, state));
      }
    }
    check = new UnreleasedCheck(plan, kept);
  }

  static <T> ValueStateDescriptor<T> staged(ValueStateDescriptor<T> real) {
    return new ValueStateDescriptor<>(STAGED + real.getName(), real.getSerializer());
  }

  @Override
  public List<StateMetaInfoSnapshot> getMetaInfoSnapshots() {
    return kept;
  }

  @Override
  public KeyValueStateIterator createKVStateIterator() throws IOException {
    Entries entries = new Entries(all.createKVStateIterator());
    try {
      entries.settle();
    } catch (IOException | RuntimeException e) {
      entries.close();
      throw e;
    }
    return entries;
  }

  @Override
  public KeyGroupRange getKeyGroupRange() {
    return all.getKeyGroupRange();
  }

  @Override
  public TypeSerializer<RowKey> getKeySerializer() {
    return all.getKeySerializer();
  }

  @Override
  public StreamCompressionDecorator getStreamCompressionDecorator() {
    return all.getStreamCompressionDecorator();
  }

  @Override
  public void release() {
    all.release();
  }

  /**
   * The next restore builds the indexes of a table that has new rows, and starts its history
   * afresh. Another frontier may bring back expired rows whose entries are gone, so it too needs
   * new indexes.
   */
  private static boolean isOutdated(String state, RewritePlan plan) {
    String table = state.substring(state.indexOf('/') + 1);
    return (plan.frontier() != null && HiddenTables.isIndex(table))
        || plan.removed().stream().anyMatch(removed -> HiddenTables.isDerived(table, removed));
  }

  private static StateMetaInfoSnapshot unstaged(StateMetaInfoSnapshot state) {
    return new StateMetaInfoSnapshot(
        state.getName().substring(STAGED.length()),
        state.getBackendStateType(),
        state.getOptionsImmutable(),
        state.getSerializerSnapshotsImmutable());
  }

  private final class Entries implements KeyValueStateIterator {
    private final KeyValueStateIterator source;

    // Of the last entry that was kept, which need not be the source's last.
    private int lastGroup = -1;
    private int lastId = LEFT_OUT;

    Entries(KeyValueStateIterator source) {
      this.source = source;
    }

    @Override
    public void next() throws IOException {
      lastGroup = keyGroup();
      lastId = kvStateId();
      source.next();
      settle();
    }

    /** Moves on to an entry that is kept, unless this is one. */
    void settle() throws IOException {
      while (source.isValid() && kvStateId() == LEFT_OUT) {
        source.next();
      }
      if (source.isValid()) {
        check.see(kvStateId(), source);
      }
    }

    @Override
    public int keyGroup() {
      return source.keyGroup();
    }

    @Override
    public byte[] key() {
      return source.key();
    }

    @Override
    public byte[] value() {
      return source.value();
    }

    @Override
    public int kvStateId() {
      return newIds[source.kvStateId()];
    }

    @Override
    public boolean isNewKeyValueState() {
      return kvStateId() != lastId;
    }

    @Override
    public boolean isNewKeyGroup() {
      return keyGroup() != lastGroup;
    }

    @Override
    public boolean isValid() {
      return source.isValid();
    }

    @Override
    public void close() {
      source.close();
    }
  }
}

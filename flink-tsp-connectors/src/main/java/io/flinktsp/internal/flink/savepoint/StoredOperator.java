package io.flinktsp.internal.flink.savepoint;

import static java.util.Objects.requireNonNull;

import io.flinktsp.internal.flink.ShardStates;
import io.flinktsp.internal.format.BlockSerializer;
import io.flinktsp.internal.format.ExpiringSerializer;
import io.flinktsp.internal.format.SortedRowsSerializer;
import java.io.IOException;
import java.io.InputStream;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import org.apache.flink.api.common.typeutils.TypeSerializerSnapshot;
import org.apache.flink.core.memory.DataInputViewStreamWrapper;
import org.apache.flink.runtime.checkpoint.OperatorState;
import org.apache.flink.runtime.checkpoint.StateAssignmentOperation;
import org.apache.flink.runtime.state.IncrementalKeyedStateHandle;
import org.apache.flink.runtime.state.KeyGroupRange;
import org.apache.flink.runtime.state.KeyGroupsStateHandle;
import org.apache.flink.runtime.state.KeyedBackendSerializationProxy;
import org.apache.flink.runtime.state.KeyedStateHandle;
import org.apache.flink.runtime.state.StreamStateHandle;
import org.apache.flink.runtime.state.metainfo.StateMetaInfoSnapshot;
import org.apache.flink.runtime.state.metainfo.StateMetaInfoSnapshot.CommonSerializerKeys;
import org.apache.flink.util.ExceptionUtils;

/** What a savepoint says about one transactional operator, short of its entries. */
public final class StoredOperator {
  private static final int KEYS = 0;
  private static final int VALUES = 1;

  private final SavepointFiles files;
  private final String name;
  private final OperatorState state;
  private final Map<String, StateMetaInfoSnapshot> states;

  private StoredOperator(SavepointFiles files, String name, OperatorState state)
      throws IOException {
    this.files = files;
    this.name = name;
    this.state = state;
    states = statesOf(allGroups());
  }

  public static StoredOperator of(SavepointFiles files, String name) throws IOException {
    OperatorState state =
        files
            .shardOf(name)
            .orElseThrow(
                () ->
                    new IllegalArgumentException(
                        "%s has no transactional operator '%s'. It has %s."
                            .formatted(files.folder(), name, files.operators())));
    if (state.isFullyFinished()) {
      throw new IllegalArgumentException(
          "'%s' had finished when %s was taken, so Flink stored none of its tables"
              .formatted(name, files.folder()));
    }
    return new StoredOperator(files, name, state);
  }

  public List<String> tables() {
    return states.keySet().stream().flatMap(s -> ShardStates.tableOf(s).stream()).sorted().toList();
  }

  SavepointFiles files() {
    return files;
  }

  String name() {
    return name;
  }

  int keyGroups() {
    return state.getMaxParallelism();
  }

  List<KeyedStateHandle> handles(KeyGroupRange groups) {
    return StateAssignmentOperation.getManagedKeyedStateHandles(state, groups);
  }

  KeyedStateHandle anyHandle() {
    return handles(allGroups()).get(0);
  }

  void checkHas(String table) {
    if (!tables().contains(table)) {
      throw new IllegalArgumentException(
          "'%s' has no table '%s' in %s. It has %s."
              .formatted(name, table, files.folder(), tables()));
    }
  }

  /** Tells whether the stored table of this one's name has the same bytes for each key. */
  private boolean hasKeysOf(TableCodec<?, ?> table) {
    return table
        .keys()
        .snapshotConfiguration()
        .resolveSchemaCompatibility(serializerOf(table, KEYS))
        .isCompatibleAsIs();
  }

  /**
   * Tells whether the keys that transactions have declared for the stored table hold for this one.
   */
  boolean isDeclaredLike(TableCodec<?, ?> table) {
    return hasKeysOf(table) && isWhole(table) == table.bound().isWhole();
  }

  private boolean isWhole(TableCodec<?, ?> table) {
    return serializerOf(table, VALUES) instanceof SortedRowsSerializer.Snapshot;
  }

  /** Throws unless a job with this table could restore the stored one. */
  void checkFits(TableCodec<?, ?> table) {
    checkHas(table.name());
    if (!hasKeysOf(table)) {
      throw misfit(table, "keys", table.table().keyType());
    }
    TypeSerializerSnapshot<Object> values = serializerOf(table, VALUES);
    if (isWhole(table) != table.bound().isWhole()) {
      throw new IllegalArgumentException(
          "Table '%s' was stored %s. Read it as it was."
              .formatted(table.name(), table.bound().isWhole() ? "partitioned" : "unpartitioned"));
    }
    if ((values instanceof ExpiringSerializer.Snapshot) != table.expires()) {
      throw new IllegalArgumentException(
          "Table '%s' was stored %s expiry. Read it as it was."
              .formatted(table.name(), table.expires() ? "without" : "with"));
    }
    if (table
        .values()
        .snapshotConfiguration()
        .resolveSchemaCompatibility(values)
        .isIncompatible()) {
      throw misfit(table, "values", table.table().valueType());
    }
  }

  /** Returns the keyed states by name, with their serializers as they were stored. */
  Map<String, StateMetaInfoSnapshot> statesOf(KeyGroupRange groups) throws IOException {
    Map<String, StateMetaInfoSnapshot> found = new HashMap<>();
    for (KeyedStateHandle handle : handles(groups)) {
      statesIn(handle).forEach(each -> found.putIfAbsent(each.getName(), each));
    }
    return found;
  }

  private List<StateMetaInfoSnapshot> statesIn(KeyedStateHandle handle) throws IOException {
    var proxy =
        new KeyedBackendSerializationProxy<>(Thread.currentThread().getContextClassLoader());
    try (InputStream in = descriptionOf(handle).openInputStream()) {
      proxy.read(new DataInputViewStreamWrapper(in));
    } catch (IOException | RuntimeException e) {
      Optional<ClassNotFoundException> missing =
          ExceptionUtils.findThrowable(e, ClassNotFoundException.class);
      if (missing.isEmpty()) {
        throw e;
      }
      throw new IllegalArgumentException(
          ("The state of '%s' was stored with the class %s. Flink cannot open any of it without"
                  + " that class, even to drop its table.")
              .formatted(name, missing.get().getMessage()),
          e);
    }
    return proxy.getStateMetaInfoSnapshots();
  }

  private StreamStateHandle descriptionOf(KeyedStateHandle handle) {
    if (handle instanceof IncrementalKeyedStateHandle rocksDb) {
      return rocksDb.getMetaDataStateHandle();
    }
    if (handle instanceof KeyGroupsStateHandle file) {
      return file;
    }
    throw new IllegalArgumentException(
        "The state of '%s' is stored as a %s, which only its job can read. Take a savepoint."
            .formatted(name, handle.getClass().getSimpleName()));
  }

  /** Every table has a state of blocks, whose serializer holds those of its keys and values. */
  @SuppressWarnings("unchecked")
  private TypeSerializerSnapshot<Object> serializerOf(TableCodec<?, ?> table, int part) {
    StateMetaInfoSnapshot blocks = requireNonNull(states.get(ShardStates.blocksName(table.name())));
    var stored =
        (BlockSerializer.Snapshot)
            blocks.getTypeSerializerSnapshot(CommonSerializerKeys.VALUE_SERIALIZER);
    return (TypeSerializerSnapshot<Object>)
        requireNonNull(stored).getNestedSerializerSnapshots()[part];
  }

  private IllegalArgumentException misfit(TableCodec<?, ?> table, String part, Object type) {
    return new IllegalArgumentException(
        "The stored %s of table '%s' cannot be read as %s. Read it with the types that it had."
            .formatted(part, table.name(), type));
  }

  private KeyGroupRange allGroups() {
    return KeyGroupRange.of(0, keyGroups() - 1);
  }
}

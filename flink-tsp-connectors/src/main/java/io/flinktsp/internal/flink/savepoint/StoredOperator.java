package io.flinktsp.internal.flink.savepoint;

import static java.util.Objects.requireNonNull;

import io.flinktsp.internal.flink.ShardStates;
import io.flinktsp.internal.format.TableFormat;
import io.flinktsp.internal.store.HiddenTables;
import java.io.IOException;
import java.io.InputStream;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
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
    return states.keySet().stream()
        .flatMap(s -> ShardStates.tableOf(s).stream())
        .filter(table -> !HiddenTables.isHidden(table))
        .sorted()
        .toList();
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

  /** Throws unless a job with this table could restore the stored one. */
  void checkFits(TableCodec<?, ?> table) throws IOException {
    checkHas(table.name());
    StateMetaInfoSnapshot blocks = requireNonNull(states.get(ShardStates.blocksName(table.name())));
    try {
      table.checkCanRead(
          TableFormat.in(
              requireNonNull(
                  blocks.getTypeSerializerSnapshot(CommonSerializerKeys.VALUE_SERIALIZER))));
    } catch (IllegalStateException e) {
      throw new IllegalArgumentException(e.getMessage(), e);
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
          ("The state of '%s' was stored with the class %s. Flink cannot open any state of"
                  + " format 1 without that class, even to drop its table.")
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

  private KeyGroupRange allGroups() {
    return KeyGroupRange.of(0, keyGroups() - 1);
  }
}

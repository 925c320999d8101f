package io.flinktsp.internal.flink;

import io.flinktsp.internal.key.RowKey;
import io.flinktsp.internal.store.RowState;
import java.util.List;
import java.util.stream.Stream;
import org.apache.flink.api.common.state.State;
import org.apache.flink.api.common.state.StateDescriptor;
import org.apache.flink.api.common.state.ValueState;
import org.apache.flink.api.common.typeutils.TypeSerializer;
import org.apache.flink.core.memory.DataInputDeserializer;
import org.apache.flink.queryablestate.client.state.serialization.KvStateSerializer;
import org.apache.flink.runtime.state.CheckpointableKeyedStateBackend;
import org.apache.flink.runtime.state.KeyGroupRange;
import org.apache.flink.runtime.state.KeyedStateBackend;
import org.apache.flink.runtime.state.VoidNamespace;
import org.apache.flink.runtime.state.VoidNamespaceSerializer;
import org.apache.flink.runtime.state.heap.HeapKeyedStateBackend;
import org.apache.flink.runtime.state.internal.InternalKvState;
import org.jspecify.annotations.Nullable;

/** The part of the keyed state that one shard owns. For the task thread only. */
final class KeyedScope {
  private final KeyedStateBackend<RowKey> backend;
  private final FlinkKeyGroups keyGroups;
  private final KeyGroupRange ownGroups;
  private final List<RowKey> reservedKeys;

  KeyedScope(KeyedStateBackend<RowKey> backend, FlinkKeyGroups keyGroups) {
    this.backend = backend;
    this.keyGroups = keyGroups;
    ownGroups = ((CheckpointableKeyedStateBackend<RowKey>) backend).getKeyGroupRange();
    reservedKeys = keyGroups.reservedKeys();
  }

  FlinkKeyGroups keyGroups() {
    return keyGroups;
  }

  KeyGroupRange ownGroups() {
    return ownGroups;
  }

  boolean isOnHeap() {
    return backend instanceof HeapKeyedStateBackend;
  }

  <S extends State> S state(StateDescriptor<S, ?> descriptor) throws Exception {
    return backend.getPartitionedState(
        VoidNamespace.INSTANCE, VoidNamespaceSerializer.INSTANCE, descriptor);
  }

  void selectRow(RowKey key) {
    backend.setCurrentKey(key);
  }

  void selectGroup(int group) {
    backend.setCurrentKey(reservedKeys.get(group));
  }

  /**
   * Returns a reader for another thread, or null unless the backend holds rows serialized. It uses
   * the one call of a state that Flink makes safe for several threads.
   */
  @SuppressWarnings("unchecked") // The state is one of this scope's.
  RowState.@Nullable Reader<byte[]> newReaderOf(ValueState<byte[]> state) {
    if (!KeyedBackends.holdsBytes(backend) || !(state instanceof InternalKvState)) {
      return null;
    }
    var stored = (InternalKvState<RowKey, VoidNamespace, byte[]>) state;
    TypeSerializer<RowKey> keys = stored.getKeySerializer().duplicate();
    TypeSerializer<VoidNamespace> namespaces = VoidNamespaceSerializer.INSTANCE;

    TypeSerializer<byte[]> values = stored.getValueSerializer().duplicate();
    return key -> {
      byte[] query =
          KvStateSerializer.serializeKeyAndNamespace(key, keys, VoidNamespace.INSTANCE, namespaces);
      byte[] value = stored.getSerializedValue(query, keys, namespaces, values);
      return value == null ? null : values.deserialize(new DataInputDeserializer(value));
    };
  }

  /** Returns the keys that a state has now. It may be changed while the stream is open. */
  @SuppressWarnings("StreamResourceLeak") // The caller closes it.
  Stream<RowKey> keysOf(String stateName) {
    Stream<RowKey> keys = backend.getKeys(stateName, VoidNamespace.INSTANCE);
    // A backend that serializes iterates over a snapshot, and one on the heap over the live map.
    if (KeyedBackends.holdsBytes(backend)) {
      return keys;
    }
    try (keys) {
      return keys.toList().stream();
    }
  }
}

package io.flinktsp.internal.flink.savepoint;

import static java.util.Objects.requireNonNull;

import java.io.IOException;
import java.io.InputStream;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.UUID;
import org.apache.flink.runtime.checkpoint.OperatorState;
import org.apache.flink.runtime.checkpoint.OperatorSubtaskState;
import org.apache.flink.runtime.checkpoint.StateObjectCollection;
import org.apache.flink.runtime.state.CheckpointStateOutputStream;
import org.apache.flink.runtime.state.CheckpointStreamFactory;
import org.apache.flink.runtime.state.CheckpointedStateScope;
import org.apache.flink.runtime.state.IncrementalKeyedStateHandle.HandleAndLocalPath;
import org.apache.flink.runtime.state.IncrementalRemoteKeyedStateHandle;
import org.apache.flink.runtime.state.KeyGroupsSavepointStateHandle;
import org.apache.flink.runtime.state.KeyGroupsStateHandle;
import org.apache.flink.runtime.state.KeyedStateHandle;
import org.apache.flink.runtime.state.OperatorStateHandle;
import org.apache.flink.runtime.state.OperatorStreamStateHandle;
import org.apache.flink.runtime.state.StateObject;
import org.apache.flink.runtime.state.StreamStateHandle;
import org.apache.flink.runtime.state.memory.ByteStreamStateHandle;
import org.apache.flink.util.function.FunctionWithException;

/** Copies an operator's files into a new savepoint, which then needs nothing of the old one. */
final class StateCopier {
  private final CheckpointStreamFactory target;

  StateCopier(CheckpointStreamFactory target) {
    this.target = target;
  }

  /** Records in flight are bytes of the old tables' types, and no savepoint may hold any. */
  static void checkNothingInFlight(OperatorState operator) {
    for (OperatorSubtaskState subtask : operator.getStates()) {
      if (subtask.getInputChannelState().hasState()
          || subtask.getResultSubpartitionState().hasState()) {
        throw new IllegalArgumentException(
            ("This is an unaligned checkpoint, and a rewrite would lose the records in flight at"
                    + " '%s'. Restore it, and take a savepoint.")
                .formatted(nameOf(operator)));
      }
    }
  }

  OperatorState copy(OperatorState from) throws IOException {
    if (from.isFullyFinished()) {
      return from;
    }
    OperatorState to =
        new OperatorState(
            from.getOperatorName().orElse(null),
            from.getOperatorUid().orElse(null),
            from.getOperatorID(),
            from.getParallelism(),
            from.getMaxParallelism());
    // A coordinator's state is always inline.
    to.setCoordinatorState(from.getCoordinatorState());
    for (Map.Entry<Integer, OperatorSubtaskState> subtask : from.getSubtaskStates().entrySet()) {
      to.putState(subtask.getKey(), copy(from, subtask.getValue()));
    }
    return to;
  }

  private OperatorSubtaskState copy(OperatorState owner, OperatorSubtaskState from)
      throws IOException {
    if (from.isFinished()) {
      return from;
    }
    return OperatorSubtaskState.builder()
        .setManagedOperatorState(each(from.getManagedOperatorState(), this::copyLists))
        .setRawOperatorState(each(from.getRawOperatorState(), this::copyLists))
        .setManagedKeyedState(each(from.getManagedKeyedState(), keyed -> copyKeyed(owner, keyed)))
        .setRawKeyedState(each(from.getRawKeyedState(), keyed -> copyKeyed(owner, keyed)))
        .build();
  }

  private OperatorStateHandle copyLists(OperatorStateHandle from) throws IOException {
    return new OperatorStreamStateHandle(from.getStateNameToPartitionOffsets(), copyFile(from));
  }

  private KeyedStateHandle copyKeyed(OperatorState owner, KeyedStateHandle from)
      throws IOException {
    if (from instanceof KeyGroupsSavepointStateHandle canonical) {
      return new KeyGroupsSavepointStateHandle(
          canonical.getGroupRangeOffsets(), copyFile(canonical));
    }
    if (from instanceof KeyGroupsStateHandle heap) {
      return new KeyGroupsStateHandle(heap.getGroupRangeOffsets(), copyFile(heap));
    }
    if (from instanceof IncrementalRemoteKeyedStateHandle rocksDb) {
      return new IncrementalRemoteKeyedStateHandle(
          rocksDb.getBackendIdentifier(),
          rocksDb.getKeyGroupRange(),
          rocksDb.getCheckpointId(),
          copyFiles(rocksDb.getSharedState()),
          copyFiles(rocksDb.getPrivateState()),
          copyFile(rocksDb.getMetaDataStateHandle()));
    }
    throw new IllegalArgumentException(
        "The state of '%s' is stored as a %s, which cannot be copied. Take a savepoint."
            .formatted(nameOf(owner), from.getClass().getSimpleName()));
  }

  private List<HandleAndLocalPath> copyFiles(List<HandleAndLocalPath> files) throws IOException {
    List<HandleAndLocalPath> copies = new ArrayList<>();
    for (HandleAndLocalPath file : files) {
      copies.add(HandleAndLocalPath.of(copyFile(file.getHandle()), file.getLocalPath()));
    }
    return copies;
  }

  private StreamStateHandle copyFile(StreamStateHandle from) throws IOException {
    // Flink gives no handle for a stream that got no bytes.
    if (from.getStateSize() == 0) {
      return new ByteStreamStateHandle(UUID.randomUUID().toString(), new byte[0]);
    }
    try (InputStream in = from.openInputStream();
        CheckpointStateOutputStream out =
            target.createCheckpointStateOutputStream(CheckpointedStateScope.EXCLUSIVE)) {
      in.transferTo(out);
      return requireNonNull(out.closeAndGetHandle());
    }
  }

  private static <H extends StateObject> StateObjectCollection<H> each(
      StateObjectCollection<H> handles, FunctionWithException<H, H, IOException> copier)
      throws IOException {
    StateObjectCollection<H> copies = new StateObjectCollection<>();
    for (H handle : handles) {
      copies.add(copier.apply(handle));
    }
    return copies;
  }

  private static String nameOf(OperatorState operator) {
    return operator.getOperatorName().orElseGet(() -> operator.getOperatorID().toString());
  }
}

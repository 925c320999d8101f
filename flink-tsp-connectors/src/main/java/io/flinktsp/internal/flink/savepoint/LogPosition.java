package io.flinktsp.internal.flink.savepoint;

import java.io.DataInput;
import java.io.IOException;
import java.io.Serializable;
import java.nio.ByteBuffer;
import java.security.MessageDigest;
import java.security.NoSuchAlgorithmException;
import java.util.Iterator;
import java.util.List;
import org.apache.flink.api.common.ExecutionConfig;
import org.apache.flink.api.common.state.ListState;
import org.apache.flink.api.common.state.ListStateDescriptor;
import org.apache.flink.api.common.state.OperatorStateStore;
import org.apache.flink.api.common.typeutils.base.array.BytePrimitiveArraySerializer;
import org.apache.flink.core.fs.CloseableRegistry;
import org.apache.flink.core.memory.DataInputDeserializer;
import org.apache.flink.runtime.jobgraph.OperatorID;
import org.apache.flink.runtime.state.DefaultOperatorStateBackendBuilder;
import org.apache.flink.runtime.state.OperatorStateHandle;
import org.apache.flink.state.api.OperatorIdentifier;

/**
 * A point between two blocks of a command log.
 *
 * @param blocks how many blocks come before it
 * @param hash of all those blocks, so that it names one history
 */
public record LogPosition(long blocks, long hash) implements Serializable {
  static final LogPosition START = new LogPosition(0, 0);

  private static final String STATE = "position";

  LogPosition after(byte[] block) {
    try {
      MessageDigest digest = MessageDigest.getInstance("SHA-256");
      digest.update(toBytes());
      return new LogPosition(blocks + 1, ByteBuffer.wrap(digest.digest(block)).getLong());
    } catch (NoSuchAlgorithmException e) {
      throw new IllegalStateException("Every JVM has SHA-256", e);
    }
  }

  boolean isSame(LogPosition other) {
    return blocks == other.blocks && hash == other.hash;
  }

  byte[] toBytes() {
    return ByteBuffer.allocate(2 * Long.BYTES).putLong(blocks).putLong(hash).array();
  }

  static LogPosition read(DataInput in) throws IOException {
    return new LogPosition(in.readLong(), in.readLong());
  }

  static String uid(String operator) {
    return "tsp/" + operator + "/log";
  }

  static ListState<byte[]> stateIn(OperatorStateStore store) throws Exception {
    return store.getListState(
        new ListStateDescriptor<>(STATE, BytePrimitiveArraySerializer.INSTANCE));
  }

  static LogPosition restoredFrom(ListState<byte[]> state) throws Exception {
    Iterator<byte[]> stored = state.get().iterator();
    return stored.hasNext() ? read(new DataInputDeserializer(stored.next())) : START;
  }

  /** Returns where the operator's log stood in a savepoint. One with no log is at its start. */
  public static LogPosition in(StoredOperator stored) throws IOException {
    OperatorID id = OperatorIdentifier.forUid(uid(stored.name())).getOperatorId();
    List<OperatorStateHandle> handles =
        stored.files().metadata().getOperatorStates().stream()
            .filter(state -> state.getOperatorID().equals(id))
            .flatMap(state -> state.getStates().stream())
            .flatMap(subtask -> subtask.getManagedOperatorState().stream())
            .toList();
    try (var backend =
        new DefaultOperatorStateBackendBuilder(
                LogPosition.class.getClassLoader(),
                new ExecutionConfig(),
                false,
                handles,
                new CloseableRegistry())
            .build()) {
      return restoredFrom(stateIn(backend));
    } catch (Exception e) {
      throw new IOException(
          "The position of the command log in " + stored.files().folder() + " cannot be read", e);
    }
  }
}

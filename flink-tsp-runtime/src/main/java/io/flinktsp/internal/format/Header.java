package io.flinktsp.internal.format;

import io.flinktsp.api.TspOptions;
import io.flinktsp.internal.order.ReadPoint;
import java.io.IOException;
import java.util.ArrayList;
import java.util.List;
import org.apache.flink.core.memory.DataInputDeserializer;
import org.apache.flink.core.memory.DataOutputSerializer;
import org.jspecify.annotations.Nullable;

/**
 * The first thing that a restore reads of a shard's state.
 *
 * @param frontierReset the value of {@link TspOptions#FRONTIER_RESET} in the job that wrote this
 * @param waitingInputs the inputs that have unreleased transactions. Flink would pass over the
 *     state of an input that is gone without a word.
 * @param pendingReads the consistent reads that the frontier has not reached. All shards have the
 *     same.
 * @param waitingTimers the functions that have pending timers, for the same reason as the inputs.
 *     One that is partitioned goes by the name of its table of timers.
 */
public record Header(
    long frontier,
    @Nullable Long frontierReset,
    List<String> waitingInputs,
    List<ReadPoint> pendingReads,
    List<String> waitingTimers) {
  /** The header of a shard that has never run. */
  public static final Header NONE =
      new Header(Long.MIN_VALUE, null, List.of(), List.of(), List.of());

  /** The version of everything stored: state names, keys, hashes and the formats here. */
  private static final int FORMAT_VERSION = 2;

  public Header withoutReads() {
    return new Header(frontier, frontierReset, waitingInputs, List.of(), waitingTimers);
  }

  public Header withFrontier(long other) {
    return new Header(other, frontierReset, waitingInputs, pendingReads, waitingTimers);
  }

  /** Returns the frontier to go on from. A reset acts once, and not again at each fail-over. */
  public long frontierAfter(@Nullable Long reset) {
    return reset == null || reset.equals(frontierReset) ? frontier : Math.min(frontier, reset);
  }

  public byte[] toBytes() throws IOException {
    DataOutputSerializer out = new DataOutputSerializer(64);
    out.writeInt(FORMAT_VERSION);
    out.writeLong(frontier);
    out.writeBoolean(frontierReset != null);
    if (frontierReset != null) {
      out.writeLong(frontierReset);
    }
    writeNames(waitingInputs, out);
    ReadPoints.writeAll(pendingReads, out);
    writeNames(waitingTimers, out);
    return out.getCopyOfBuffer();
  }

  public static Header fromBytes(byte[] bytes) throws IOException {
    DataInputDeserializer in = new DataInputDeserializer(bytes);
    int version = in.readInt();
    if (version < 1 || version > FORMAT_VERSION) {
      throw new IOException(
          "The state has format version %d, but this release of flink-tsp reads versions 1 to %d"
              .formatted(version, FORMAT_VERSION));
    }
    long frontier = in.readLong();
    Long reset = in.readBoolean() ? in.readLong() : null;
    return new Header(
        frontier,
        reset,
        readNames(in),
        ReadPoints.readAll(in),
        version == 1 ? List.of() : readNames(in));
  }

  private static void writeNames(List<String> names, DataOutputSerializer out) throws IOException {
    out.writeInt(names.size());
    for (String name : names) {
      out.writeUTF(name);
    }
  }

  private static List<String> readNames(DataInputDeserializer in) throws IOException {
    List<String> names = new ArrayList<>();
    for (int count = in.readInt(); count > 0; count--) {
      names.add(in.readUTF());
    }
    return names;
  }
}

package io.flinktsp.internal.format;

import java.io.IOException;
import java.util.ArrayList;
import java.util.List;
import org.apache.flink.core.memory.DataInputDeserializer;
import org.apache.flink.core.memory.DataOutputSerializer;

/**
 * The first thing that a restore reads of a shard's state.
 *
 * @param waitingInputs the inputs that have unreleased transactions. Flink would pass over the
 *     state of an input that is gone without a word.
 */
public record Header(long frontier, List<String> waitingInputs) {
  /** The version of everything stored: state names, keys, hashes and the formats here. */
  private static final int FORMAT_VERSION = 1;

  public byte[] toBytes() throws IOException {
    DataOutputSerializer out = new DataOutputSerializer(64);
    out.writeInt(FORMAT_VERSION);
    out.writeLong(frontier);
    out.writeInt(waitingInputs.size());
    for (String input : waitingInputs) {
      out.writeUTF(input);
    }
    return out.getCopyOfBuffer();
  }

  public static Header fromBytes(byte[] bytes) throws IOException {
    DataInputDeserializer in = new DataInputDeserializer(bytes);
    int version = in.readInt();
    if (version != FORMAT_VERSION) {
      throw new IOException(
          "The state has format version %d, but this release of flink-tsp reads version %d"
              .formatted(version, FORMAT_VERSION));
    }
    long frontier = in.readLong();
    List<String> inputs = new ArrayList<>();
    for (int count = in.readInt(); count > 0; count--) {
      inputs.add(in.readUTF());
    }
    return new Header(frontier, inputs);
  }
}

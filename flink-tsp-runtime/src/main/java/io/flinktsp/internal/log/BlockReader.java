package io.flinktsp.internal.log;

import java.io.IOException;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import org.apache.flink.api.common.typeutils.TypeSerializer;
import org.apache.flink.api.common.typeutils.TypeSerializerSnapshot;
import org.apache.flink.core.memory.DataInputDeserializer;
import org.jspecify.annotations.Nullable;

/** Reads the commands of one block that a {@link BlockWriter} made. */
public final class BlockReader {
  private final DataInputDeserializer in;
  private final ClassLoader classLoader;
  private final boolean complete;
  private final List<String> functions = new ArrayList<>();
  private final List<byte[]> snapshots = new ArrayList<>();

  /** Made only when needed, so that the classes of an idle function may be gone. */
  private final Map<Integer, TypeSerializer<Object>> serializers = new HashMap<>();

  public BlockReader(byte[] block, ClassLoader classLoader) throws IOException {
    this.classLoader = classLoader;
    in = new DataInputDeserializer(block);
    complete = in.readBoolean();
    for (int count = in.readInt(); count > 0; count--) {
      functions.add(in.readUTF());
      snapshots.add(Command.readBytes(in));
    }
  }

  /** Tells whether the block has triggered transactions too. */
  public boolean isComplete() {
    return complete;
  }

  /** Returns the next command, or null after the last. */
  public @Nullable Command next() throws IOException {
    return in.available() == 0 ? null : Command.read(in);
  }

  public String functionOf(Command command) {
    return functions.get(command.function());
  }

  /** Returns the command's event, or null if the log's scope leaves it out. */
  public @Nullable Object eventOf(Command command) throws IOException {
    if (!complete && command.origin() != Command.Origin.INPUT) {
      return null;
    }
    TypeSerializer<Object> serializer = serializers.get(command.function());
    if (serializer == null) {
      serializer =
          TypeSerializerSnapshot.readVersionedSnapshot(
                  new DataInputDeserializer(snapshots.get(command.function())), classLoader)
              .restoreSerializer();
      serializers.put(command.function(), serializer);
    }
    return serializer.deserialize(new DataInputDeserializer(command.event()));
  }
}

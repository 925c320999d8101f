package io.flinktsp.internal.log;

import io.flinktsp.api.LogScope;
import io.flinktsp.internal.definition.Definition;
import io.flinktsp.internal.definition.Serializers;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.util.function.Consumer;
import org.apache.flink.api.common.typeutils.TypeSerializerSnapshot;
import org.apache.flink.core.memory.DataOutputSerializer;

/**
 * Packs commands into blocks. Each block names the functions and describes their serializers, so it
 * can be read alone, by a later job.
 */
public final class BlockWriter {
  private static final int BLOCK_BYTES = 1 << 20;

  private final int headLength;
  private final Consumer<byte[]> blocks;
  private final DataOutputSerializer block = new DataOutputSerializer(1024);

  public BlockWriter(Definition definition, Serializers serializers, Consumer<byte[]> blocks) {
    this.blocks = blocks;
    try {
      block.writeBoolean(definition.observers().log() == LogScope.ALL);
      block.writeInt(definition.functions().size());
      for (int function = 0; function < definition.functions().size(); function++) {
        DataOutputSerializer snapshot = new DataOutputSerializer(256);
        TypeSerializerSnapshot.writeVersionedSnapshot(
            snapshot, serializers.events(function).snapshotConfiguration());
        block.writeUTF(definition.functions().get(function).name());
        Command.writeBytes(snapshot.getCopyOfBuffer(), block);
      }
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
    headLength = block.length();
  }

  public void add(Command command) {
    try {
      command.write(block);
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
    if (block.length() >= BLOCK_BYTES) {
      flush();
    }
  }

  /** Passes on the commands so far, if there are any. */
  public void flush() {
    if (block.length() > headLength) {
      blocks.accept(block.getCopyOfBuffer());
      block.setPosition(headLength);
    }
  }
}

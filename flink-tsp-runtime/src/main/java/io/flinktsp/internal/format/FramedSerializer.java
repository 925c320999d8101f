package io.flinktsp.internal.format;

import io.flinktsp.internal.type.VarInts;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.ByteBuffer;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.atomic.AtomicReference;
import org.apache.flink.api.common.typeutils.TypeSerializer;
import org.apache.flink.api.common.typeutils.TypeSerializerSchemaCompatibility;
import org.apache.flink.api.common.typeutils.TypeSerializerSnapshot;
import org.apache.flink.core.memory.DataInputDeserializer;
import org.apache.flink.core.memory.DataInputView;
import org.apache.flink.core.memory.DataOutputSerializer;
import org.apache.flink.core.memory.DataOutputView;
import org.jspecify.annotations.Nullable;

/**
 * Writes state that Flink can restore without the user's classes, and without judging whether they
 * still fit. A value is a series of chunks with their lengths, and comes back as {@link
 * StoredBytes}. The snapshot carries a description of those, which a restore hands to the
 * serializer that the new job registers.
 */
public abstract class FramedSerializer extends ImmutableSerializer<Object> {
  private static final long serialVersionUID = 1L;

  /** Shared with all duplicates, since Flink registers one of those. */
  final transient AtomicReference<@Nullable TypeSerializerSnapshot<?>> restored;

  FramedSerializer(AtomicReference<@Nullable TypeSerializerSnapshot<?>> restored) {
    this.restored = restored;
  }

  abstract void writeDescription(DataOutputView out) throws IOException;

  abstract void writeContent(Object value, Chunks out) throws IOException;

  @Override
  public final void serialize(Object value, DataOutputView out) throws IOException {
    if (value instanceof StoredBytes stored) {
      for (byte[] chunk : stored.chunks()) {
        VarInts.writeBytes(chunk, out);
      }
    } else {
      Chunks chunks = new Chunks(out);
      writeContent(value, chunks);
      chunks.flush();
    }
    VarInts.write(0, out);
  }

  @Override
  public final StoredBytes deserialize(DataInputView in) throws IOException {
    List<byte[]> chunks = new ArrayList<>();
    for (byte[] chunk = VarInts.readBytes(in); chunk.length > 0; chunk = VarInts.readBytes(in)) {
      chunks.add(chunk);
    }
    return new StoredBytes(chunks);
  }

  @Override
  public final TypeSerializerSnapshot<Object> snapshotConfiguration() {
    DataOutputSerializer description = new DataOutputSerializer(256);
    try {
      writeDescription(description);
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
    return new Described(description.getCopyOfBuffer(), this);
  }

  /** Gathers bytes, since a checkpoint's stream would take each by its own call. */
  static final class Chunks {
    static final int CHUNK_BYTES = 1 << 16;

    private final DataOutputSerializer buffer = new DataOutputSerializer(1024);
    private final DataOutputView target;

    private Chunks(DataOutputView target) {
      this.target = target;
    }

    /** Returns where the next few bytes go. */
    DataOutputView next() throws IOException {
      if (buffer.length() >= CHUNK_BYTES) {
        flush();
      }
      return buffer;
    }

    private void flush() throws IOException {
      if (buffer.length() > 0) {
        VarInts.write(buffer.length(), target);
        target.write(buffer.getSharedBuffer(), 0, buffer.length());
        buffer.clear();
      }
    }
  }

  /** Stands for the serializer in savepoints. */
  public static final class Described implements TypeSerializerSnapshot<Object> {
    /** Null in a snapshot that was read from state. */
    private final @Nullable FramedSerializer origin;

    private byte[] description;

    public Described() {
      this(new byte[0], null);
    }

    private Described(byte[] description, @Nullable FramedSerializer origin) {
      this.description = description;
      this.origin = origin;
    }

    DataInputView description() {
      return new DataInputDeserializer(description);
    }

    @Override
    public int getCurrentVersion() {
      return 1;
    }

    @Override
    public void writeSnapshot(DataOutputView out) throws IOException {
      VarInts.writeBytes(description, out);
    }

    @Override
    public void readSnapshot(int version, DataInputView in, ClassLoader classLoader)
        throws IOException {
      description = VarInts.readBytes(in);
    }

    /** The heap backend writes a canonical savepoint with what this returns. */
    @Override
    public TypeSerializer<Object> restoreSerializer() {
      return origin != null ? origin.duplicate() : new Carrier(description);
    }

    /** The migration from format 1 only puts frames around the bytes. */
    @Override
    public TypeSerializerSchemaCompatibility<Object> resolveSchemaCompatibility(
        TypeSerializerSnapshot<Object> stored) {
      if (origin != null) {
        origin.restored.set(stored);
      }
      return stored instanceof Described
          ? TypeSerializerSchemaCompatibility.compatibleAsIs()
          : TypeSerializerSchemaCompatibility.compatibleAfterMigration();
    }
  }

  /** Carries state that no part of the job has asked for, with its description, unchanged. */
  private static final class Carrier extends FramedSerializer {
    private static final long serialVersionUID = 1L;

    private final byte[] description;

    Carrier(byte[] description) {
      super(new AtomicReference<>());
      this.description = description;
    }

    @Override
    void writeDescription(DataOutputView out) throws IOException {
      out.write(description);
    }

    @Override
    void writeContent(Object value, Chunks out) {
      throw new IllegalArgumentException("Only stored bytes can be carried");
    }

    @Override
    public TypeSerializer<Object> duplicate() {
      return this;
    }

    @Override
    protected List<?> parts() {
      return List.of(ByteBuffer.wrap(description));
    }
  }
}

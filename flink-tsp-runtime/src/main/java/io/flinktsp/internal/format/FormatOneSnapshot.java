package io.flinktsp.internal.format;

import java.io.IOException;
import java.io.InputStream;
import java.util.ArrayList;
import java.util.List;
import org.apache.flink.api.common.typeutils.CompositeTypeSerializerSnapshot;
import org.apache.flink.api.common.typeutils.TypeSerializer;
import org.apache.flink.api.common.typeutils.TypeSerializerSnapshot;
import org.apache.flink.core.memory.DataInputView;
import org.apache.flink.core.memory.DataInputViewStreamWrapper;
import org.apache.flink.core.memory.DataOutputSerializer;
import org.apache.flink.core.memory.DataOutputView;

/**
 * Stands in savepoints of format 1 for a serializer that held the user's values. They are restored
 * as {@link StoredBytes}, like those of format 2. Having no frames, they must be parsed to find
 * their end. Savepoints name each subclass, so none can move.
 */
abstract class FormatOneSnapshot
    extends CompositeTypeSerializerSnapshot<Object, TypeSerializer<Object>> {

  /** Passes over one value, given what does that for each of the user's values in it. */
  abstract void skip(DataInputView in, ValueReader inner) throws IOException;

  /** Returns the snapshot of what it holds. */
  final TypeSerializerSnapshot<?> inner() {
    TypeSerializerSnapshot<?>[] nested = getNestedSerializerSnapshots();
    return nested[nested.length - 1];
  }

  @Override
  protected final int getCurrentOuterSnapshotVersion() {
    return 1;
  }

  @Override
  protected final TypeSerializer<?>[] getNestedSerializers(TypeSerializer<Object> outer) {
    throw new UnsupportedOperationException("Nothing new is stored in format 1");
  }

  @Override
  protected final TypeSerializer<Object> createOuterSerializerWithNestedSerializers(
      TypeSerializer<?>[] nested) {
    return new Delimiter(this, nested[nested.length - 1]);
  }

  private static final class Delimiter extends ImmutableSerializer<Object> {
    private static final long serialVersionUID = 1L;

    private final transient FormatOneSnapshot snapshot;
    private final TypeSerializer<?> inner;

    Delimiter(FormatOneSnapshot snapshot, TypeSerializer<?> inner) {
      this.snapshot = snapshot;
      this.inner = inner;
    }

    @Override
    public void serialize(Object stored, DataOutputView out) throws IOException {
      for (byte[] chunk : ((StoredBytes) stored).chunks()) {
        out.write(chunk);
      }
    }

    @Override
    public StoredBytes deserialize(DataInputView in) throws IOException {
      Recorder recorder = new Recorder(in);
      snapshot.skip(new DataInputViewStreamWrapper(recorder), ValueReader.skipping(inner));
      return recorder.finish();
    }

    @Override
    public TypeSerializer<Object> duplicate() {
      return new Delimiter(snapshot, inner.duplicate());
    }

    @Override
    public TypeSerializerSnapshot<Object> snapshotConfiguration() {
      return snapshot;
    }

    @Override
    protected List<?> parts() {
      return List.of(snapshot.getClass(), inner);
    }
  }

  /** Keeps all that is read through it. */
  private static final class Recorder extends InputStream {
    private final DataInputView source;
    private final List<byte[]> chunks = new ArrayList<>();
    private final DataOutputSerializer last = new DataOutputSerializer(64);

    Recorder(DataInputView source) {
      this.source = source;
    }

    @Override
    public int read() throws IOException {
      int next = source.readUnsignedByte();
      room().write(next);
      return next;
    }

    @Override
    public int read(byte[] target, int from, int length) throws IOException {
      source.readFully(target, from, length);
      room().write(target, from, length);
      return length;
    }

    StoredBytes finish() {
      cut();
      return new StoredBytes(chunks);
    }

    private DataOutputView room() {
      if (last.length() >= FramedSerializer.Chunks.CHUNK_BYTES) {
        cut();
      }
      return last;
    }

    private void cut() {
      if (last.length() > 0) {
        chunks.add(last.getCopyOfBuffer());
        last.clear();
      }
    }
  }
}

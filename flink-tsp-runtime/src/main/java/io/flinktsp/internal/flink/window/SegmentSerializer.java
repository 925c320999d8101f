package io.flinktsp.internal.flink.window;

import io.flinktsp.internal.format.ImmutableSerializer;
import java.io.IOException;
import java.util.List;
import org.apache.flink.api.common.typeutils.SimpleTypeSerializerSnapshot;
import org.apache.flink.api.common.typeutils.TypeSerializer;
import org.apache.flink.api.common.typeutils.TypeSerializerSnapshot;
import org.apache.flink.core.memory.DataInputView;
import org.apache.flink.core.memory.DataOutputView;

/** Writes bytes that never change. Flink's own serializer would copy them all during a snapshot. */
public final class SegmentSerializer extends ImmutableSerializer<byte[]> {
  private static final long serialVersionUID = 1L;

  @Override
  public void serialize(byte[] segment, DataOutputView out) throws IOException {
    out.writeInt(segment.length);
    out.write(segment);
  }

  @Override
  public byte[] deserialize(DataInputView in) throws IOException {
    byte[] segment = new byte[in.readInt()];
    in.readFully(segment);
    return segment;
  }

  @Override
  public TypeSerializer<byte[]> duplicate() {
    return this;
  }

  @Override
  public TypeSerializerSnapshot<byte[]> snapshotConfiguration() {
    return new Snapshot();
  }

  @Override
  protected List<?> parts() {
    return List.of();
  }

  /** Stands for the serializer in savepoints. */
  public static final class Snapshot extends SimpleTypeSerializerSnapshot<byte[]> {
    public Snapshot() {
      super(SegmentSerializer::new);
    }
  }
}

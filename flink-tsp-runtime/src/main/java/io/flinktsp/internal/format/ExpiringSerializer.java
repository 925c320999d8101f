package io.flinktsp.internal.format;

import io.flinktsp.internal.row.Expiring;
import java.io.IOException;
import org.apache.flink.api.common.typeutils.TypeSerializer;
import org.apache.flink.api.common.typeutils.TypeSerializerSnapshot;
import org.apache.flink.core.memory.DataInputView;
import org.apache.flink.core.memory.DataOutputView;

/** Writes an {@link Expiring} as its deadline and its value. */
public final class ExpiringSerializer extends WrappingSerializer {
  private static final long serialVersionUID = 1L;

  public ExpiringSerializer(TypeSerializer<Object> values) {
    super(values);
  }

  @Override
  public void serialize(Object stored, DataOutputView out) throws IOException {
    Expiring row = (Expiring) stored;
    out.writeLong(row.deadline());
    values.serialize(row.value(), out);
  }

  @Override
  public Object deserialize(DataInputView in) throws IOException {
    long deadline = in.readLong();
    return new Expiring(values.deserialize(in), deadline);
  }

  @Override
  public TypeSerializer<Object> duplicate() {
    return new ExpiringSerializer(values.duplicate());
  }

  @Override
  public TypeSerializerSnapshot<Object> snapshotConfiguration() {
    return new Snapshot(this);
  }

  /** Stands for the serializer in savepoints. */
  public static final class Snapshot extends WrapperSnapshot {
    public Snapshot() {}

    Snapshot(ExpiringSerializer serializer) {
      super(serializer);
    }

    @Override
    WrappingSerializer around(TypeSerializer<Object> values) {
      return new ExpiringSerializer(values);
    }
  }
}

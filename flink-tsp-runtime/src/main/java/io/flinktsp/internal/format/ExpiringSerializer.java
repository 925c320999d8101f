package io.flinktsp.internal.format;

import io.flinktsp.internal.row.Expiring;
import java.io.IOException;
import java.util.List;
import org.apache.flink.api.common.typeutils.CompositeTypeSerializerSnapshot;
import org.apache.flink.api.common.typeutils.TypeSerializer;
import org.apache.flink.api.common.typeutils.TypeSerializerSnapshot;
import org.apache.flink.core.memory.DataInputView;
import org.apache.flink.core.memory.DataOutputView;

/** Writes an {@link Expiring} as its deadline and its value, which may evolve by Flink's rules. */
public final class ExpiringSerializer extends ImmutableSerializer<Object> {
  private static final long serialVersionUID = 1L;

  private final TypeSerializer<Object> values;

  public ExpiringSerializer(TypeSerializer<Object> values) {
    this.values = values;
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

  @Override
  protected List<?> parts() {
    return List.of(values);
  }

  /** Stands for the serializer in savepoints. */
  public static final class Snapshot
      extends CompositeTypeSerializerSnapshot<Object, ExpiringSerializer> {
    public Snapshot() {}

    Snapshot(ExpiringSerializer serializer) {
      super(serializer);
    }

    @Override
    protected int getCurrentOuterSnapshotVersion() {
      return 1;
    }

    @Override
    protected TypeSerializer<?>[] getNestedSerializers(ExpiringSerializer outer) {
      return new TypeSerializer<?>[] {outer.values};
    }

    @Override
    @SuppressWarnings("unchecked")
    protected ExpiringSerializer createOuterSerializerWithNestedSerializers(
        TypeSerializer<?>[] nested) {
      return new ExpiringSerializer((TypeSerializer<Object>) nested[0]);
    }
  }
}

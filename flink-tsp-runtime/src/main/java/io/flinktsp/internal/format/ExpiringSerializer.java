package io.flinktsp.internal.format;

import io.flinktsp.internal.store.Expiring;
import java.io.IOException;
import java.util.List;
import org.apache.flink.api.common.typeutils.TypeSerializer;
import org.apache.flink.core.memory.DataInputView;
import org.apache.flink.core.memory.DataOutputView;

/** Writes an {@link Expiring} as its deadline and its value. */
public final class ExpiringSerializer extends WireSerializer<Object> {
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
  protected List<?> parts() {
    return List.of(values);
  }

  /** Holds the snapshot of the values. */
  public static final class Snapshot extends FormatOneSnapshot {
    @Override
    void skip(DataInputView in, ValueReader inner) throws IOException {
      in.readLong();
      inner.read(in);
    }
  }
}

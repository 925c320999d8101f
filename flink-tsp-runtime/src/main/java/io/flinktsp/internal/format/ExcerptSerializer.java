package io.flinktsp.internal.format;

import io.flinktsp.internal.exchange.Excerpt;
import io.flinktsp.internal.key.KeyRange;
import io.flinktsp.internal.type.VarInts;
import java.io.IOException;
import java.util.List;
import org.apache.flink.api.common.typeutils.TypeSerializer;
import org.apache.flink.core.memory.DataInputView;
import org.apache.flink.core.memory.DataOutputView;

/** Writes what travels of a partition. These bytes are never stored. */
final class ExcerptSerializer extends WireSerializer<Object> {
  private static final long serialVersionUID = 1L;

  private final TypeSerializer<Object> values;

  ExcerptSerializer(TypeSerializer<Object> values) {
    this.values = values;
  }

  static void writeRange(KeyRange range, DataOutputView out) throws IOException {
    VarInts.writeBytes(range.from(), out);
    VarInts.writeBytes(range.to(), out);
  }

  static KeyRange readRange(DataInputView in) throws IOException {
    return new KeyRange(VarInts.readBytes(in), VarInts.readBytes(in));
  }

  @Override
  public void serialize(Object value, DataOutputView out) throws IOException {
    Excerpt excerpt = (Excerpt) value;
    VarInts.write(excerpt.complete().size(), out);
    for (KeyRange range : excerpt.complete()) {
      writeRange(range, out);
    }
    VarInts.write(excerpt.rows().size(), out);
    for (Excerpt.Row row : excerpt.rows()) {
      VarInts.writeBytes(row.key(), out);
      Nullables.write(values, row.value(), out);
      VarInts.write(row.bytes(), out);
    }
  }

  @Override
  public Excerpt deserialize(DataInputView in) throws IOException {
    Excerpt excerpt = new Excerpt();
    for (int count = VarInts.readInt(in); count > 0; count--) {
      excerpt.complete().add(readRange(in));
    }
    for (int count = VarInts.readInt(in); count > 0; count--) {
      excerpt.add(
          new Excerpt.Row(VarInts.readBytes(in), Nullables.read(values, in), VarInts.readInt(in)));
    }
    return excerpt;
  }

  @Override
  public TypeSerializer<Object> duplicate() {
    return new ExcerptSerializer(values.duplicate());
  }

  @Override
  protected List<?> parts() {
    return List.of(values);
  }
}

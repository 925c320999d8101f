package io.flinktsp.internal.format;

import java.io.IOException;
import org.apache.flink.api.common.typeutils.TypeSerializer;
import org.apache.flink.core.memory.DataInputView;
import org.apache.flink.core.memory.DataOutputView;
import org.jspecify.annotations.Nullable;

/** Writes the value of a row that may be missing. */
final class Nullables {
  private Nullables() {}

  static void write(TypeSerializer<Object> values, @Nullable Object value, DataOutputView out)
      throws IOException {
    out.writeBoolean(value != null);
    if (value != null) {
      values.serialize(value, out);
    }
  }

  static @Nullable Object read(TypeSerializer<Object> values, DataInputView in) throws IOException {
    return in.readBoolean() ? values.deserialize(in) : null;
  }
}

package io.flinktsp.internal.format;

import java.io.IOException;
import java.io.OutputStream;
import org.apache.flink.api.common.typeutils.TypeSerializer;
import org.apache.flink.core.memory.DataInputView;
import org.apache.flink.core.memory.DataOutputView;
import org.apache.flink.core.memory.DataOutputViewStreamWrapper;

/** Reads one of the user's values or events. */
@FunctionalInterface
public interface ValueReader {
  Object read(DataInputView in) throws IOException;

  /**
   * Returns a reader that passes over values, and gives a mere placeholder. A copy from stream to
   * stream calls no constructor, which might refuse the stored fields.
   */
  static ValueReader skipping(TypeSerializer<?> stored) {
    DataOutputView nowhere = new DataOutputViewStreamWrapper(OutputStream.nullOutputStream());
    return in -> {
      stored.copy(in, nowhere);
      return true;
    };
  }
}

package io.flinktsp.internal.format;

import java.io.ByteArrayInputStream;
import java.io.SequenceInputStream;
import java.util.Collections;
import java.util.List;
import org.apache.flink.core.memory.DataInputDeserializer;
import org.apache.flink.core.memory.DataInputView;
import org.apache.flink.core.memory.DataInputViewStreamWrapper;

/** A value in state that has not been read yet, because the job may need a migration to read it. */
public final class StoredBytes {
  /** In pieces, since a block may be larger than any array. */
  private final List<byte[]> chunks;

  StoredBytes(List<byte[]> chunks) {
    this.chunks = chunks;
  }

  public static StoredBytes of(byte[] bytes) {
    return new StoredBytes(List.of(bytes));
  }

  public DataInputView open() {
    if (chunks.size() == 1) {
      return new DataInputDeserializer(chunks.get(0));
    }
    return new DataInputViewStreamWrapper(
        new SequenceInputStream(
            Collections.enumeration(chunks.stream().map(ByteArrayInputStream::new).toList())));
  }

  List<byte[]> chunks() {
    return chunks;
  }
}

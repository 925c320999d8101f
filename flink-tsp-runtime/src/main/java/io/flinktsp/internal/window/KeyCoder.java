package io.flinktsp.internal.window;

import io.flinktsp.internal.row.RowKey;
import java.io.IOException;
import org.apache.flink.api.common.serialization.SerializerConfig;
import org.apache.flink.api.common.typeinfo.TypeInformation;
import org.apache.flink.api.common.typeinfo.Types;
import org.apache.flink.api.common.typeutils.TypeSerializer;
import org.apache.flink.core.memory.DataInputView;
import org.apache.flink.core.memory.DataOutputSerializer;

/**
 * Gives each key the 64-bit code that rows are sorted by, for one thread. Codes are stored.
 *
 * <p>A {@code Long} or {@code Integer} is its own code. Any other key is serialized, and its code
 * is the number of bytes above their 32-bit FNV-1a hash. So short a hash sorts fast but often
 * collides, and whoever finds equal codes compares the bytes.
 */
final class KeyCoder<K> {
  private static final int FNV_OFFSET = 0x811C9DC5;
  private static final int FNV_PRIME = 0x01000193;

  private final TypeSerializer<K> serializer;
  private final boolean isInteger;
  private final boolean hasBytes;

  KeyCoder(TypeInformation<K> type, SerializerConfig config) {
    serializer = type.createSerializer(config);
    isInteger = type.equals(Types.INT);
    hasBytes = !isInteger && !type.equals(Types.LONG);
  }

  /** Returns which of so many slices a code is in. */
  static int sliceOf(long code, int slices) {
    return (int) ((Integer.toUnsignedLong(RowKey.hash(code)) * slices) >>> Integer.SIZE);
  }

  boolean hasBytes() {
    return hasBytes;
  }

  /** Returns how many bytes the keys with this code have. */
  int bytesOf(long code) {
    return hasBytes ? (int) (code >>> Integer.SIZE) : 0;
  }

  /** Returns the key's code, and writes its bytes, if any, to the empty buffer. */
  long encode(K key, DataOutputSerializer buffer) throws IOException {
    if (!hasBytes) {
      return key instanceof Long number ? number.longValue() : ((Integer) key).longValue();
    }
    serializer.serialize(key, buffer);
    byte[] bytes = buffer.getSharedBuffer();
    int hash = FNV_OFFSET;
    for (int i = 0; i < buffer.length(); i++) {
      hash = (hash ^ (bytes[i] & 0xFF)) * FNV_PRIME;
    }
    return (long) buffer.length() << Integer.SIZE | Integer.toUnsignedLong(hash);
  }

  @SuppressWarnings("unchecked") // The type information says which it is.
  K decode(long code, DataInputView bytes) throws IOException {
    if (hasBytes) {
      return serializer.deserialize(bytes);
    }
    return isInteger ? (K) Integer.valueOf((int) code) : (K) Long.valueOf(code);
  }
}

package io.flinktsp.internal.window;

import io.flinktsp.internal.key.KeyCodec;
import io.flinktsp.internal.key.RowKey;
import java.io.IOException;
import org.apache.flink.api.common.typeinfo.TypeInformation;
import org.apache.flink.api.common.typeinfo.Types;
import org.apache.flink.core.memory.DataInputDeserializer;
import org.apache.flink.core.memory.DataOutputSerializer;
import org.apache.flink.types.StringValue;
import org.jspecify.annotations.Nullable;

/**
 * Gives each key the 64-bit code that rows are sorted by, for one thread. Codes are stored.
 *
 * <p>A {@code Long} or {@code Integer} is its own code. Any other key has bytes, and its code is
 * their number above their 32-bit FNV-1a hash. So short a hash sorts fast but often collides, and
 * whoever finds equal codes compares the bytes.
 */
final class KeyCoder<K> {
  private static final int FNV_OFFSET = 0x811C9DC5;
  private static final int FNV_PRIME = 0x01000193;

  private final @Nullable KeyCodec codec;
  private final DataInputDeserializer in = new DataInputDeserializer();
  private final boolean isInteger;
  private final boolean hasBytes;

  KeyCoder(TypeInformation<K> type, String window) {
    codec = isEncoded(type) ? KeyCodec.of(type, "'" + window + "'") : null;
    isInteger = type.equals(Types.INT);
    hasBytes = !isInteger && !type.equals(Types.LONG);
  }

  /** Windows need no order of keys, and Flink's bytes for equal strings are already equal. */
  static boolean isEncoded(TypeInformation<?> type) {
    return !type.equals(Types.LONG) && !type.equals(Types.INT) && !type.equals(Types.STRING);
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
  long encode(Object key, DataOutputSerializer buffer) throws IOException {
    if (!hasBytes) {
      return key instanceof Long number ? number.longValue() : ((Integer) key).longValue();
    }
    if (codec != null) {
      codec.encode(key, buffer);
    } else {
      StringValue.writeString((String) key, buffer);
    }
    byte[] bytes = buffer.getSharedBuffer();
    int hash = FNV_OFFSET;
    for (int i = 0; i < buffer.length(); i++) {
      hash = (hash ^ (bytes[i] & 0xFF)) * FNV_PRIME;
    }
    return (long) buffer.length() << Integer.SIZE | Integer.toUnsignedLong(hash);
  }

  /** Returns the key that has this code, and whose bytes, if any, begin the tail. */
  @SuppressWarnings("unchecked") // The type information says which it is.
  K decode(long code, byte[] tail) throws IOException {
    if (!hasBytes) {
      return isInteger ? (K) Integer.valueOf((int) code) : (K) Long.valueOf(code);
    }
    if (codec != null) {
      return (K) codec.decode(tail, 0, bytesOf(code));
    }
    in.setBuffer(tail, 0, bytesOf(code));
    return (K) StringValue.readString(in);
  }
}

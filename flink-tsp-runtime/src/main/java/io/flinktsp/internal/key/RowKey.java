package io.flinktsp.internal.key;

import java.util.Objects;
import org.jspecify.annotations.Nullable;

/**
 * What identifies a row within its table, in the same way in every JVM.
 *
 * <p>A {@code Long} key is its own code, and an {@code Integer} has one by {@link Dealing}. Neither
 * has a body. Any other key has a body, which is the {@code String} itself or the key's {@link
 * KeyBytes serialized bytes}, and its code is a hash of that. Hot code passes the two parts around
 * and makes no object.
 *
 * <p>Both hash functions decide where a row is stored, so they are part of the stored format.
 */
public record RowKey(long code, @Nullable Object body) {
  static final long GOLDEN_RATIO = 0x9E3779B97F4A7C15L;
  private static final long FNV_OFFSET = 0xCBF29CE484222325L;
  private static final long FNV_PRIME = 0x100000001B3L;
  private static final long BODY_BYTES = 40;

  /** Returns the key with the given body. */
  public static RowKey withBody(Object body) {
    return new RowKey(codeOf(body), body);
  }

  /** Returns the code of a user's key, given what {@link KeyCodec#bodyOf} made of it. */
  public static long codeOf(Object key, @Nullable Object body) {
    if (body != null) {
      return codeOf(body);
    }
    return key instanceof Long number ? number.longValue() : Dealing.codeOf((Integer) key);
  }

  /** Returns about what a key's body takes on the heap. */
  public static long bytesOf(@Nullable Object body) {
    return body == null
        ? 0
        : BODY_BYTES
            + (body instanceof String text ? 2L * text.length() : ((KeyBytes) body).bytes().length);
  }

  /** Spreads a code over 32 bits, of which the high ones are the best. */
  public static int hash(long code) {
    return (int) ((code * GOLDEN_RATIO) >>> Integer.SIZE);
  }

  /** FNV-1a, over a string's chars or over bytes. */
  private static long codeOf(Object body) {
    long code = FNV_OFFSET;
    if (body instanceof String text) {
      for (int i = 0; i < text.length(); i++) {
        code = (code ^ text.charAt(i)) * FNV_PRIME;
      }
    } else {
      for (byte b : ((KeyBytes) body).bytes()) {
        code = (code ^ (b & 0xFF)) * FNV_PRIME;
      }
    }
    return code;
  }

  @Override
  public boolean equals(@Nullable Object other) {
    return other instanceof RowKey that && code == that.code && Objects.equals(body, that.body);
  }

  /** Flink derives the key group from this. */
  @Override
  public int hashCode() {
    return hash(code);
  }
}

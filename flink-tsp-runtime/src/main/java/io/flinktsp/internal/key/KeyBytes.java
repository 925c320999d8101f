package io.flinktsp.internal.key;

import java.util.Arrays;
import org.jspecify.annotations.Nullable;

/** An encoded key, compared by content. Nobody changes the array. */
public final class KeyBytes {
  private final byte[] bytes;

  public KeyBytes(byte[] bytes) {
    this.bytes = bytes;
  }

  public byte[] bytes() {
    return bytes;
  }

  @Override
  public boolean equals(@Nullable Object other) {
    return other instanceof KeyBytes that && Arrays.equals(bytes, that.bytes);
  }

  @Override
  public int hashCode() {
    return Arrays.hashCode(bytes);
  }
}

package io.flinktsp.internal.memory;

import java.io.IOException;
import java.io.UncheckedIOException;
import org.apache.flink.api.common.typeutils.TypeSerializer;
import org.apache.flink.util.InstantiationUtil;

/** Puts values through their serializers, as Flink does between tasks and in state. */
public final class Wire {
  private Wire() {}

  public static <T> byte[] write(TypeSerializer<T> serializer, T value) {
    try {
      return InstantiationUtil.serializeToByteArray(serializer, value);
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }

  public static <T> T read(TypeSerializer<T> serializer, byte[] bytes) {
    try {
      return InstantiationUtil.deserializeFromByteArray(serializer, bytes);
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }

  public static <T> T roundTrip(TypeSerializer<T> serializer, T value) {
    return read(serializer, write(serializer, value));
  }
}

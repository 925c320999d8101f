package io.flinktsp.internal.key;

import io.flinktsp.internal.type.Structure;
import java.util.List;
import java.util.function.BiConsumer;
import org.jspecify.annotations.Nullable;

/** Goes between the values of one type in a key and their bytes. For one thread. */
abstract class Encoding {
  /** Writes bytes that end by themselves, and that do not begin with {@link KeyWriter#NULL}. */
  abstract void write(Object value, KeyWriter out);

  /** Returns {@link #write} in a form that {@link Handles} can inline. */
  BiConsumer<Object, KeyWriter> writer() {
    return this::write;
  }

  abstract Object read(KeyReader in);

  abstract Structure structure();

  /** Returns some values that differ, of which a class's own {@code equals} can be asked. */
  List<?> samples() {
    return List.of();
  }

  /**
   * Returns an encoding that reads today's values from bytes that an earlier job wrote, or null if
   * those are of another type.
   */
  @Nullable Encoding reading(Structure stored) {
    return structure().canRead(stored) ? this : null;
  }

  final void writeNullable(@Nullable Object value, KeyWriter out) {
    if (value == null) {
      out.writeByte(KeyWriter.NULL);
    } else {
      write(value, out);
    }
  }

  final @Nullable Object readNullable(KeyReader in) {
    return in.skipNull() ? null : read(in);
  }
}

package io.flinktsp.internal.key;

import io.flinktsp.internal.type.Structure;
import java.util.function.UnaryOperator;
import org.jspecify.annotations.Nullable;

/** Writes a value as one of another type. */
final class ConvertedEncoding extends Encoding {
  private final Encoding other;
  private final UnaryOperator<Object> toOther;
  private final UnaryOperator<Object> fromOther;

  ConvertedEncoding(
      Encoding other, UnaryOperator<Object> toOther, UnaryOperator<Object> fromOther) {
    this.other = other;
    this.toOther = toOther;
    this.fromOther = fromOther;
  }

  @Override
  void write(Object value, KeyWriter out) {
    other.write(toOther.apply(value), out);
  }

  @Override
  Object read(KeyReader in) {
    return fromOther.apply(other.read(in));
  }

  @Override
  Structure structure() {
    return other.structure();
  }

  @Override
  @Nullable Encoding reading(Structure stored) {
    Encoding earlier = other.reading(stored);
    return earlier == null ? null : new ConvertedEncoding(earlier, toOther, fromOther);
  }
}

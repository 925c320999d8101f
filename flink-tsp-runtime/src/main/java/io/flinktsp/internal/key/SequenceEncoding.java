package io.flinktsp.internal.key;

import io.flinktsp.internal.type.Structure;
import java.lang.reflect.Array;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.function.Function;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/**
 * Writes a list or an array element by element, so that a shorter one sorts before its extensions.
 */
final class SequenceEncoding extends Encoding {
  private static final String KIND = "sequence";
  private static final int END = 1;
  private static final int MORE = 2;

  private final Encoding elements;
  private final Function<Object, List<?>> opener;
  private final Function<List<@Nullable Object>, Object> maker;

  SequenceEncoding(
      Encoding elements,
      Function<Object, List<?>> opener,
      Function<List<@Nullable Object>, Object> maker) {
    this.elements = elements;
    this.opener = opener;
    this.maker = maker;
  }

  static Encoding ofList(Encoding elements) {
    return new SequenceEncoding(elements, list -> (List<?>) list, list -> list);
  }

  static Encoding ofArray(Class<?> elementType, Encoding elements) {
    return new SequenceEncoding(
        elements,
        array ->
            IntStream.range(0, Array.getLength(array)).mapToObj(i -> Array.get(array, i)).toList(),
        list -> {
          Object array = Array.newInstance(elementType, list.size());
          for (int i = 0; i < list.size(); i++) {
            Array.set(array, i, list.get(i));
          }
          return array;
        });
  }

  @Override
  void write(Object value, KeyWriter out) {
    for (Object element : opener.apply(value)) {
      out.writeByte(MORE);
      elements.writeNullable(element, out);
    }
    out.writeByte(END);
  }

  @Override
  Object read(KeyReader in) {
    List<@Nullable Object> read = new ArrayList<>();
    while (in.readByte() == MORE) {
      read.add(elements.readNullable(in));
    }
    return maker.apply(read);
  }

  @Override
  Structure structure() {
    return Structure.of(KIND, elements.structure());
  }

  @Override
  List<?> samples() {
    List<@Nullable Object> forward = new ArrayList<>(elements.samples());
    List<@Nullable Object> backward = new ArrayList<>(forward);
    Collections.reverse(backward);
    return List.of(maker.apply(forward), maker.apply(backward), maker.apply(new ArrayList<>()));
  }

  @Override
  @Nullable Encoding reading(Structure stored) {
    Encoding earlier = stored.kind().equals(KIND) ? elements.reading(stored.parts().get(0)) : null;
    return earlier == null ? null : new SequenceEncoding(earlier, opener, maker);
  }
}

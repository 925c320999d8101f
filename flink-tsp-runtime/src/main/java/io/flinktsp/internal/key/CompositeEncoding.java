package io.flinktsp.internal.key;

import static java.util.Objects.requireNonNull;

import io.flinktsp.internal.type.Structure;
import io.flinktsp.internal.value.Handles;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Set;
import java.util.function.BiConsumer;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/**
 * Writes a record, a POJO, a tuple or a row as its components, in the order of their declaration.
 */
final class CompositeEncoding extends Encoding {
  private static final String KIND = "record";

  /** In the order of the bytes. */
  private final Component[] components;

  private final Maker maker;

  /** How many values the maker takes. Stored bytes may lack the last, which is then null. */
  private final int width;

  /** Made when the first key is written, since most codecs never write one. */
  private @Nullable BiConsumer<Object, KeyWriter> writer;

  /**
   * One field of a key.
   *
   * @param position its place among the values that the {@link Maker} takes
   */
  record Component(String name, int position, Encoding encoding, Getter getter) {
    /** Returns what writes this component of a key. */
    BiConsumer<Object, KeyWriter> writer() {
      BiConsumer<Object, KeyWriter> present = encoding.writer();
      return (key, out) -> {
        Object value = getter.get(key);
        if (value == null) {
          out.writeByte(KeyWriter.NULL);
        } else {
          present.accept(value, out);
        }
      };
    }
  }

  /** Takes a component out of a key. */
  interface Getter {
    @Nullable Object get(Object key);
  }

  /** Puts a key together. */
  interface Maker {
    Object make(@Nullable Object[] values);
  }

  CompositeEncoding(List<Component> components, Maker maker) {
    this(components, components.size(), maker);
  }

  private CompositeEncoding(List<Component> components, int width, Maker maker) {
    this.width = width;
    this.components = components.toArray(Component[]::new);
    this.maker = maker;
  }

  /** Returns the encoding itself if it has components, or else one whose only component it is. */
  static CompositeEncoding around(Encoding encoding) {
    return encoding instanceof CompositeEncoding composite
        ? composite
        : new CompositeEncoding(
            List.of(new Component("key", 0, encoding, key -> key)),
            values -> requireNonNull(values[0]));
  }

  List<Component> components() {
    return List.of(components);
  }

  Object make(@Nullable Object[] values) {
    return maker.make(values);
  }

  @Override
  void write(Object value, KeyWriter out) {
    out.writeByte(KeyWriter.PRESENT);
    writeComponents(value, out);
  }

  void writeComponents(Object value, KeyWriter out) {
    if (writer == null) {
      writer =
          components.length == 0
              ? (none, unused) -> {}
              : Handles.inTurn(Arrays.stream(components).map(Component::writer).toList());
    }
    writer.accept(value, out);
  }

  @Override
  Object read(KeyReader in) {
    in.readByte();
    return readComponents(in);
  }

  Object readComponents(KeyReader in) {
    @Nullable Object[] values = new Object[width];
    for (Component component : components) {
      values[component.position] = component.encoding.readNullable(in);
    }
    return maker.make(values);
  }

  @Override
  Structure structure() {
    return new Structure(
        KIND,
        Arrays.stream(components).map(Component::name).toList(),
        Arrays.stream(components).map(component -> component.encoding.structure()).toList());
  }

  @Override
  List<?> samples() {
    return IntStream.range(0, components.length)
        .mapToObj(this::samplesDifferingIn)
        .flatMap(List::stream)
        .limit(2)
        .toList();
  }

  /** Returns keys that are alike but for one component. */
  List<Object> samplesDifferingIn(int varied) {
    @Nullable Object[] values = new Object[components.length];
    for (Component component : components) {
      values[component.position] = component.encoding.samples().stream().findFirst().orElse(null);
    }
    List<Object> samples = new ArrayList<>();
    for (Object sample : components[varied].encoding.samples()) {
      values[components[varied].position] = sample;
      try {
        samples.add(maker.make(values.clone()));
      } catch (RuntimeException refused) {
        // A constructor that checks its arguments has no such key.
      }
    }
    return samples;
  }

  /**
   * Components are matched by name, so they may have changed places. A record may also have become
   * a POJO, or the reverse.
   */
  @Override
  @Nullable CompositeEncoding reading(Structure stored) {
    if (!stored.kind().equals(KIND) || !fieldsIn(stored).equals(fieldsIn(structure()))) {
      return null;
    }
    List<Component> earlier = new ArrayList<>();
    for (int at = 0; at < stored.names().size(); at++) {
      String name = stored.names().get(at);
      Component component =
          components().stream()
              .filter(found -> found.name.equals(name))
              .findAny()
              .orElseGet(() -> SubclassEncoding.gone(components.length));
      Encoding encoding = component.encoding.reading(stored.parts().get(at));
      if (encoding == null) {
        return null;
      }
      earlier.add(new Component(name, component.position, encoding, component.getter));
    }
    return new CompositeEncoding(
        earlier, width + 1, values -> maker.make(Arrays.copyOf(values, width)));
  }

  private static Set<String> fieldsIn(Structure structure) {
    return structure.names().stream()
        .filter(name -> !name.equals(SubclassEncoding.NAME))
        .collect(Collectors.toSet());
  }
}

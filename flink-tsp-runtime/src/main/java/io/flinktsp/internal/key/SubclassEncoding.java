package io.flinktsp.internal.key;

import io.flinktsp.internal.type.Structure;
import java.lang.reflect.Modifier;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import org.apache.flink.api.common.typeinfo.TypeInformation;

/**
 * The hidden last component of a POJO whose class is not final. It is null for a key of that very
 * class. For one of a subclass, it is the subclass's name and then the whole key.
 */
final class SubclassEncoding extends Encoding {
  /** No field can have this name. */
  static final String NAME = "(subclass)";

  private final ClassLoader classLoader;
  private final KeyPath path;
  private final Map<String, Encoding> known = new HashMap<>();

  private SubclassEncoding(ClassLoader classLoader, KeyPath path) {
    this.classLoader = classLoader;
    this.path = path;
  }

  /** Adds the component to the encoding of a class's own fields. */
  static CompositeEncoding addTo(CompositeEncoding fields, Class<?> type, KeyPath path) {
    List<CompositeEncoding.Component> components = new ArrayList<>(fields.components());
    int last = components.size();
    components.add(
        new CompositeEncoding.Component(
            NAME,
            last,
            new SubclassEncoding(type.getClassLoader(), path),
            key -> key.getClass() == type || equalsItsBase(key, type, fields) ? null : key));
    return new CompositeEncoding(
        components,
        values -> values[last] != null ? values[last] : fields.make(Arrays.copyOf(values, last)));
  }

  /** Returns the component for reading stored keys of a class that has since become final. */
  static CompositeEncoding.Component gone(int position) {
    Encoding refusing =
        new ConvertedEncoding(
            Scalars.of(String.class),
            name -> name,
            name -> {
              throw new IllegalStateException(
                  "A stored key is of the subclass " + name + " of a class that is now final");
            });
    return new CompositeEncoding.Component(NAME, position, refusing, key -> null);
  }

  @Override
  void write(Object value, KeyWriter out) {
    String name = value.getClass().getName();
    out.writeText(name);
    known.computeIfAbsent(name, unused -> encodingOf(value.getClass())).write(value, out);
  }

  @Override
  Object read(KeyReader in) {
    return known.computeIfAbsent(in.readText(), name -> encodingOf(load(name))).read(in);
  }

  @Override
  Structure structure() {
    return Scalars.of(String.class).structure();
  }

  /** A subclass may add only behaviour, or fields that its {@code equals} does not look at. */
  private static boolean equalsItsBase(Object key, Class<?> type, CompositeEncoding fields) {
    return !Modifier.isAbstract(type.getModifiers())
        && key.equals(
            fields.make(
                fields.components().stream().map(field -> field.getter().get(key)).toArray()));
  }

  private Encoding encodingOf(Class<?> subclass) {
    return Encodings.of(TypeInformation.of(subclass), path.inSubclass());
  }

  private Class<?> load(String name) {
    try {
      return Class.forName(name, false, classLoader);
    } catch (ClassNotFoundException e) {
      throw new IllegalStateException(
          "A stored key is of the class " + name + ", which is gone", e);
    }
  }
}

package io.flinktsp.internal.key;

import io.flinktsp.internal.type.Structure;
import java.lang.reflect.Modifier;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import org.apache.flink.api.common.typeinfo.TypeInformation;
import org.apache.flink.api.java.typeutils.GenericTypeInfo;
import org.apache.flink.api.java.typeutils.PojoTypeInfo;

/**
 * The hidden last component of a POJO whose class is not final. It is null for a key of that very
 * class. For one of a subclass, it is the subclass's name and then the whole key.
 */
final class SubclassEncoding extends Encoding {
  /** No field can have this name. */
  static final String NAME = "(subclass)";

  private final Class<?> base;
  private final KeyPath path;
  private final Map<Class<?>, Encoding> known = new HashMap<>();
  private final Map<String, Class<?>> loaded = new HashMap<>();

  private SubclassEncoding(Class<?> base, KeyPath path) {
    this.base = base;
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
            new SubclassEncoding(type, path),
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
    Class<?> type = highestEqualClass(value);
    out.writeText(type.getName());
    encodingOf(type).write(value, out);
  }

  @Override
  Object read(KeyReader in) {
    return encodingOf(loaded.computeIfAbsent(in.readText(), this::load)).read(in);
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

  /** The key may equal one of a class between its own and the base, and must then be written so. */
  private Class<?> highestEqualClass(Object key) {
    Class<?> highest = key.getClass();
    for (Class<?> above = highest.getSuperclass();
        above != null && above != base;
        above = above.getSuperclass()) {
      if (!Modifier.isAbstract(above.getModifiers())
          && encodingOf(above) instanceof CompositeEncoding fields
          && equalsItsBase(key, above, fields)) {
        highest = above;
      }
    }
    return highest;
  }

  private Encoding encodingOf(Class<?> subclass) {
    return known.computeIfAbsent(subclass, unused -> fieldsOf(TypeInformation.of(subclass)));
  }

  private Encoding fieldsOf(TypeInformation<?> subclass) {
    if (subclass instanceof GenericTypeInfo<?> generic) {
      return Pojos.encodingOfSubclass(generic, path.inSubclass());
    }
    return subclass instanceof PojoTypeInfo<?> pojo
        ? Pojos.encodingOf(pojo, path.inSubclass())
        : Encodings.of(subclass, path.inSubclass());
  }

  /** The base may be in Flink's lib folder, and its subclass in the job's jar. */
  private Class<?> load(String name) {
    try {
      return Class.forName(name, false, base.getClassLoader());
    } catch (ClassNotFoundException notBesideTheBase) {
      try {
        return Class.forName(name, false, Thread.currentThread().getContextClassLoader());
      } catch (ClassNotFoundException e) {
        throw new IllegalStateException(
            "A stored key is of the class " + name + ", which is gone", e);
      }
    }
  }
}

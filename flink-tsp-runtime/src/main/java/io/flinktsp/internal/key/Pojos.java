package io.flinktsp.internal.key;

import io.flinktsp.internal.value.Handles;
import java.lang.reflect.Constructor;
import java.lang.reflect.Field;
import java.lang.reflect.Method;
import java.lang.reflect.Modifier;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Optional;
import java.util.function.Function;
import java.util.function.Predicate;
import org.apache.flink.api.common.typeinfo.TypeInformation;
import org.apache.flink.api.common.typeutils.TypeSerializer;
import org.apache.flink.api.java.typeutils.GenericTypeInfo;
import org.apache.flink.api.java.typeutils.PojoTypeInfo;
import org.apache.flink.api.java.typeutils.TypeExtractor;
import org.jspecify.annotations.Nullable;

/** Makes the encodings of records and POJOs, whose fields Flink lists only by name. */
final class Pojos {
  /** Begins the name of the field in which an inner class keeps the object around it. */
  private static final String OUTER_INSTANCE = "this$";

  private Pojos() {}

  static CompositeEncoding encodingOf(PojoTypeInfo<?> type, KeyPath path) {
    Class<?> typeClass = type.getTypeClass();
    List<Field> fields = fieldsOf(typeClass, List.of(type.getFieldNames())::contains);
    return encodingOf(
        typeClass,
        fields,
        field -> type.getTypeAt(type.getFieldIndex(field.getName())),
        makerOf(typeClass, fields),
        path);
  }

  /**
   * Returns the encoding of a POJO's subclass that is no POJO itself, as when it is not public or
   * has no constructor without parameters. No such class can be seen, and refused, at build.
   */
  static CompositeEncoding encodingOfSubclass(GenericTypeInfo<?> type, KeyPath path) {
    List<Field> fields = fieldsOf(type.getTypeClass(), name -> !name.startsWith(OUTER_INSTANCE));
    TypeSerializer<?> instances = SerializerEncoding.serializerOf(type);
    return encodingOf(
        type.getTypeClass(),
        fields,
        field -> TypeExtractor.createTypeInfo(field.getGenericType()),
        values -> fill(instances.createInstance(), fields, values),
        path);
  }

  private static CompositeEncoding encodingOf(
      Class<?> type,
      List<Field> fields,
      Function<Field, TypeInformation<?>> types,
      CompositeEncoding.Maker maker,
      KeyPath path) {
    List<CompositeEncoding.Component> components = new ArrayList<>();
    for (Field field : fields) {
      String name = field.getName();
      components.add(
          new CompositeEncoding.Component(
              name,
              components.size(),
              Encodings.of(types.apply(field), path.field(name)),
              Handles.getterOf(field)::apply));
    }
    CompositeEncoding encoding = new CompositeEncoding(components, maker);
    if (hasOwnEquals(type)) {
      checkEquals(type, encoding, path);
    }
    return encoding;
  }

  /** Returns the named fields in the order of their declaration, those of a superclass first. */
  private static List<Field> fieldsOf(@Nullable Class<?> type, Predicate<String> names) {
    if (type == null) {
      return new ArrayList<>();
    }
    List<Field> fields = fieldsOf(type.getSuperclass(), names);
    for (Field field : type.getDeclaredFields()) {
      if (names.test(field.getName())
          && (field.getModifiers() & (Modifier.STATIC | Modifier.TRANSIENT)) == 0) {
        field.setAccessible(true);
        fields.add(field);
      }
    }
    return fields;
  }

  private static CompositeEncoding.Maker makerOf(Class<?> type, List<Field> fields) {
    Class<?>[] parameters =
        type.isRecord()
            ? fields.stream().map(Field::getType).toArray(Class<?>[]::new)
            : new Class<?>[0];
    // An abstract class may have no such constructor, and needs none.
    Optional<Constructor<?>> constructor =
        Arrays.stream(type.getDeclaredConstructors())
            .filter(found -> Arrays.equals(found.getParameterTypes(), parameters))
            .findAny();
    constructor.ifPresent(found -> found.setAccessible(true));
    return values -> {
      try {
        return type.isRecord()
            ? constructor.orElseThrow().newInstance(values)
            : fill(constructor.orElseThrow().newInstance(), fields, values);
      } catch (ReflectiveOperationException e) {
        throw new IllegalStateException("A key of " + type + " cannot be made from its fields", e);
      }
    };
  }

  private static Object fill(Object made, List<Field> fields, @Nullable Object[] values) {
    try {
      for (int i = 0; i < values.length; i++) {
        fields.get(i).set(made, values[i]);
      }
      return made;
    } catch (IllegalAccessException e) {
      throw new IllegalStateException(e);
    }
  }

  /** The {@code equals} that the compiler gives a record is final. */
  private static boolean hasOwnEquals(Class<?> type) {
    try {
      Method equals = type.getMethod("equals", Object.class);
      return equals.getDeclaringClass() != Object.class
          && !(type.isRecord() && Modifier.isFinal(equals.getModifiers()));
    } catch (NoSuchMethodException e) {
      throw new AssertionError(e);
    }
  }

  /** Refuses a class only for two of its keys that are equal and have different bytes. */
  private static void checkEquals(Class<?> type, CompositeEncoding encoding, KeyPath path) {
    for (CompositeEncoding.Component component : encoding.components()) {
      List<Object> samples = encoding.samplesDifferingIn(component.position());
      for (Object first : samples) {
        for (Object second : samples) {
          if (areEqual(first, second)
              && !Arrays.equals(bytesOf(first, encoding), bytesOf(second, encoding))) {
            throw path.field(component.name())
                .refusal(
                    "can be '%s' or '%s' in keys that the equals method of %s takes for the same"
                        .formatted(
                            component.getter().get(first),
                            component.getter().get(second),
                            type.getName()),
                    "Leave the field out of the key, or normalize it in the constructor.");
          }
        }
      }
    }
  }

  private static boolean areEqual(Object first, Object second) {
    try {
      return first.equals(second);
    } catch (RuntimeException unfitSample) {
      return false;
    }
  }

  private static byte[] bytesOf(Object key, Encoding encoding) {
    KeyWriter out = new KeyWriter();
    encoding.write(key, out);
    out.writeScales();
    return out.toBytes();
  }
}

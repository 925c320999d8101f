package io.flinktsp.internal.value;

import java.io.ByteArrayInputStream;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.io.ObjectInputStream;
import java.io.ObjectOutputStream;
import java.io.ObjectStreamClass;
import java.io.Serializable;
import java.lang.reflect.Constructor;
import java.lang.reflect.Field;
import java.lang.reflect.RecordComponent;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.HashMap;
import java.util.IdentityHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import org.jspecify.annotations.Nullable;
import org.objenesis.ObjenesisStd;

/**
 * One copy of a value that its serializer cannot write or read back, made by reflection. Kryo fails
 * so on an unmodifiable view of a list, for one. A part that is closed to reflection and not
 * serializable either, such as a socket, is shared.
 */
final class FieldCopy {
  private final Immutability immutability = new Immutability();
  private final IdentityHashMap<Object, Object> copies = new IdentityHashMap<>();

  private FieldCopy() {}

  @SuppressWarnings("unchecked") // A copy has the class of its original.
  static <T> T of(T value) {
    return (T) new FieldCopy().copy(value);
  }

  private @Nullable Object copyNullable(@Nullable Object object) {
    return object == null ? null : copy(object);
  }

  private Object copy(Object object) {
    if (immutability.isCertainByClass(object)) {
      return object;
    }
    // The original stands in until there is a copy, which ends a cycle.
    Object known = copies.putIfAbsent(object, object);
    if (known != null) {
      return known;
    }
    try {
      Object copy = build(object);
      copies.put(object, copy);
      return copy;
    } catch (ReflectiveOperationException | IOException | RuntimeException e) {
      copies.put(object, object);
      return object;
    }
  }

  private Object build(Object object) throws ReflectiveOperationException, IOException {
    Class<?> type = object.getClass();
    if (object instanceof Optional<?> optional) {
      return optional.map(this::copy);
    }
    if (type.isRecord()) {
      return buildRecord(object);
    }
    List<Field> fields = Immutability.fieldsOf(type);
    if (type.isArray()
        || Immutability.isOfTheJdk(type)
        || !fields.stream().allMatch(Field::trySetAccessible)) {
      return throughJavaSerialization(object);
    }
    Object copy = new ObjenesisStd(false).newInstance(type);
    copies.put(object, copy);
    for (Field field : fields) {
      field.set(copy, copyNullable(field.get(object)));
    }
    return copy;
  }

  private Object buildRecord(Object record) throws ReflectiveOperationException {
    RecordComponent[] components = record.getClass().getRecordComponents();
    @Nullable Object[] arguments = new Object[components.length];
    for (int index = 0; index < components.length; index++) {
      Field field = record.getClass().getDeclaredField(components[index].getName());
      field.setAccessible(true);
      arguments[index] = copyNullable(field.get(record));
    }
    Constructor<?> constructor =
        record
            .getClass()
            .getDeclaredConstructor(
                Arrays.stream(components).map(RecordComponent::getType).toArray(Class<?>[]::new));
    constructor.setAccessible(true);
    return constructor.newInstance(arguments);
  }

  /**
   * Lets the JDK rebuild a container, which needs no opened module. What it holds of the user's
   * classes need not be serializable, since that is copied here and passed around the stream.
   */
  private Object throughJavaSerialization(Object container)
      throws IOException, ClassNotFoundException {
    List<Object> passed = new ArrayList<>();
    Map<String, Class<?>> classes = new HashMap<>();
    ByteArrayOutputStream bytes = new ByteArrayOutputStream();
    try (ObjectOutputStream out =
        new ObjectOutputStream(bytes) {
          {
            enableReplaceObject(true);
          }

          @Override
          protected void annotateClass(Class<?> type) {
            classes.put(type.getName(), type);
          }

          @Override
          protected Object replaceObject(Object part) {
            if (part == container || staysInTheStream(part)) {
              return part;
            }
            passed.add(copy(part));
            return new Passed(passed.size() - 1);
          }
        }) {
      out.writeObject(container);
    }
    try (ObjectInputStream in =
        new ObjectInputStream(new ByteArrayInputStream(bytes.toByteArray())) {
          {
            enableResolveObject(true);
          }

          @Override
          protected Class<?> resolveClass(ObjectStreamClass described)
              throws IOException, ClassNotFoundException {
            Class<?> type = classes.get(described.getName());
            return type != null ? type : super.resolveClass(described);
          }

          @Override
          protected Object resolveObject(Object part) {
            return part instanceof Passed stub ? passed.get(stub.index) : part;
          }
        }) {
      return in.readObject();
    }
  }

  private static boolean staysInTheStream(Object part) {
    return part.getClass().isArray()
        || (part instanceof Serializable && Immutability.isOfTheJdk(part.getClass()));
  }

  private record Passed(int index) implements Serializable {}
}

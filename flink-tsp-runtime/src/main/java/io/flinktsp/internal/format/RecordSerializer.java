package io.flinktsp.internal.format;

import java.io.DataInput;
import java.io.DataOutput;
import java.io.IOException;
import java.lang.invoke.MethodHandle;
import java.lang.invoke.MethodHandles;
import java.lang.invoke.MethodType;
import java.lang.reflect.Constructor;
import java.lang.reflect.Field;
import java.lang.reflect.RecordComponent;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import org.apache.flink.api.common.serialization.SerializerConfig;
import org.apache.flink.api.common.typeinfo.TypeInformation;
import org.apache.flink.api.common.typeutils.TypeSerializer;
import org.apache.flink.api.java.typeutils.PojoTypeInfo;
import org.apache.flink.core.memory.DataInputView;
import org.apache.flink.core.memory.DataOutputView;

/**
 * Writes a Java record on its way from a router to a shard. Flink's own serializer goes through
 * reflection, a box and a null flag for each field. This joins the fields' method handles into one,
 * which the JVM compiles as it would hand-written code.
 */
final class RecordSerializer extends WireSerializer<Object> {
  private static final long serialVersionUID = 1L;

  private final Class<?> type;

  /** For each component, in their order. Those of primitives are not used. */
  private final List<TypeSerializer<Object>> components;

  private final transient MethodHandle writer;
  private final transient MethodHandle reader;

  private RecordSerializer(Class<?> type, List<TypeSerializer<Object>> components) {
    this.type = type;
    this.components = components;
    try {
      writer = writer();
      reader = reader();
    } catch (ReflectiveOperationException e) {
      throw new IllegalStateException("The record " + type.getName() + " cannot be accessed", e);
    }
  }

  /** Returns this kind of serializer for a record, and Flink's for any other type. */
  @SuppressWarnings("unchecked") // It is given values of the type only.
  static TypeSerializer<Object> orFlinks(TypeInformation<?> type, SerializerConfig config) {
    TypeSerializer<Object> flinks = (TypeSerializer<Object>) type.createSerializer(config);
    if (!(type instanceof PojoTypeInfo<?> pojo && pojo.getTypeClass().isRecord())) {
      return flinks;
    }
    List<TypeSerializer<Object>> components = new ArrayList<>();
    for (RecordComponent component : pojo.getTypeClass().getRecordComponents()) {
      int field = pojo.getFieldIndex(component.getName());
      if (field < 0) {
        return flinks;
      }
      components.add(orFlinks(pojo.getTypeAt(field), config));
    }
    return new RecordSerializer(pojo.getTypeClass(), components);
  }

  @Override
  public void serialize(Object record, DataOutputView out) throws IOException {
    try {
      writer.invokeExact(record, out);
    } catch (IOException | RuntimeException | Error e) {
      throw e;
    } catch (Throwable e) {
      throw new IOException(e);
    }
  }

  @Override
  public Object deserialize(DataInputView in) throws IOException {
    try {
      return (Object) reader.invokeExact(in);
    } catch (IOException | RuntimeException | Error e) {
      throw e;
    } catch (Throwable e) {
      throw new IOException(e);
    }
  }

  @Override
  public TypeSerializer<Object> duplicate() {
    return new RecordSerializer(type, components.stream().map(TypeSerializer::duplicate).toList());
  }

  @Override
  protected List<?> parts() {
    return List.of(type, components);
  }

  private Object readResolve() {
    return new RecordSerializer(type, components);
  }

  private MethodHandle writer() throws ReflectiveOperationException {
    MethodType shape = MethodType.methodType(void.class, Object.class, DataOutputView.class);
    MethodHandle all = MethodHandles.empty(shape);
    RecordComponent[] parts = type.getRecordComponents();
    for (int i = parts.length - 1; i >= 0; i--) {
      Field field = type.getDeclaredField(parts[i].getName());
      field.setAccessible(true);
      MethodHandle write = writerOf(field.getType(), components.get(i));
      MethodHandle get =
          MethodHandles.lookup()
              .unreflectGetter(field)
              .asType(MethodType.methodType(write.type().parameterType(0), Object.class));
      all =
          MethodHandles.foldArguments(
              all, MethodHandles.filterArguments(write, 0, get).asType(shape));
    }
    return all;
  }

  /** The filters of a constructor's arguments run from left to right. */
  private MethodHandle reader() throws ReflectiveOperationException {
    Class<?>[] types =
        Arrays.stream(type.getRecordComponents())
            .map(RecordComponent::getType)
            .toArray(Class<?>[]::new);
    Constructor<?> constructor = type.getDeclaredConstructor(types);
    constructor.setAccessible(true);
    MethodHandle make = MethodHandles.lookup().unreflectConstructor(constructor);
    make = make.asType(make.type().erase());
    MethodHandle[] reads = new MethodHandle[types.length];
    for (int i = 0; i < types.length; i++) {
      reads[i] =
          readerOf(types[i], components.get(i))
              .asType(MethodType.methodType(make.type().parameterType(i), DataInputView.class));
    }
    return MethodHandles.permuteArguments(
        MethodHandles.filterArguments(make, 0, reads),
        MethodType.methodType(Object.class, DataInputView.class),
        new int[types.length]);
  }

  /** Returns a handle that takes a value and then the output. */
  private static MethodHandle writerOf(Class<?> type, TypeSerializer<Object> serializer)
      throws ReflectiveOperationException {
    if (!type.isPrimitive()) {
      MethodType shape =
          MethodType.methodType(
              void.class, TypeSerializer.class, Object.class, DataOutputView.class);
      return MethodHandles.lookup().findStatic(Nullables.class, "write", shape).bindTo(serializer);
    }
    Class<?> taken =
        type == byte.class || type == short.class || type == char.class ? int.class : type;
    MethodHandle write =
        MethodHandles.lookup()
            .findVirtual(
                DataOutput.class, "write" + nameOf(type), MethodType.methodType(void.class, taken));
    return MethodHandles.permuteArguments(
        write, MethodType.methodType(void.class, taken, DataOutput.class), 1, 0);
  }

  private static MethodHandle readerOf(Class<?> type, TypeSerializer<Object> serializer)
      throws ReflectiveOperationException {
    if (!type.isPrimitive()) {
      MethodType shape =
          MethodType.methodType(Object.class, TypeSerializer.class, DataInputView.class);
      return MethodHandles.lookup().findStatic(Nullables.class, "read", shape).bindTo(serializer);
    }
    return MethodHandles.lookup()
        .findVirtual(DataInput.class, "read" + nameOf(type), MethodType.methodType(type));
  }

  private static String nameOf(Class<?> primitive) {
    return Character.toUpperCase(primitive.getName().charAt(0)) + primitive.getName().substring(1);
  }
}

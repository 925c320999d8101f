package io.flinktsp.internal.key;

import io.flinktsp.internal.type.KryoCause;
import io.flinktsp.internal.value.Columnar;
import java.lang.reflect.Modifier;
import java.math.BigDecimal;
import java.math.BigInteger;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.IntFunction;
import java.util.stream.IntStream;
import org.apache.flink.api.common.typeinfo.BasicArrayTypeInfo;
import org.apache.flink.api.common.typeinfo.PrimitiveArrayTypeInfo;
import org.apache.flink.api.common.typeinfo.TypeInformation;
import org.apache.flink.api.common.typeutils.CompositeType;
import org.apache.flink.api.common.typeutils.TypeSerializer;
import org.apache.flink.api.java.tuple.Tuple;
import org.apache.flink.api.java.typeutils.EitherTypeInfo;
import org.apache.flink.api.java.typeutils.GenericTypeInfo;
import org.apache.flink.api.java.typeutils.ListTypeInfo;
import org.apache.flink.api.java.typeutils.ObjectArrayTypeInfo;
import org.apache.flink.api.java.typeutils.PojoTypeInfo;
import org.apache.flink.api.java.typeutils.RowTypeInfo;
import org.apache.flink.api.java.typeutils.TupleTypeInfo;
import org.apache.flink.types.Either;
import org.apache.flink.types.Row;
import org.apache.flink.util.InstantiationUtil;
import org.jspecify.annotations.Nullable;

/** Picks the encoding of a type. The choice depends on none of the job's settings. */
final class Encodings {
  private static final String FIT_TYPES =
      "Use numbers, strings, enums, UUIDs and java.time types, or public records, POJOs, tuples, rows,"
          + " lists and arrays of these.";

  private Encodings() {}

  /** Throws if the type, or one anywhere in it, has equal values that cannot be recognized. */
  static Encoding of(TypeInformation<?> type, KeyPath path) {
    Class<?> typeClass = type.getTypeClass();
    Encoding byClass = byClass(typeClass, path);
    if (byClass != null) {
      return byClass;
    }
    if (type instanceof DerivedKeyType derived) {
      return derived.encoding(path);
    }
    if (type instanceof Columnar row) {
      return ofColumns(row, path);
    }
    // By name, since a job that uses neither Avro nor SQL need not have their classes.
    if (type.getClass().getName().startsWith("org.apache.flink.formats.avro.")) {
      return AvroEncoding.of(type, path);
    }
    if (type.getClass().getName().startsWith("org.apache.flink.table.")
        && SqlEncodings.knows(type)) {
      return SqlEncodings.of(type, path);
    }
    checkNotGeneric(type, path);
    if (type instanceof PojoTypeInfo<?> pojo) {
      CompositeEncoding fields = Pojos.encodingOf(pojo, path);
      return Modifier.isFinal(typeClass.getModifiers())
          ? fields
          : SubclassEncoding.addTo(fields, typeClass, path);
    }
    if (type instanceof TupleTypeInfo<?> tuple) {
      return ofTuple(tuple, path);
    }
    if (type instanceof RowTypeInfo row) {
      return ofRow(row, path);
    }
    if (type instanceof EitherTypeInfo<?, ?> either) {
      return ofEither(either, path);
    }
    if (type instanceof ListTypeInfo<?> list) {
      return SequenceEncoding.ofList(of(list.getElementTypeInfo(), path));
    }
    TypeInformation<?> element = elementOf(type);
    if (element != null) {
      return SequenceEncoding.ofArray(typeClass.getComponentType(), of(element, path));
    }
    checkSerializedAlike(type, path);
    return new SerializerEncoding(type);
  }

  private static @Nullable Encoding byClass(Class<?> type, KeyPath path) {
    if (type.isEnum()) {
      return path.described() ? new EnumEncoding(type) : EnumEncoding.byName(type);
    }
    return Scalars.find(type);
  }

  private static void checkNotGeneric(TypeInformation<?> type, KeyPath path) {
    Class<?> typeClass = type.getTypeClass();
    if (Map.class.isAssignableFrom(typeClass) || Set.class.isAssignableFrom(typeClass)) {
      throw path.unordered(typeClass.getName());
    }
    if (type instanceof GenericTypeInfo) {
      throw path.refusal(
          "is of the type %s, which %s, so that only Kryo could write it"
              .formatted(typeClass.getName(), KryoCause.of(typeClass)),
          FIT_TYPES);
    }
  }

  /** Looks into a type that only its own serializer can take apart. */
  private static void checkSerializedAlike(TypeInformation<?> type, KeyPath path) {
    checkNotGeneric(type, path);
    if (List.of(BigInteger.class, BigDecimal.class, Row.class).contains(type.getTypeClass())) {
      throw path.refusal(
          "holds a %s inside a type with a serializer of its own, where Flink writes equal ones differently"
              .formatted(type.getTypeClass().getSimpleName()),
          FIT_TYPES);
    }
    TypeInformation<?> element =
        type instanceof ListTypeInfo<?> list ? list.getElementTypeInfo() : elementOf(type);
    if (element != null) {
      checkSerializedAlike(element, path);
    } else if (type instanceof CompositeType<?> composite) {
      for (String name : composite.getFieldNames()) {
        checkSerializedAlike(composite.getTypeAt(composite.getFieldIndex(name)), path.field(name));
      }
    } else {
      type.getGenericParameters()
          .values()
          .forEach(parameter -> checkSerializedAlike(parameter, path));
    }
  }

  private static @Nullable TypeInformation<?> elementOf(TypeInformation<?> type) {
    if (type instanceof PrimitiveArrayTypeInfo<?> array) {
      return array.getComponentType();
    }
    if (type instanceof BasicArrayTypeInfo<?, ?> array) {
      return array.getComponentInfo();
    }
    return type instanceof ObjectArrayTypeInfo<?, ?> array ? array.getComponentInfo() : null;
  }

  private static Encoding ofColumns(Columnar type, KeyPath path) {
    List<String> names = type.names();
    return new CompositeEncoding(
        IntStream.range(0, names.size())
            .mapToObj(
                column ->
                    new CompositeEncoding.Component(
                        names.get(column),
                        column,
                        of(type.typeAt(column), path.field(names.get(column))),
                        key -> type.get(key, column)))
            .toList(),
        type::make);
  }

  private static Encoding ofTuple(TupleTypeInfo<?> type, KeyPath path) {
    return new CompositeEncoding(
        componentsOf(type, path, position -> key -> ((Tuple) key).getField(position)),
        values -> {
          Tuple tuple = InstantiationUtil.instantiate(type.getTypeClass());
          for (int position = 0; position < values.length; position++) {
            tuple.setField(values[position], position);
          }
          return tuple;
        });
  }

  /** A row's kind is no part of a key, and neither is whether its fields were set by name. */
  private static Encoding ofRow(RowTypeInfo type, KeyPath path) {
    TypeSerializer<Row> instances = SerializerEncoding.serializerOf(type);
    List<String> names = List.of(type.getFieldNames());
    return new CompositeEncoding(
        componentsOf(type, path, position -> key -> fieldOf((Row) key, names, position)),
        values -> {
          Row row = instances.createInstance();
          for (int position = 0; position < values.length; position++) {
            row.setField(position, values[position]);
          }
          return row;
        });
  }

  private static @Nullable Object fieldOf(Row row, List<String> names, int position) {
    Set<String> named = row.getFieldNames(false);
    if (named == null ? row.getArity() != names.size() : !names.containsAll(named)) {
      throw new IllegalArgumentException("The key " + row + " does not have the fields " + names);
    }
    return named == null ? row.getField(position) : row.getField(names.get(position));
  }

  /** The fields of tuples and rows are known by their places, and so can be renamed. */
  private static List<CompositeEncoding.Component> componentsOf(
      CompositeType<?> type, KeyPath path, IntFunction<CompositeEncoding.Getter> getters) {
    return IntStream.range(0, type.getArity())
        .mapToObj(
            position ->
                new CompositeEncoding.Component(
                    "f" + position,
                    position,
                    of(type.getTypeAt(position), path.field(type.getFieldNames()[position])),
                    getters.apply(position)))
        .toList();
  }

  /** The right comes first in the bytes. It is null in a left, which therefore sorts first. */
  private static Encoding ofEither(EitherTypeInfo<?, ?> type, KeyPath path) {
    return new CompositeEncoding(
        List.of(
            new CompositeEncoding.Component(
                "right",
                0,
                of(type.getRightType(), path.field("right")),
                key -> key instanceof Either.Right<?, ?> right ? right.right() : null),
            new CompositeEncoding.Component(
                "left",
                1,
                of(type.getLeftType(), path.field("left")),
                key -> key instanceof Either.Left<?, ?> left ? left.left() : null)),
        values -> values[0] != null ? Either.Right(values[0]) : Either.Left(values[1]));
  }
}

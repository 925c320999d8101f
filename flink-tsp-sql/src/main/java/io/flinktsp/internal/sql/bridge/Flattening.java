package io.flinktsp.internal.sql.bridge;

import io.flinktsp.internal.sql.row.Numbers;
import java.io.Serializable;
import java.lang.reflect.Array;
import java.math.BigDecimal;
import java.math.BigInteger;
import java.time.Instant;
import java.time.LocalDate;
import java.time.LocalDateTime;
import java.time.LocalTime;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Currency;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.UUID;
import java.util.function.IntFunction;
import java.util.stream.IntStream;
import org.apache.flink.api.common.ExecutionConfig;
import org.apache.flink.api.common.typeinfo.TypeInformation;
import org.apache.flink.api.common.typeutils.CompositeType;
import org.apache.flink.api.java.tuple.Tuple;
import org.apache.flink.api.java.typeutils.ListTypeInfo;
import org.apache.flink.api.java.typeutils.MapTypeInfo;
import org.apache.flink.api.java.typeutils.PojoField;
import org.apache.flink.api.java.typeutils.PojoTypeInfo;
import org.apache.flink.api.java.typeutils.RowTypeInfo;
import org.apache.flink.api.java.typeutils.TupleTypeInfo;
import org.apache.flink.table.api.DataTypes;
import org.apache.flink.table.types.DataType;
import org.apache.flink.table.types.logical.DecimalType;
import org.apache.flink.types.Row;
import org.jspecify.annotations.Nullable;

/**
 * What the values of one of a Java job's types are in SQL.
 *
 * @param conversion makes a value of the SQL type's default class from one that is not null
 */
public record Flattening(DataType type, Conversion conversion) implements Serializable {
  private static final Map<Class<?>, DataType> SCALARS =
      Map.ofEntries(
          Map.entry(String.class, DataTypes.STRING()),
          Map.entry(Boolean.class, DataTypes.BOOLEAN()),
          Map.entry(Byte.class, DataTypes.TINYINT()),
          Map.entry(Short.class, DataTypes.SMALLINT()),
          Map.entry(Integer.class, DataTypes.INT()),
          Map.entry(Long.class, DataTypes.BIGINT()),
          Map.entry(Float.class, DataTypes.FLOAT()),
          Map.entry(Double.class, DataTypes.DOUBLE()),
          Map.entry(byte[].class, DataTypes.BYTES()),
          Map.entry(LocalDate.class, DataTypes.DATE()),
          Map.entry(LocalTime.class, DataTypes.TIME(3)),
          Map.entry(LocalDateTime.class, DataTypes.TIMESTAMP(9)),
          Map.entry(Instant.class, DataTypes.TIMESTAMP_LTZ(9)));

  /** Makes one value of another. */
  public interface Conversion extends Serializable {
    Object apply(Object value);
  }

  /** Returns the form of a type. One that SQL has nothing like is {@code RAW}. */
  public static Flattening of(TypeInformation<?> type) {
    Class<?> typeClass = type.getTypeClass();
    DataType scalar = SCALARS.get(typeClass);
    if (scalar != null) {
      return new Flattening(scalar, value -> value);
    } else if (typeClass == BigDecimal.class || typeClass == BigInteger.class) {
      return ofDecimal(
          new DecimalType(DecimalType.MAX_PRECISION, typeClass == BigDecimal.class ? 18 : 0));
    } else if (typeClass.isEnum()) {
      return new Flattening(DataTypes.STRING(), value -> ((Enum<?>) value).name());
    } else if (typeClass == UUID.class
        || typeClass == Character.class
        || typeClass == Currency.class) {
      return new Flattening(DataTypes.STRING(), Object::toString);
    } else if (type instanceof ListTypeInfo<?> list) {
      return ofList(of(list.getElementTypeInfo()));
    } else if (type instanceof MapTypeInfo<?, ?> map) {
      return ofMap(of(map.getKeyTypeInfo()), of(map.getValueTypeInfo()));
    } else if (type instanceof RowTypeInfo row) {
      return ofFields(row, List.of(row.getFieldNames()), at -> value -> ((Row) value).getField(at));
    } else if (type instanceof TupleTypeInfo<?> tuple) {
      return ofFields(
          tuple, List.of(tuple.getFieldNames()), at -> value -> ((Tuple) value).getField(at));
    } else if (type.getClass() == PojoTypeInfo.class) {
      return ofPojo((PojoTypeInfo<?>) type);
    }
    return ofRaw(type);
  }

  public @Nullable Object convert(@Nullable Object value) {
    return value == null ? null : conversion.apply(value);
  }

  private interface Getter extends Serializable {
    @Nullable Object get(Object value);
  }

  /** Flink's own conversion would round a number, or turn it into NULL. */
  private static Flattening ofDecimal(DecimalType type) {
    return new Flattening(
        DataTypes.of(type),
        value -> {
          Number fitted =
              Numbers.fitExactly(
                  value instanceof BigInteger whole ? new BigDecimal(whole) : (Number) value, type);
          if (fitted == null) {
            throw new ArithmeticException(
                "The number " + value + " does not fit a column of the type " + type);
          }
          return fitted;
        });
  }

  private static Flattening ofList(Flattening element) {
    Class<?> elementClass = element.type.getConversionClass();
    return new Flattening(
        DataTypes.ARRAY(element.type),
        list ->
            ((List<?>) list)
                .stream()
                    .map(element::convert)
                    .toArray(size -> (Object[]) Array.newInstance(elementClass, size)));
  }

  private static Flattening ofMap(Flattening keys, Flattening values) {
    return new Flattening(
        DataTypes.MAP(keys.type, values.type),
        map -> {
          Map<@Nullable Object, @Nullable Object> converted = new HashMap<>();
          ((Map<?, ?>) map)
              .forEach((key, value) -> converted.put(keys.convert(key), values.convert(value)));
          return converted;
        });
  }

  /** Flink lists the fields by name, but users know them in the order of their declaration. */
  private static Flattening ofPojo(PojoTypeInfo<?> pojo) {
    List<PojoField> fields = new ArrayList<>();
    for (Class<?> owner = pojo.getTypeClass(); owner != null; owner = owner.getSuperclass()) {
      fields.addAll(
          0,
          Arrays.stream(owner.getDeclaredFields())
              .mapToInt(field -> pojo.getFieldIndex(field.getName()))
              .filter(at -> at >= 0)
              .mapToObj(pojo::getPojoFieldAt)
              .toList());
    }
    fields.forEach(field -> field.getField().setAccessible(true));
    return ofFields(
        pojo,
        fields.stream().map(field -> field.getField().getName()).toList(),
        at -> {
          PojoField field = fields.get(at);
          return value -> {
            try {
              return field.getField().get(value);
            } catch (IllegalAccessException e) {
              throw new IllegalStateException(e);
            }
          };
        });
  }

  private static Flattening ofFields(
      CompositeType<?> type, List<String> names, IntFunction<Getter> getterAt) {
    List<Flattening> parts =
        names.stream().map(name -> of(type.getTypeAt(type.getFieldIndex(name)))).toList();
    List<Getter> getters = IntStream.range(0, names.size()).mapToObj(getterAt).toList();
    return new Flattening(
        DataTypes.ROW(
            IntStream.range(0, names.size())
                .mapToObj(at -> DataTypes.FIELD(names.get(at), parts.get(at).type))
                .toList()),
        value ->
            Row.of(
                IntStream.range(0, parts.size())
                    .mapToObj(at -> parts.get(at).convert(getters.get(at).get(value)))
                    .toArray()));
  }

  private static <T> Flattening ofRaw(TypeInformation<T> type) {
    return new Flattening(
        DataTypes.RAW(
            type.getTypeClass(),
            type.createSerializer(new ExecutionConfig().getSerializerConfig())),
        value -> value);
  }
}

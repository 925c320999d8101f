package io.flinktsp.internal.key;

import java.lang.reflect.Array;
import java.math.BigDecimal;
import java.time.Instant;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.IntStream;
import org.apache.flink.api.common.typeinfo.TypeInformation;
import org.apache.flink.table.data.ArrayData;
import org.apache.flink.table.data.DecimalData;
import org.apache.flink.table.data.GenericArrayData;
import org.apache.flink.table.data.GenericRowData;
import org.apache.flink.table.data.RowData;
import org.apache.flink.table.data.StringData;
import org.apache.flink.table.data.TimestampData;
import org.apache.flink.table.data.conversion.DataStructureConverter;
import org.apache.flink.table.data.conversion.DataStructureConverters;
import org.apache.flink.table.types.DataType;
import org.apache.flink.table.types.DataTypeQueryable;
import org.apache.flink.table.types.logical.DecimalType;
import org.apache.flink.table.types.logical.DistinctType;
import org.apache.flink.table.types.logical.LogicalType;
import org.apache.flink.table.types.logical.utils.LogicalTypeChecks;
import org.apache.flink.table.types.logical.utils.LogicalTypeUtils;

/** The encodings of Flink SQL's types, which go by way of its internal data structures. */
final class SqlEncodings {
  private SqlEncodings() {}

  static boolean knows(TypeInformation<?> type) {
    return type instanceof DataTypeQueryable;
  }

  static Encoding of(TypeInformation<?> type, KeyPath path) {
    DataType dataType = ((DataTypeQueryable) type).getDataType();
    Encoding internal = of(dataType.getLogicalType(), path);
    if (type.getTypeClass()
        == LogicalTypeUtils.toInternalConversionClass(dataType.getLogicalType())) {
      return internal;
    }
    DataStructureConverter<Object, Object> converter =
        DataStructureConverters.getConverter(dataType);
    converter.open(Thread.currentThread().getContextClassLoader());
    return new ConvertedEncoding(internal, converter::toInternal, converter::toExternal);
  }

  private static Encoding of(LogicalType type, KeyPath path) {
    return switch (type.getTypeRoot()) {
      case CHAR, VARCHAR ->
          new ConvertedEncoding(
              Scalars.of(byte[].class),
              text -> ((StringData) text).toBytes(),
              bytes -> StringData.fromBytes((byte[]) bytes));
      case DECIMAL -> ofDecimal((DecimalType) type);
      case TIMESTAMP_WITHOUT_TIME_ZONE, TIMESTAMP_WITH_LOCAL_TIME_ZONE ->
          new ConvertedEncoding(
              Scalars.of(Instant.class),
              time -> ((TimestampData) time).toInstant(),
              instant -> TimestampData.fromInstant((Instant) instant));
      case ARRAY -> ofArray(type.getChildren().get(0), path);
      case ROW, STRUCTURED_TYPE -> ofRow(type, path);
      case DISTINCT_TYPE -> of(((DistinctType) type).getSourceType(), path);
      case MAP, MULTISET -> throw path.unordered(type.asSummaryString());
      case NULL -> Scalars.of(Void.class);
      default -> ofScalar(type, path);
    };
  }

  private static Encoding ofScalar(LogicalType type, KeyPath path) {
    Encoding scalar = Scalars.find(LogicalTypeUtils.toInternalConversionClass(type));
    if (scalar == null) {
      throw path.refusal(
          "is of the type " + type.asSummaryString() + ", which SQL does not look into",
          "Use columns of SQL's own types.");
    }
    return scalar;
  }

  /** SQL's decimals are equal whatever their scales, so all get that of their column. */
  private static Encoding ofDecimal(DecimalType type) {
    return new ConvertedEncoding(
        Scalars.of(BigDecimal.class),
        number -> ((DecimalData) number).toBigDecimal().setScale(type.getScale()),
        number ->
            DecimalData.fromBigDecimal((BigDecimal) number, type.getPrecision(), type.getScale()));
  }

  private static Encoding ofArray(LogicalType element, KeyPath path) {
    ArrayData.ElementGetter getter = ArrayData.createElementGetter(element);
    return new SequenceEncoding(
        of(element, path),
        value -> {
          ArrayData array = (ArrayData) value;
          return IntStream.range(0, array.size())
              .mapToObj(i -> getter.getElementOrNull(array, i))
              .toList();
        },
        list -> {
          Class<?> elementClass = LogicalTypeUtils.toInternalConversionClass(element);
          return new GenericArrayData(list.toArray((Object[]) Array.newInstance(elementClass, 0)));
        });
  }

  private static Encoding ofRow(LogicalType type, KeyPath path) {
    List<String> names = LogicalTypeChecks.getFieldNames(type);
    List<LogicalType> fields = LogicalTypeChecks.getFieldTypes(type);
    List<CompositeEncoding.Component> components = new ArrayList<>();
    for (int position = 0; position < fields.size(); position++) {
      RowData.FieldGetter getter = RowData.createFieldGetter(fields.get(position), position);
      components.add(
          new CompositeEncoding.Component(
              "f" + position,
              position,
              of(fields.get(position), path.field(names.get(position))),
              key -> getter.getFieldOrNull((RowData) key)));
    }
    return new CompositeEncoding(components, GenericRowData::of);
  }
}

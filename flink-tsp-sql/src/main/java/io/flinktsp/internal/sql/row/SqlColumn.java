package io.flinktsp.internal.sql.row;

import java.io.Serializable;
import java.util.List;
import org.apache.flink.api.common.typeinfo.TypeInformation;
import org.apache.flink.api.common.typeinfo.Types;
import org.apache.flink.table.api.DataTypes;
import org.apache.flink.table.catalog.ResolvedSchema;
import org.apache.flink.table.runtime.typeutils.ExternalTypeInfo;
import org.apache.flink.table.types.DataType;
import org.apache.flink.table.types.logical.LogicalType;
import org.jspecify.annotations.Nullable;

/**
 * A column of a {@link SqlRow}.
 *
 * @param defaultValue a serializable value of the type, or null for NULL and for none
 */
public record SqlColumn(
    String name, LogicalType type, boolean hasDefault, @Nullable Object defaultValue)
    implements Serializable {
  /** Returns a column with no default. */
  public static SqlColumn of(String name, LogicalType type) {
    return new SqlColumn(name, type, false, null);
  }

  /** Returns the columns of a table that are neither computed nor metadata. */
  public static List<SqlColumn> allOf(ResolvedSchema schema) {
    return DataType.getFields(schema.toPhysicalRowDataType()).stream()
        .map(field -> of(field.getName(), field.getDataType().getLogicalType()))
        .toList();
  }

  /** Returns a type as it is in rows and expressions: nullable, and of the default class. */
  public static DataType dataTypeOf(LogicalType type) {
    return DataTypes.of(type.copy(true));
  }

  /** Tells whether a row can be made that has no value given for this column. */
  public boolean isOptional() {
    return hasDefault || type.isNullable();
  }

  /** Returns the type of the values, which for the usual ones is a type that the engine knows. */
  TypeInformation<?> valueType() {
    return switch (type.getTypeRoot()) {
      case CHAR, VARCHAR -> Types.STRING;
      case BOOLEAN -> Types.BOOLEAN;
      case BINARY, VARBINARY -> Types.PRIMITIVE_ARRAY(Types.BYTE);
      case DECIMAL -> Types.BIG_DEC;
      case TINYINT -> Types.BYTE;
      case SMALLINT -> Types.SHORT;
      case INTEGER -> Types.INT;
      case BIGINT -> Types.LONG;
      case FLOAT -> Types.FLOAT;
      case DOUBLE -> Types.DOUBLE;
      case DATE -> Types.LOCAL_DATE;
      case TIME_WITHOUT_TIME_ZONE -> Types.LOCAL_TIME;
      case TIMESTAMP_WITHOUT_TIME_ZONE -> Types.LOCAL_DATE_TIME;
      case TIMESTAMP_WITH_LOCAL_TIME_ZONE -> Types.INSTANT;
      default -> ExternalTypeInfo.of(dataTypeOf(type));
    };
  }

  @Override
  public String toString() {
    return name + " " + type.asSerializableString();
  }
}

package io.flinktsp.internal.sql.plan;

import io.flinktsp.internal.sql.row.Numbers;
import io.flinktsp.internal.sql.row.SqlColumn;
import io.flinktsp.internal.sql.run.Arithmetic;
import io.flinktsp.internal.sql.run.Evaluation;
import io.flinktsp.internal.sql.run.Value;
import io.flinktsp.internal.sql.syntax.Node;
import io.flinktsp.internal.sql.syntax.Position;
import java.util.List;
import java.util.Map;
import java.util.stream.IntStream;
import org.apache.flink.table.catalog.CatalogFunction;
import org.apache.flink.table.types.logical.BooleanType;
import org.apache.flink.table.types.logical.LogicalType;
import org.apache.flink.table.types.logical.LogicalTypeFamily;
import org.apache.flink.table.types.logical.NullType;
import org.apache.flink.table.types.logical.VarCharType;
import org.apache.flink.table.types.logical.utils.LogicalTypeCasts;
import org.apache.flink.table.types.logical.utils.LogicalTypeChecks;
import org.apache.flink.table.types.logical.utils.LogicalTypeMerging;

/** Compiles expressions, and makes them fit the places where they stand. */
final class ExpressionCompiler {
  private final FlinkPlanner planner;
  private final Functions functions;

  ExpressionCompiler(String timeZone, Map<String, CatalogFunction> users, ClassLoader classLoader) {
    planner = new FlinkPlanner(timeZone, classLoader);
    functions = new Functions(planner, users, classLoader);
  }

  Typed compile(Node expression, Scope scope) {
    return new Translator(planner, functions, scope).compile(expression);
  }

  /** See {@link FlinkPlanner#evaluations}. */
  List<Evaluation> evaluations() {
    return planner.evaluations();
  }

  Value condition(Node expression, Scope scope) {
    return as(new BooleanType(), "a condition", expression, scope).value();
  }

  Typed as(LogicalType type, String purpose, Node expression, Scope scope) {
    return convert(compile(expression, scope), type, purpose, expression.position());
  }

  /** The same for a value that is stored, which must also be short enough. */
  Typed forColumn(SqlColumn column, Node expression, Scope scope) {
    LogicalType type = column.type();
    Typed given = compile(expression, scope);
    Typed value = convert(given, type, "the column '" + column.name() + "'", expression.position());
    return isString(type) && isString(given.type()) && lengthOf(given.type()) > lengthOf(type)
        ? value.map(
            Value.noLongerThan(value.value(), lengthOf(type), expression.position().toString()),
            type)
        : value;
  }

  /** Returns a value as one of a type, or throws if that needs a {@code CAST}. */
  Typed convert(Typed value, LogicalType to, String purpose, Position position) {
    LogicalType from = value.type().copy(true);
    if (value.isNull() || from.equals(to.copy(true)) || (isString(from) && isHeldAlike(from, to))) {
      return value.map(value.value(), to);
    }
    if (Numbers.isNumeric(from) && Numbers.isNumeric(to)) {
      if (to.is(LogicalTypeFamily.INTEGER_NUMERIC) && !Numbers.isWhole(from)) {
        throw position.error(
            "This is a %s, but %s is a %s. Use ROUND or CAST.", from, purpose, to.copy(true));
      }
      Arithmetic cast = new Arithmetic(Arithmetic.Operation.CAST, to, position.toString());
      return value.map(cast.on(List.of(value.value())), to);
    }
    if (!LogicalTypeCasts.supportsImplicitCast(from, to.copy(true)) || narrowsWithin(from, to)) {
      throw position.error("This is a %s, but %s must be a %s.", from, purpose, to.copy(true));
    }
    SqlText sql = SqlText.of("CAST(v AS " + to.copy(true).asSerializableString() + ")", position);
    return value.map(planner.compile(sql, to, Map.of("v", value)), to);
  }

  /** Returns a type for all of the values, which are one thing in different branches. */
  LogicalType commonTypeOf(List<Typed> values, String thing, Position position) {
    List<LogicalType> types =
        values.stream()
            .filter(value -> !value.isNull())
            .map(value -> value.type().copy(true))
            .distinct()
            .toList();
    if (types.size() < 2) {
      return types.isEmpty() ? new NullType() : types.get(0);
    }
    if (types.stream().allMatch(type -> type.is(LogicalTypeFamily.CHARACTER_STRING))) {
      return VarCharType.STRING_TYPE;
    }
    // Flink would take a number for a date.
    return LogicalTypeMerging.findCommonType(types)
        .filter(
            common ->
                types.stream()
                    .allMatch(type -> Numbers.isNumeric(type) == Numbers.isNumeric(common)))
        .orElseThrow(
            () -> position.error("%s has the types %s, which do not go together.", thing, types));
  }

  /** Tells whether the values of two types are of one class, and equal if they are equal in SQL. */
  static boolean isHeldAlike(LogicalType first, LogicalType second) {
    return !Numbers.isNumeric(first)
        && first.is(LogicalTypeFamily.PREDEFINED)
        && second.is(LogicalTypeFamily.PREDEFINED)
        && first.getDefaultConversion() == second.getDefaultConversion();
  }

  /** Throws unless values of the type have an order. */
  static void checkSortable(LogicalType type, Position position) {
    if (!type.is(LogicalTypeFamily.PREDEFINED)) {
      throw position.error("Values of the type %s have no order.", type.copy(true));
    }
  }

  /** Flink's cast of an array or a row would turn a number in it into NULL, or cut a text short. */
  private static boolean narrowsWithin(LogicalType from, LogicalType to) {
    if (Numbers.isExact(to)) {
      return !Numbers.isExact(from) || !Numbers.holdsAll(to, from);
    }
    if (isString(from) && isString(to)) {
      return lengthOf(from) > lengthOf(to);
    }
    return IntStream.range(0, Math.min(from.getChildren().size(), to.getChildren().size()))
        .anyMatch(at -> narrowsWithin(from.getChildren().get(at), to.getChildren().get(at)));
  }

  private static boolean isString(LogicalType type) {
    return type.isAnyOf(LogicalTypeFamily.CHARACTER_STRING, LogicalTypeFamily.BINARY_STRING);
  }

  private static int lengthOf(LogicalType string) {
    return LogicalTypeChecks.getLength(string);
  }
}

package io.flinktsp.internal.sql.plan;

import io.flinktsp.internal.sql.row.Numbers;
import io.flinktsp.internal.sql.run.Aggregate;
import io.flinktsp.internal.sql.run.Value;
import io.flinktsp.internal.sql.syntax.Node;
import io.flinktsp.internal.sql.syntax.Position;
import org.apache.flink.table.types.logical.ArrayType;
import org.apache.flink.table.types.logical.BigIntType;
import org.apache.flink.table.types.logical.BooleanType;
import org.apache.flink.table.types.logical.LogicalType;
import org.apache.flink.table.types.logical.NullType;
import org.apache.flink.table.types.logical.utils.LogicalTypeMerging;

/** Compiles the calls of aggregate functions, with the result types that Flink gives them. */
final class Aggregates {
  private Aggregates() {}

  /** Takes the scope of the argument, and the variable for the result. */
  static Aggregate compile(
      Node.Call call, Scope scope, ExpressionCompiler expressions, int variable) {
    Aggregate.Kind kind = Aggregate.Kind.valueOf(call.name().last().upperCase());
    if (call.children().size() != 1) {
      throw call.position().error("%s takes one argument.", kind);
    }
    Node argument = call.children().get(0);
    boolean distinct = false;
    if (argument instanceof Node.Sequence parts && parts.children().get(0).is("DISTINCT")) {
      distinct = true;
      argument = Node.Sequence.of(parts.children().subList(1, parts.children().size()));
    }
    Typed value =
        kind == Aggregate.Kind.COUNT && !distinct && argument.is("*")
            ? new Typed(Value.constant(true), new BooleanType(), Typed.Reach.EVENT)
            : expressions.compile(argument, scope);
    return new Aggregate(
        kind,
        value.value(),
        distinct,
        typeOf(kind, value.type(), argument.position()),
        call.position().toString(),
        variable);
  }

  private static LogicalType typeOf(Aggregate.Kind kind, LogicalType argument, Position position) {
    if (argument instanceof NullType
        || ((kind == Aggregate.Kind.SUM || kind == Aggregate.Kind.AVG)
            && !Numbers.isNumeric(argument))) {
      throw position.error("Cannot apply %s to a %s.", kind, argument.copy(true));
    }
    LogicalType type =
        switch (kind) {
          case COUNT -> new BigIntType();
          case SUM -> LogicalTypeMerging.findSumAggType(argument);
          case AVG -> LogicalTypeMerging.findAvgAggType(argument);
          case ARRAY_AGG -> new ArrayType(argument.copy(true));
          case MIN, MAX -> {
            ExpressionCompiler.checkSortable(argument, position);
            yield argument;
          }
        };
    return type.copy(true);
  }
}

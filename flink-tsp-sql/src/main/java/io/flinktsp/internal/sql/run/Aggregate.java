package io.flinktsp.internal.sql.run;

import static java.util.Objects.requireNonNull;

import io.flinktsp.internal.sql.row.Numbers;
import io.flinktsp.internal.sql.row.SqlColumn;
import io.flinktsp.internal.sql.row.SqlRow;
import java.io.Serializable;
import java.lang.reflect.Array;
import java.math.BigDecimal;
import java.math.RoundingMode;
import java.util.ArrayList;
import java.util.Collections;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.stream.Stream;
import org.apache.flink.table.types.logical.DecimalType;
import org.apache.flink.table.types.logical.DoubleType;
import org.apache.flink.table.types.logical.LogicalType;
import org.jspecify.annotations.Nullable;

/**
 * One aggregate of a {@code SELECT}. All but {@code ARRAY_AGG} leave out the NULLs.
 *
 * @param type that of the result
 * @param place where it is, as a message names that
 * @param variable where the result goes
 */
public record Aggregate(
    Kind kind, Value argument, boolean distinct, LogicalType type, String place, int variable)
    implements Serializable {
  /** The aggregate functions. */
  public enum Kind {
    COUNT,
    SUM,
    AVG,
    MIN,
    MAX,
    ARRAY_AGG
  }

  @Nullable Object over(List<Map.Entry<Object, SqlRow>> rows, Frame frame) {
    List<@Nullable Object> values = new ArrayList<>();
    Set<SqlRow> seen = new HashSet<>();
    for (Map.Entry<Object, SqlRow> row : rows) {
      frame.row = row.getValue();
      Object value = argument.of(frame);
      if ((value != null || kind == Kind.ARRAY_AGG)
          && (!distinct || seen.add(new SqlRow(new @Nullable Object[] {value})))) {
        values.add(value);
      }
    }
    if (values.isEmpty() && kind != Kind.COUNT) {
      return null;
    }
    return switch (kind) {
      case COUNT -> (long) values.size();
      case SUM -> new Arithmetic(Arithmetic.Operation.CAST, type, place).eval(sumOf(values));
      case AVG -> averageOf(values);
      case MIN -> Collections.min(values, Selection::compareValues);
      case MAX -> Collections.max(values, Selection::compareValues);
      case ARRAY_AGG -> values.toArray(emptyArray());
    };
  }

  /** No sum of exact numbers overflows on its way, so only the result has to fit. */
  private Number sumOf(List<@Nullable Object> values) {
    Stream<Number> numbers = values.stream().map(Number.class::cast);
    if (Numbers.isExact(type)) {
      return numbers.map(Numbers::decimalOf).reduce(BigDecimal.ZERO, BigDecimal::add);
    }
    Arithmetic add = new Arithmetic(Arithmetic.Operation.ADD, new DoubleType(), place);
    return numbers.reduce(0.0, (sum, next) -> (Number) requireNonNull(add.eval(sum, next)));
  }

  /** As in Flink, the average of integers is an integer. */
  private @Nullable Object averageOf(List<@Nullable Object> values) {
    Number sum = sumOf(values);
    return new Arithmetic(Arithmetic.Operation.CAST, type, place)
        .eval(
            sum instanceof BigDecimal exact
                ? exact.divide(
                    BigDecimal.valueOf(values.size()),
                    DecimalType.MAX_PRECISION + 1,
                    RoundingMode.DOWN)
                : (Number) (sum.doubleValue() / values.size()));
  }

  private Object[] emptyArray() {
    return (Object[])
        Array.newInstance(SqlColumn.dataTypeOf(type).getConversionClass().getComponentType(), 0);
  }
}

package io.flinktsp.internal.sql.run;

import io.flinktsp.internal.sql.row.Numbers;
import io.flinktsp.internal.sql.row.SqlColumn;
import java.math.BigDecimal;
import java.math.MathContext;
import java.math.RoundingMode;
import java.util.List;
import org.apache.flink.table.catalog.DataTypeFactory;
import org.apache.flink.table.functions.ScalarFunction;
import org.apache.flink.table.types.inference.TypeInference;
import org.apache.flink.table.types.inference.TypeStrategies;
import org.apache.flink.table.types.logical.LogicalType;
import org.jspecify.annotations.Nullable;

/**
 * One operation on numbers, which gives what Flink's own would but throws where that would wrap or
 * give NULL. It is a function, so that it can stand anywhere in an expression of Flink's.
 */
public final class Arithmetic extends ScalarFunction {
  private static final long serialVersionUID = 1L;
  private static final MathContext QUOTIENT = new MathContext(38, RoundingMode.HALF_UP);

  /** What is done. */
  public enum Operation {
    ADD,
    SUBTRACT,
    MULTIPLY,
    DIVIDE,
    ROUND,
    NEGATE,
    ABS,
    CAST,
    /** The one operation that asks for NULL. */
    TRY_CAST
  }

  private final Operation operation;
  private final LogicalType type;
  private final String place;

  /** Takes the type of the result, and where the operation is, as a message names that. */
  public Arithmetic(Operation operation, LogicalType type, String place) {
    this.operation = operation;
    this.type = type;
    this.place = place;
  }

  /** Returns the operation on one or two values, with none of Flink's code around it. */
  public Value on(List<Value> operands) {
    Value first = operands.get(0);
    if (operands.size() == 1) {
      return frame -> eval(first.of(frame));
    }
    Value second = operands.get(1);
    return frame -> eval(first.of(frame), second.of(frame));
  }

  /** Takes a number, or for a cast to a decimal also a text. */
  public @Nullable Object eval(@Nullable Object operand) {
    if (operand == null) {
      return null;
    }
    Number number =
        operand instanceof String text ? new BigDecimal(text.strip()) : (Number) operand;
    return switch (operation) {
      case TRY_CAST -> Numbers.fit(number, type);
      case NEGATE -> fit(Numbers.decimalOf(number).negate());
      case ABS -> fit(Numbers.decimalOf(number).abs());
      case ROUND -> eval(number, 0);
      default -> fit(number);
    };
  }

  public @Nullable Object eval(@Nullable Object first, @Nullable Object second) {
    if (!(first instanceof Number left && second instanceof Number right)) {
      return null;
    }
    if (operation == Operation.ROUND) {
      return fit(Numbers.round(Numbers.decimalOf(left), right.longValue()));
    }
    if (operation == Operation.DIVIDE && right.doubleValue() == 0) {
      throw new ArithmeticException("Division by zero at " + place);
    }
    return switch (type.getTypeRoot()) {
      case DECIMAL -> fit(ofDecimals(Numbers.decimalOf(left), Numbers.decimalOf(right)));
      case FLOAT -> ofFloating(left.floatValue(), right.floatValue());
      case DOUBLE -> ofFloating(left.doubleValue(), right.doubleValue());
      default -> ofIntegers(left.longValue(), right.longValue());
    };
  }

  @Override
  public TypeInference getTypeInference(DataTypeFactory unused) {
    return TypeInference.newBuilder()
        .outputTypeStrategy(TypeStrategies.explicit(SqlColumn.dataTypeOf(type)))
        .build();
  }

  private BigDecimal ofDecimals(BigDecimal left, BigDecimal right) {
    return switch (operation) {
      case ADD -> left.add(right);
      case SUBTRACT -> left.subtract(right);
      case MULTIPLY -> left.multiply(right);
      default -> left.divide(right, QUOTIENT);
    };
  }

  private Number ofFloating(double left, double right) {
    double result =
        switch (operation) {
          case ADD -> left + right;
          case SUBTRACT -> left - right;
          case MULTIPLY -> left * right;
          default -> left / right;
        };
    if (!Double.isFinite(result) && Double.isFinite(left) && Double.isFinite(right)) {
      throw overflow();
    }
    return fit(result);
  }

  private Number ofIntegers(long left, long right) {
    long result;
    try {
      result =
          switch (operation) {
            case ADD -> Math.addExact(left, right);
            case SUBTRACT -> Math.subtractExact(left, right);
            case MULTIPLY -> Math.multiplyExact(left, right);
            default -> right == -1 ? Math.negateExact(left) : left / right;
          };
    } catch (ArithmeticException e) {
      throw overflow();
    }
    return fit(result);
  }

  private Number fit(Number number) {
    Number fitted = Numbers.fit(number, type);
    if (fitted == null) {
      throw overflow();
    }
    return fitted;
  }

  private ArithmeticException overflow() {
    return new ArithmeticException(
        "Numeric overflow at %s: the value does not fit %s"
            .formatted(place, type.copy(true).asSummaryString()));
  }
}

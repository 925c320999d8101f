package io.flinktsp.internal.sql.row;

import static java.util.Objects.requireNonNull;

import java.math.BigDecimal;
import java.math.BigInteger;
import java.math.RoundingMode;
import org.apache.flink.table.types.logical.DecimalType;
import org.apache.flink.table.types.logical.LogicalType;
import org.apache.flink.table.types.logical.LogicalTypeFamily;
import org.apache.flink.table.types.logical.utils.LogicalTypeChecks;
import org.jspecify.annotations.Nullable;

/** Puts numbers into SQL's types, rounding as Flink does. What does not fit gives null. */
public final class Numbers {
  /** Beyond this, no power of ten matters to any type, and each would take long to compute. */
  private static final int MOST_DIGITS = 400;

  private Numbers() {}

  public static boolean isNumeric(LogicalType type) {
    return type.is(LogicalTypeFamily.NUMERIC);
  }

  public static boolean isExact(LogicalType type) {
    return type.is(LogicalTypeFamily.EXACT_NUMERIC);
  }

  /** Tells whether a type is exact and has no fraction. */
  public static boolean isWhole(LogicalType type) {
    return isExact(type) && LogicalTypeChecks.getScale(type) == 0;
  }

  /** Tells whether one exact type has all values of another. */
  public static boolean holdsAll(LogicalType wide, LogicalType narrow) {
    // The greatest integer has as many digits as its type's precision, but not all of them are
    // nines.
    int spare = !(wide instanceof DecimalType) && narrow instanceof DecimalType ? 1 : 0;
    return LogicalTypeChecks.getScale(wide) >= LogicalTypeChecks.getScale(narrow)
        && wholeDigitsOf(wide) - spare >= wholeDigitsOf(narrow);
  }

  /**
   * Returns a number as one of a type, or null. A decimal rounds, and an integer drops the
   * fraction.
   */
  public static @Nullable Number fit(Number number, LogicalType type) {
    return switch (type.getTypeRoot()) {
      case FLOAT -> unlessOverflown(number.floatValue(), number);
      case DOUBLE -> unlessOverflown(number.doubleValue(), number);
      case DECIMAL -> isFinite(number) ? fitDecimal(decimalOf(number), (DecimalType) type) : null;
      default -> fitInteger(number, type);
    };
  }

  /** Returns the very same number as one of an exact type, or null. */
  public static @Nullable Number fitExactly(Number number, LogicalType type) {
    Number fitted = fit(number, type);
    return fitted != null && decimalOf(fitted).compareTo(decimalOf(number)) == 0 ? fitted : null;
  }

  /** Returns a finite number as a decimal. */
  public static BigDecimal decimalOf(Number number) {
    if (number instanceof BigDecimal decimal) {
      return decimal;
    }
    return isFloating(number)
        ? BigDecimal.valueOf(number.doubleValue())
        : BigDecimal.valueOf(number.longValue());
  }

  /** Rounds half up to so many decimal places, which may be negative. */
  public static BigDecimal round(BigDecimal number, long places) {
    int bounded = (int) Math.max(-MOST_DIGITS, Math.min(MOST_DIGITS, places));
    return bounded >= number.scale() ? number : number.setScale(bounded, RoundingMode.HALF_UP);
  }

  public static boolean isFinite(Number number) {
    return !isFloating(number) || Double.isFinite(number.doubleValue());
  }

  /** Returns a number as one of a type that is known to have it. */
  static Number widen(Number number, LogicalType type) {
    return isNumeric(type) ? requireNonNull(fit(number, type)) : number;
  }

  private static boolean isFloating(Number number) {
    return number instanceof Double || number instanceof Float;
  }

  private static int wholeDigitsOf(LogicalType type) {
    return LogicalTypeChecks.getPrecision(type) - LogicalTypeChecks.getScale(type);
  }

  private static @Nullable Number unlessOverflown(Number floating, Number original) {
    return isFinite(floating) || !isFinite(original) ? floating : null;
  }

  private static @Nullable BigDecimal fitDecimal(BigDecimal number, DecimalType type) {
    if (number.scale() != type.getScale()) {
      long wholeDigits = (long) number.precision() - number.scale();
      if (number.signum() == 0 || wholeDigits < -MOST_DIGITS) {
        return BigDecimal.valueOf(0, type.getScale());
      } else if (wholeDigits > MOST_DIGITS) {
        return null;
      }
    }
    BigDecimal rounded = number.setScale(type.getScale(), RoundingMode.HALF_UP);
    return rounded.precision() <= type.getPrecision() ? rounded : null;
  }

  private static @Nullable Number fitInteger(Number number, LogicalType type) {
    long whole = number.longValue();
    if (number instanceof BigDecimal || isFloating(number)) {
      BigInteger cut = isFinite(number) ? decimalOf(number).toBigInteger() : null;
      if (cut == null || cut.bitLength() >= Long.SIZE) {
        return null;
      }
      whole = cut.longValue();
    }
    Number fitted =
        switch (type.getTypeRoot()) {
          case TINYINT -> Byte.valueOf((byte) whole);
          case SMALLINT -> Short.valueOf((short) whole);
          case INTEGER -> Integer.valueOf((int) whole);
          default -> Long.valueOf(whole);
        };
    return fitted.longValue() == whole ? fitted : null;
  }
}

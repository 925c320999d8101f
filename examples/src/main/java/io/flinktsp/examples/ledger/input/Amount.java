package io.flinktsp.examples.ledger.input;

import static java.util.Objects.requireNonNull;

import com.fasterxml.jackson.core.io.NumberInput;
import java.math.BigDecimal;
import java.math.BigInteger;
import org.jspecify.annotations.Nullable;

/** A row's amount, read with each decimal mark. At least one reading exists. */
public record Amount(String text, @Nullable BigDecimal withPoint, @Nullable BigDecimal withComma) {
  /** Digits are unlimited, but the eleven characters 1e999999999 must not cost a gigabyte. */
  private static final BigInteger MAX_EXPONENT = BigInteger.valueOf(1000);

  /** Reads the text with the given mark, or with both if it is null. */
  public static Amount parse(String text, @Nullable DecimalMark mark) throws InvalidRow {
    String point = mark == DecimalMark.COMMA ? null : DecimalMark.POINT.toLiteral(text);
    String comma = mark == DecimalMark.POINT ? null : DecimalMark.COMMA.toLiteral(text);
    if (point == null && comma == null) {
      throw new InvalidRow(Column.AMOUNT, text, "is not a decimal number");
    }
    return new Amount(text, value(text, point), value(text, comma));
  }

  /** Tells whether the mark decides the value, as in 1,234. */
  boolean isAmbiguous() {
    return withPoint != null && withComma != null && withPoint.compareTo(withComma) != 0;
  }

  /** Returns the one mark with which the text is a number, or null if both will do. */
  @Nullable DecimalMark onlyMark() {
    if (withPoint == null) {
      return DecimalMark.COMMA;
    }
    return withComma == null ? DecimalMark.POINT : null;
  }

  /** Returns the value, by the given mark if the text leaves a choice. */
  public BigDecimal value(DecimalMark preferred) {
    DecimalMark only = onlyMark();
    DecimalMark mark = only == null ? preferred : only;
    return requireNonNull(mark == DecimalMark.POINT ? withPoint : withComma);
  }

  private static @Nullable BigDecimal value(String text, @Nullable String literal)
      throws InvalidRow {
    if (literal == null) {
      return null;
    }
    int e = Math.max(literal.indexOf('e'), literal.indexOf('E'));
    if (e >= 0 && new BigInteger(literal.substring(e + 1)).abs().compareTo(MAX_EXPONENT) > 0) {
      throw new InvalidRow(Column.AMOUNT, text, "has an exponent beyond " + MAX_EXPONENT);
    }
    // Unlike BigDecimal's own, this parser does not take quadratic time.
    BigDecimal value = NumberInput.parseBigDecimal(literal, /* useFastParser= */ true);
    if (value.signum() < 0) {
      throw new InvalidRow(Column.AMOUNT, text, "is negative");
    }
    return value;
  }
}

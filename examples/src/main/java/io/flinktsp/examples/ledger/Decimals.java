package io.flinktsp.examples.ledger;

import java.math.BigDecimal;

/** Writes equal amounts alike, however the input wrote them. */
public final class Decimals {
  private Decimals() {}

  /** Returns the digits, with no exponent and no zeros at the end of the fraction. */
  public static String format(BigDecimal value) {
    // BigDecimal.stripTrailingZeros divides once per zero, which takes minutes on a long number.
    String text = value.toPlainString();
    if (value.scale() <= 0) {
      return text;
    }
    int end = text.length();
    while (text.charAt(end - 1) == '0') {
      end--;
    }
    return text.substring(0, text.charAt(end - 1) == '.' ? end - 1 : end);
  }
}

package io.flinktsp.internal.key;

import java.math.BigDecimal;
import java.math.BigInteger;

/** The bytes of numbers of any size. */
final class BigNumbers {
  private static final int END_OF_DIGITS = 0;

  private BigNumbers() {}

  /** Writes the length, which is negative if the number is, and then the two's complement. */
  static void writeInteger(BigInteger number, KeyWriter out) {
    byte[] bytes = number.toByteArray();
    out.writeNumber(number.signum() < 0 ? -bytes.length : bytes.length);
    for (byte b : bytes) {
      out.writeByte(b);
    }
  }

  static BigInteger readInteger(KeyReader in) {
    byte[] bytes = new byte[Math.abs(in.readInt())];
    for (int i = 0; i < bytes.length; i++) {
      bytes[i] = (byte) in.readByte();
    }
    return new BigInteger(bytes);
  }

  /**
   * Writes the sign, the place of the first digit, and the digits in pairs without trailing zeros.
   * In a negative number, all that follows the sign is inverted.
   */
  static void writeDecimal(BigDecimal number, KeyWriter out) {
    int sign = number.signum();
    out.deferScale(number.scale());
    out.writeNumber(sign + 1L);
    if (sign == 0) {
      return;
    }
    String digits = number.unscaledValue().abs().toString();
    out.writeNumber(sign * ((long) digits.length() - number.scale()));
    int length = digits.length();
    while (digits.charAt(length - 1) == '0') {
      length--;
    }
    int inversion = sign < 0 ? 0xFF : 0;
    for (int i = 0; i < length; i += 2) {
      int pair = 10 * (digits.charAt(i) - '0') + (i + 1 < length ? digits.charAt(i + 1) - '0' : 0);
      out.writeByte((pair + 1) ^ inversion);
    }
    out.writeByte(END_OF_DIGITS ^ inversion);
  }

  static BigDecimal readDecimal(KeyReader in) {
    int sign = in.readInt() - 1;
    int scale = in.takeScale();
    if (sign == 0) {
      return BigDecimal.valueOf(0, scale);
    }
    int length = (int) (sign * in.readNumber() + scale);
    int inversion = sign < 0 ? 0xFF : 0;
    StringBuilder digits = new StringBuilder();
    for (int next; (next = in.readByte() ^ inversion) != END_OF_DIGITS; ) {
      digits.append((next - 1) / 10).append((next - 1) % 10);
    }
    digits.append("0".repeat(Math.max(0, length - digits.length())));
    BigInteger unscaled = new BigInteger(digits.substring(0, length));
    return new BigDecimal(sign < 0 ? unscaled.negate() : unscaled, scale);
  }
}

package io.flinktsp.internal.window;

import java.math.BigInteger;

/**
 * A sum and a count. The sum has 128 bits, so that whether it overflows does not depend on the
 * order of its parts, and an average never does.
 */
final class Totals {
  private long low;
  private long high;
  private long count;

  /** Returns the carry out of the unsigned addition of two numbers. */
  static long carry(long first, long second) {
    return ((first & second) | ((first | second) & ~(first + second))) >>> (Long.SIZE - 1);
  }

  /** Returns the high half of a value's 128 bits. */
  static long highOf(long value) {
    return value >> (Long.SIZE - 1);
  }

  void add(long moreLow, long moreHigh, long moreCount) {
    high += moreHigh + carry(low, moreLow);
    low += moreLow;
    count += moreCount;
  }

  long sum() {
    if (high != highOf(low)) {
      throw new ArithmeticException("A key's sum is " + wideSum() + ", which does not fit a long");
    }
    return low;
  }

  double average() {
    return (high == highOf(low) ? (double) low : wideSum().doubleValue()) / count;
  }

  void writeTo(RowBuffer out) {
    out.putLong(low);
    out.putLong(high);
    out.putLong(count);
  }

  private BigInteger wideSum() {
    return BigInteger.valueOf(high - highOf(low)).shiftLeft(Long.SIZE).add(BigInteger.valueOf(low));
  }
}

package io.flinktsp.examples.tpcc;

import java.math.BigDecimal;
import java.util.List;
import java.util.SplittableRandom;

/** The random values of clauses 2.1.6 and 4.3.2. Equal seeds and streams give equal values. */
final class Dice {
  private static final String LETTERS = "ABCDEFGHIJKLMNOPQRSTUVWXYZ";
  private static final String DIGITS = "0123456789";
  private static final String ALPHANUMERIC = LETTERS + "abcdefghijklmnopqrstuvwxyz" + DIGITS;
  private static final List<String> SYLLABLES =
      List.of("BAR", "OUGHT", "ABLE", "PRI", "PRES", "ESE", "ANTI", "CALLY", "ATION", "EING");

  private final SplittableRandom random;

  Dice(long seed, long stream) {
    // Scrambled first, or neighbouring seeds would have the same streams, shifted by one.
    random = new SplittableRandom(new SplittableRandom(seed).nextLong() + stream);
  }

  /** Returns the last name that has a number from 0 to 999. */
  static String lastName(int number) {
    return SYLLABLES.get(number / 100)
        + SYLLABLES.get(number / 10 % 10)
        + SYLLABLES.get(number % 10);
  }

  /** Returns a number from {@code least} to {@code most}, both included. */
  int between(int least, int most) {
    return random.nextInt(least, most + 1);
  }

  boolean percent(int chance) {
    return between(1, 100) <= chance;
  }

  /** Returns NURand(a, least, most) with the constant c. */
  int nonUniform(int a, int c, int least, int most) {
    return ((between(0, a) | between(least, most)) + c) % (most - least + 1) + least;
  }

  BigDecimal money(int leastCents, int mostCents) {
    return BigDecimal.valueOf(between(leastCents, mostCents), 2);
  }

  BigDecimal rate(int mostPercent) {
    return BigDecimal.valueOf(between(0, mostPercent * 100), 4);
  }

  String text(int leastLength, int mostLength) {
    return string(ALPHANUMERIC, between(leastLength, mostLength));
  }

  String letters(int length) {
    return string(LETTERS, length);
  }

  String digits(int length) {
    return string(DIGITS, length);
  }

  /** Returns the numbers from 1 to {@code count} in a random order. */
  int[] permutation(int count) {
    int[] numbers = new int[count];
    for (int i = 0; i < count; i++) {
      int place = between(0, i);
      numbers[i] = numbers[place];
      numbers[place] = i + 1;
    }
    return numbers;
  }

  private String string(String alphabet, int length) {
    char[] chars = new char[length];
    for (int i = 0; i < length; i++) {
      chars[i] = alphabet.charAt(random.nextInt(alphabet.length()));
    }
    return new String(chars);
  }
}

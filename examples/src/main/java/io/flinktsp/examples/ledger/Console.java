package io.flinktsp.examples.ledger;

import java.util.Locale;

/** Formats values for a terminal. */
public final class Console {
  private static final int MAX_CELL_CHARS = 80;

  private Console() {}

  static String number(long number) {
    return String.format(Locale.ROOT, "%,d", number);
  }

  /** Returns the number with the noun in singular or plural. */
  public static String count(long number, String noun) {
    return number(number) + " " + noun + (number == 1 ? "" : "s");
  }

  /** Keeps text from a file from breaking a line or steering the terminal. */
  public static String printable(String text) {
    return text.replaceAll("\\p{Cc}", "?");
  }

  static String cell(String text) {
    return printable(
        text.length() <= MAX_CELL_CHARS ? text : text.substring(0, MAX_CELL_CHARS) + "...");
  }
}

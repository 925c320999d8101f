package io.flinktsp.examples.ledger.input;

/** Small helpers for the text of cells and messages. */
public final class Text {
  private static final int MAX_QUOTED_CHARS = 60;

  private Text() {}

  /** Strips what an editor does not show, such as no-break spaces and stray byte-order marks. */
  public static String trim(String text) {
    int start = 0;
    int end = text.length();
    while (start < end && isInvisible(text.charAt(start))) {
      start++;
    }
    while (end > start && isInvisible(text.charAt(end - 1))) {
      end--;
    }
    return text.substring(start, end);
  }

  /** Replaces the full-width forms that East Asian keyboards type for digits and punctuation. */
  public static String narrow(String text) {
    char[] chars = text.toCharArray();
    for (int i = 0; i < chars.length; i++) {
      if (chars[i] >= '\uFF01' && chars[i] <= '\uFF5E') {
        chars[i] = (char) (chars[i] - '\uFF01' + '!');
      }
    }
    return new String(chars);
  }

  /** Quotes a user's value for a message, cut short if it is long. */
  public static String quote(String value) {
    if (value.codePointCount(0, value.length()) <= MAX_QUOTED_CHARS) {
      return "'" + value + "'";
    }
    return "'" + value.substring(0, value.offsetByCodePoints(0, MAX_QUOTED_CHARS)) + "...'";
  }

  /** Names a line for a message. */
  public static String place(String file, long line) {
    return file + ", line " + line;
  }

  private static boolean isInvisible(char c) {
    return c <= ' ' || Character.isSpaceChar(c) || c == '\uFEFF' || c == '\u200B';
  }
}

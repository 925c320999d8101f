package io.flinktsp.internal.numa;

import java.util.BitSet;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/** Linux's way to write a set of CPUs or nodes, such as {@code 0-3,8}. */
final class IdList {
  private static final Pattern RANGE = Pattern.compile("(\\d{1,5})(?:-(\\d{1,5}))?");

  private IdList() {}

  /** Throws an {@link IllegalArgumentException} if the text is no such list. */
  static BitSet parse(String text) {
    BitSet ids = new BitSet();
    if (text.isBlank()) {
      return ids;
    }
    for (String part : text.split(",", -1)) {
      Matcher range = RANGE.matcher(part.strip());
      if (!range.matches()) {
        throw new IllegalArgumentException("not a list of ids");
      }
      int first = Integer.parseInt(range.group(1));
      int last = range.group(2) == null ? first : Integer.parseInt(range.group(2));
      if (last < first) {
        throw new IllegalArgumentException("a range ends before it begins");
      }
      ids.set(first, last + 1);
    }
    return ids;
  }
}

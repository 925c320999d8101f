package io.flinktsp.api;

import java.util.List;
import java.util.stream.Stream;

/** Extends the lists that immutable descriptions hold. */
final class Lists {
  private Lists() {}

  static <T> List<T> with(List<T> list, T last) {
    return Stream.concat(list.stream(), Stream.of(last)).toList();
  }
}

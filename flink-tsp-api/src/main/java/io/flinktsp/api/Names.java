package io.flinktsp.api;

import static java.util.Objects.requireNonNull;

/** The rule for names that end up in savepoints. */
final class Names {
  private static final int MAX_LENGTH = 200;

  private Names() {}

  static String check(String kind, String name) {
    requireNonNull(name, () -> "A " + kind + " needs a name");
    if (name.isBlank() || name.length() > MAX_LENGTH) {
      throw new IllegalArgumentException(
          "The name of a %s must have 1 to %d characters and not be blank, but is '%s'"
              .formatted(kind, MAX_LENGTH, name));
    }
    return name;
  }
}

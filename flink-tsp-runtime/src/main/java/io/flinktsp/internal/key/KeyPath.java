package io.flinktsp.internal.key;

/**
 * Where in a key a type stands.
 *
 * @param owner the table or window operator, as a message names it
 * @param fields the fields that lead there, with dots between them
 * @param described whether the type is part of the key's stored structure, as all but subclasses
 *     are
 */
record KeyPath(String owner, String fields, boolean described) {
  static KeyPath rootOf(String owner) {
    return new KeyPath(owner, "", true);
  }

  KeyPath field(String name) {
    return new KeyPath(owner, fields.isEmpty() ? name : fields + "." + name, described);
  }

  KeyPath inSubclass() {
    return new KeyPath(owner, fields, false);
  }

  IllegalArgumentException refusal(String problem, String remedy) {
    return new IllegalArgumentException(
        "The keys of %s could be equal and yet be taken for two: %s %s. %s"
            .formatted(
                owner,
                fields.isEmpty() ? "the key" : "the field '" + fields + "'",
                problem,
                remedy));
  }

  IllegalArgumentException unordered(Object type) {
    return refusal("is a " + type + ", whose entries have no fixed order", "Use a sorted list.");
  }
}

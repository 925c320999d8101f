package io.flinktsp.internal.key;

import io.flinktsp.internal.type.Structure;
import java.util.Arrays;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/**
 * Writes a constant as its place in the declaration, which is how enums sort. State keeps the names
 * in that order, so a later job knows whether its stored keys have to be written anew.
 */
final class EnumEncoding extends Encoding {
  private final Class<?> type;
  private final List<String> names;
  private final Map<String, Object> constants = new LinkedHashMap<>();

  EnumEncoding(Class<?> type) {
    this(type, Arrays.stream(type.getEnumConstants()).map(EnumEncoding::nameOf).toList());
  }

  private EnumEncoding(Class<?> type, List<String> names) {
    this.type = type;
    this.names = names;
    for (Object constant : type.getEnumConstants()) {
      constants.put(nameOf(constant), constant);
    }
  }

  /** Returns an encoding for a place in a key of which state keeps no names. */
  static Encoding byName(Class<?> type) {
    EnumEncoding constants = new EnumEncoding(type);
    return new ConvertedEncoding(
        Scalars.of(String.class), EnumEncoding::nameOf, name -> constants.named((String) name));
  }

  @Override
  @SuppressWarnings("EnumOrdinal") // The names are stored too.
  void write(Object value, KeyWriter out) {
    out.writeNumber(((Enum<?>) type.cast(value)).ordinal());
  }

  @Override
  Object read(KeyReader in) {
    return named(names.get(in.readInt()));
  }

  private Object named(String name) {
    Object constant = constants.get(name);
    if (constant == null) {
      throw new IllegalStateException(
          "A stored key has the constant %s, which %s no longer has"
              .formatted(name, type.getName()));
    }
    return constant;
  }

  @Override
  Structure structure() {
    return new Structure(Structure.ENUM, names, List.of());
  }

  @Override
  List<?> samples() {
    return constants.values().stream().limit(2).toList();
  }

  @Override
  @Nullable Encoding reading(Structure stored) {
    return stored.kind().equals(Structure.ENUM) ? new EnumEncoding(type, stored.names()) : null;
  }

  private static String nameOf(Object constant) {
    return ((Enum<?>) constant).name();
  }
}

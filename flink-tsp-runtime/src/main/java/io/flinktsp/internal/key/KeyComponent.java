package io.flinktsp.internal.key;

import java.util.ArrayList;
import java.util.List;
import java.util.Set;
import org.apache.flink.api.common.typeinfo.TypeInformation;
import org.apache.flink.api.common.typeutils.CompositeType;
import org.apache.flink.api.java.typeutils.PojoTypeInfo;
import org.jspecify.annotations.Nullable;

/** A component of a key, as a function may give it. */
record KeyComponent(
    String name, Class<?> type, Encoding encoding, boolean isInteger, boolean isText) {
  private static final Set<String> INTEGERS = Set.of("Byte", "Short", "Integer", "Long");

  /** A key that is no record, POJO, tuple or row is its own only component. */
  static List<KeyComponent> allOf(TypeInformation<?> type, Encoding encoding) {
    if (!(encoding instanceof CompositeEncoding composite)) {
      return List.of(of("key", type.getTypeClass(), encoding));
    }
    List<KeyComponent> found = new ArrayList<>();
    for (CompositeEncoding.Component part : composite.components()) {
      if (part.name().equals(SubclassEncoding.NAME)) {
        continue;
      }
      if (type instanceof CompositeType<?> fields) {
        int index =
            type instanceof PojoTypeInfo ? fields.getFieldIndex(part.name()) : part.position();
        found.add(
            of(
                fields.getFieldNames()[index],
                fields.getTypeAt(index).getTypeClass(),
                part.encoding()));
      } else {
        found.add(of(part.name(), Object.class, part.encoding()));
      }
    }
    return found;
  }

  /**
   * Any integer serves for any other, so that a literal needs no suffix.
   *
   * @param owner whose component it is, as a message names it
   */
  void write(@Nullable Object value, KeyWriter out, String owner) {
    if (isInteger
        && (value instanceof Long
            || value instanceof Integer
            || value instanceof Short
            || value instanceof Byte)) {
      out.writeNumber(((Number) value).longValue());
    } else if (value == null || type.isInstance(value)) {
      encoding.writeNullable(value, out);
    } else {
      throw new IllegalArgumentException(
          "The component '%s' of %s is of the type %s, but was given the %s %s"
              .formatted(
                  name, owner, type.getSimpleName(), value.getClass().getSimpleName(), value));
    }
  }

  boolean isInt() {
    return encoding.structure().kind().equals("Integer");
  }

  private static KeyComponent of(String name, Class<?> type, Encoding encoding) {
    String kind = encoding.structure().kind();
    return new KeyComponent(name, type, encoding, INTEGERS.contains(kind), kind.equals("String"));
  }
}

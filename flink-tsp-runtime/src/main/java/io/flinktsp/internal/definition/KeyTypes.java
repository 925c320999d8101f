package io.flinktsp.internal.definition;

import io.flinktsp.api.Table;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.stream.IntStream;
import org.apache.flink.api.common.typeinfo.TypeInformation;
import org.apache.flink.api.common.typeutils.CompositeType;
import org.apache.flink.api.java.typeutils.GenericTypeInfo;
import org.apache.flink.api.java.typeutils.ListTypeInfo;
import org.apache.flink.api.java.typeutils.ObjectArrayTypeInfo;

/** Refuses key types in which equal keys can have different bytes. */
final class KeyTypes {
  private KeyTypes() {}

  static void check(Table<?, ?> table) {
    check(table, table.keyType());
  }

  private static void check(Table<?, ?> table, TypeInformation<?> type) {
    Class<?> typeClass = type.getTypeClass();
    if (Map.class.isAssignableFrom(typeClass) || Set.class.isAssignableFrom(typeClass)) {
      throw refusal(table, type + ", whose entries have no fixed order");
    }
    if (type instanceof GenericTypeInfo) {
      throw refusal(table, typeClass.getName() + ", which Flink serializes with Kryo");
    }
    partsOf(type).forEach(part -> check(table, part));
  }

  private static List<? extends TypeInformation<?>> partsOf(TypeInformation<?> type) {
    if (type instanceof CompositeType<?> composite) {
      return IntStream.range(0, composite.getArity()).mapToObj(composite::getTypeAt).toList();
    }
    if (type instanceof ListTypeInfo<?> list) {
      return List.of(list.getElementTypeInfo());
    }
    if (type instanceof ObjectArrayTypeInfo<?, ?> array) {
      return List.of(array.getComponentInfo());
    }
    return List.copyOf(type.getGenericParameters().values());
  }

  private static IllegalArgumentException refusal(Table<?, ?> table, String part) {
    return new IllegalArgumentException(
        ("The keys of table '%s' hold %s, so equal keys may serialize differently. Use numbers,"
                + " strings, enums, arrays, or public records, POJOs and tuples of these.")
            .formatted(table.name(), part));
  }
}

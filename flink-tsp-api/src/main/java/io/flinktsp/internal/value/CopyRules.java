package io.flinktsp.internal.value;

import java.lang.reflect.Modifier;
import java.util.List;
import java.util.Set;
import java.util.function.Function;
import java.util.function.Predicate;
import org.apache.flink.api.common.typeinfo.BasicArrayTypeInfo;
import org.apache.flink.api.common.typeinfo.BasicTypeInfo;
import org.apache.flink.api.common.typeinfo.PrimitiveArrayTypeInfo;
import org.apache.flink.api.common.typeinfo.SqlTimeTypeInfo;
import org.apache.flink.api.common.typeinfo.TypeInformation;
import org.apache.flink.api.common.typeutils.TypeSerializer;
import org.apache.flink.api.java.typeutils.GenericTypeInfo;
import org.apache.flink.api.java.typeutils.PojoTypeInfo;
import org.jspecify.annotations.Nullable;

/**
 * Decides how much work it takes to isolate each value of one type. Whatever the type settles is
 * worked out once, so a value is looked at only in the places that the type leaves open. For one
 * thread.
 */
final class CopyRules {
  @SuppressWarnings("UnnecessaryLambda") // It is recognized by its identity.
  private static final Predicate<Object> ALWAYS = value -> true;

  /** The types that have no parts, and whose serializers Flink has written to copy in full. */
  private static final Set<Class<?>> FLAT_TYPES =
      Set.of(
          BasicTypeInfo.class,
          BasicArrayTypeInfo.class,
          PrimitiveArrayTypeInfo.class,
          SqlTimeTypeInfo.class);

  private final Immutability immutability = new Immutability();
  private final Predicate<Object> immutable;
  private final Predicate<Object> copiedDeeply;

  /** With no type, nothing is known of what the serializer does. */
  CopyRules(@Nullable TypeInformation<?> type, TypeSerializer<?> serializer) {
    immutable = type == null ? immutability::isCertainByClass : immutableTest(type);
    copiedDeeply =
        type != null
                && !isAlwaysImmutable()
                && (Part.allOf(type) == null || Part.hasUsualSerializer(type, serializer))
            ? deepCopyTest(type)
            : value -> false;
  }

  boolean isAlwaysImmutable() {
    return immutable == ALWAYS;
  }

  boolean isImmutable(Object value) {
    return immutable == ALWAYS || immutable.test(value);
  }

  /** Tells whether the serializer's own copy of this value shares nothing mutable with it. */
  boolean isCopiedDeeply(Object value) {
    return copiedDeeply.test(value);
  }

  /**
   * An immutable list does not count where Flink or a user's serializer knows it for a list. They
   * read it back as one that can be changed, and functions may rely on that. Kryo keeps its class.
   */
  private Predicate<Object> immutableTest(TypeInformation<?> type) {
    Class<?> typeClass = type.getTypeClass();
    if (type instanceof Columnar || immutability.holdsForAll(typeClass)) {
      return ALWAYS;
    }
    if (type instanceof GenericTypeInfo) {
      return immutability::isCertain;
    }
    if (type instanceof Wrapper wrapper) {
      boolean partsAre =
          type.getGenericParameters().values().stream()
              .allMatch(part -> immutableTest(part) == ALWAYS);
      return value -> partsAre && !wrapper.holdsException(value);
    }
    List<Part> parts = Part.allOf(type);
    if (parts == null) {
      return immutability::isCertainByClass;
    }
    return typeClass.isRecord() && parts.size() == typeClass.getRecordComponents().length
        ? inAll(parts, this::immutableTest)
        : value -> false;
  }

  private Predicate<Object> deepCopyTest(TypeInformation<?> type) {
    if (FLAT_TYPES.contains(type.getClass())) {
      return ALWAYS;
    }
    if (type instanceof Wrapper wrapper) {
      return value -> !wrapper.holdsException(value);
    }
    List<Part> parts = Part.allOf(type);
    if (parts == null) {
      // Kryo shares the components of a record, and any other serializer may do the like.
      return immutableTest(type);
    }
    Predicate<Object> inParts = inAll(parts, this::deepCopyTest);
    Class<?> typeClass = type.getTypeClass();
    // Flink finds another serializer for each subclass of a POJO, and that may be Kryo.
    return type instanceof PojoTypeInfo && !Modifier.isFinal(typeClass.getModifiers())
        ? value -> value.getClass() == typeClass && inParts.test(value)
        : inParts;
  }

  private static Predicate<Object> inAll(
      List<Part> parts, Function<TypeInformation<?>, Predicate<Object>> testOf) {
    Predicate<Object> all = ALWAYS;
    for (Part part : parts) {
      Predicate<Object> test = testOf.apply(part.type());
      if (test != ALWAYS) {
        Predicate<Object> inPart = value -> part.allMatch(value, test);
        all = all == ALWAYS ? inPart : all.and(inPart);
      }
    }
    return all;
  }
}

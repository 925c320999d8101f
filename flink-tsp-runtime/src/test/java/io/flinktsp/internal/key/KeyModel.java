package io.flinktsp.internal.key;

import java.lang.reflect.Array;
import java.time.Period;
import java.time.ZoneId;
import java.time.ZoneOffset;
import java.util.Arrays;
import java.util.List;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.apache.flink.api.java.tuple.Tuple;
import org.apache.flink.types.Either;
import org.apache.flink.types.Row;

/** The equality and order that keys should have, from the JDK's own and with no bytes involved. */
final class KeyModel {
  private KeyModel() {}

  /** Returns the key as nested lists of the JDK's values, which are equal if the keys are. */
  static Object of(Object key) {
    Stream<?> parts = partsOf(key);
    return parts == null ? key : parts.map(KeyModel::of).toList();
  }

  /** Compares two models. Null comes first, and a list before its extensions. */
  @SuppressWarnings("unchecked") // Both are of one type.
  static int compare(Object first, Object second) {
    if (first == null || second == null) {
      return Boolean.compare(first != null, second != null);
    }
    if (first instanceof List<?> list) {
      return Arrays.compare(list.toArray(), ((List<?>) second).toArray(), KeyModel::compare);
    }
    if (first instanceof ZoneId zone
        && !(first instanceof ZoneOffset && second instanceof ZoneOffset)) {
      return zone.getId().compareTo(((ZoneId) second).getId());
    }
    return ((Comparable<Object>) first).compareTo(second);
  }

  private static Stream<?> partsOf(Object key) {
    if (key instanceof RandomKeys.Pair<?, ?> pair) {
      return Stream.of(pair.second(), pair.first());
    }
    if (key instanceof RandomKeys.Pojo<?, ?> pojo) {
      return Stream.of(pojo.zulu, pojo.alpha);
    }
    if (key instanceof Tuple tuple) {
      return IntStream.range(0, tuple.getArity()).mapToObj(tuple::getField);
    }
    if (key instanceof Row row) {
      return IntStream.range(0, row.getArity()).mapToObj(row::getField);
    }
    if (key instanceof Either<?, ?> either) {
      return either.isLeft() ? Stream.of(0, either.left()) : Stream.of(1, either.right());
    }
    if (key instanceof Period period) {
      return Stream.of(period.getYears(), period.getMonths(), period.getDays());
    }
    if (key instanceof byte[] bytes) {
      return IntStream.range(0, bytes.length).mapToObj(i -> Byte.toUnsignedInt(bytes[i]));
    }
    if (key != null && key.getClass().isArray()) {
      return IntStream.range(0, Array.getLength(key)).mapToObj(i -> Array.get(key, i));
    }
    return key instanceof List<?> list ? list.stream() : null;
  }
}

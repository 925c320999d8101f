package io.flinktsp.internal.value;

import static org.assertj.core.api.Assertions.assertThat;

import io.flinktsp.api.Table;
import java.math.BigDecimal;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicLong;
import java.util.function.Supplier;
import java.util.stream.Stream;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.MethodSource;

class ImmutabilityTest {
  private record Holder(Object held) {}

  static class Counter {
    int count;
  }

  private static final class Frozen extends Counter {}

  static Stream<Object> immutable() {
    Holder limits =
        new Holder(Map.of("ann", List.of(BigDecimal.ONE, Duration.ZERO, TimeUnit.DAYS)));
    Supplier<Object> lambda = () -> limits;
    return Stream.of(
        "text",
        1L,
        new Holder(null),
        limits,
        Optional.of(limits),
        lambda,
        Table.of("t", String.class, Long.class).withDefault(0L));
  }

  static Stream<Object> mutable() {
    List<String> list = new ArrayList<>();
    Supplier<Object> lambda = () -> list;
    return Stream.of(
        lambda,
        new Counter(),
        new Frozen(),
        Optional.of(list),
        new Holder(new Duration[1]),
        new Holder(new long[1]),
        new Holder(List.of(new StringBuilder())),
        Map.of("key", list),
        Collections.unmodifiableList(list),
        new AtomicLong());
  }

  @ParameterizedTest
  @MethodSource("immutable")
  void valuesAndFinalFieldsAreCertain(Object object) {
    assertThat(new Immutability(Table.class).isCertain(object)).isTrue();
  }

  @ParameterizedTest
  @MethodSource("mutable")
  void anythingThatCouldChangeIsNot(Object object) {
    assertThat(new Immutability(Table.class).isCertain(object)).isFalse();
  }
}

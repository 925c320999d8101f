package io.flinktsp.internal.value;

import static org.assertj.core.api.Assertions.assertThat;

import java.math.BigDecimal;
import java.time.DayOfWeek;
import java.time.Instant;
import java.util.ArrayList;
import java.util.Collections;
import java.util.EnumMap;
import java.util.LinkedList;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.UUID;
import java.util.stream.Stream;
import org.apache.flink.api.common.ExecutionConfig;
import org.apache.flink.api.common.typeinfo.TypeInformation;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.MethodSource;
import org.junit.jupiter.params.provider.ValueSource;

class CopierTest {
  public sealed interface State {}

  public record Open(Instant since, UUID id) implements State {}

  record Closed(BigDecimal amount, State before) implements State {}

  public record Account(long id, State state) {}

  static final class Data {
    final String name;
    final Closed last;

    Data(String name, Closed last) {
      this.name = name;
      this.last = last;
    }
  }

  record Holder(Object held) {}

  static final class Counter {
    int count;
    Object next;
  }

  @ParameterizedTest
  @ValueSource(classes = {Long.class, State.class, Closed.class, Account.class, Data.class})
  void aTypeWhoseValuesAreAllImmutableNeedsNoCall(Class<?> type) {
    assertThat(copierOf(type).isNeedless()).isTrue();
  }

  @Test
  void anImmutableValueOfAnyOtherTypeIsNotCopied() {
    Holder value = new Holder(Map.of("a", List.of(Optional.of(new Data("", null)))));

    assertThat(copierOf(Holder.class).copy(value)).isSameAs(value);
  }

  @ParameterizedTest
  @MethodSource("unreadable")
  void whatKryoCannotReadBackIsCopiedInFull(Holder value, Counter inside) {
    Copier<Holder> copier = copierOf(Holder.class);

    Holder copy = copier.copy(value);

    assertThat(copy.held().getClass()).isEqualTo(value.held().getClass());
    assertThat(Likeness.holds(copy, value)).isTrue();
    inside.count++;
    assertThat(Likeness.holds(copy, value)).isFalse();
    assertThat(copier.copy(new Holder(new ArrayList<>(List.of(1)))).held()).isEqualTo(List.of(1));
  }

  @SuppressWarnings("JdkObsolete") // A long chain of nodes would overflow a naive recursion.
  static Stream<Object[]> unreadable() {
    Counter inside = new Counter();
    inside.next = inside;
    List<Object> chain = new LinkedList<>(Collections.nCopies(50_000, "x"));
    chain.add(new Counter[] {inside});
    return Stream.of(
            Collections.unmodifiableList(chain),
            Collections.unmodifiableMap(Map.of("a", Optional.of(new Holder(inside)))),
            new EnumMap<>(Map.of(DayOfWeek.MONDAY, inside)))
        .map(held -> new Object[] {new Holder(held), inside});
  }

  private static <T> Copier<T> copierOf(Class<T> typeClass) {
    TypeInformation<T> type = TypeInformation.of(typeClass);
    return new Copier<>(type, type.createSerializer(new ExecutionConfig().getSerializerConfig()));
  }
}

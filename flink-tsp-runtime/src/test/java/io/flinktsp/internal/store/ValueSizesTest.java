package io.flinktsp.internal.store;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.assertj.core.api.Assertions.catchThrowable;

import java.io.IOException;
import java.math.BigDecimal;
import java.math.BigInteger;
import java.time.Instant;
import java.time.LocalDate;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Collections;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.UUID;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.apache.flink.api.common.ExecutionConfig;
import org.apache.flink.api.common.serialization.SerializerConfig;
import org.apache.flink.api.common.typeinfo.TypeInformation;
import org.apache.flink.api.common.typeinfo.Types;
import org.apache.flink.api.java.tuple.Tuple2;
import org.apache.flink.core.memory.DataOutputSerializer;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.Arguments;
import org.junit.jupiter.params.provider.MethodSource;

class ValueSizesTest {
  public enum Kind {
    ANY
  }

  public record Line(String text, BigDecimal amount, Kind kind, Instant time, long count) {}

  public record Order(
      UUID id, LocalDate day, Line first, List<Line> lines, Map<String, Long> tags) {}

  private static final SerializerConfig CONFIG = new ExecutionConfig().getSerializerConfig();
  private static final int LIMIT = 1024;

  @Test
  void theLimitIsExactWhateverTheEstimate() throws IOException {
    TypeInformation<Order> type = TypeInformation.of(Order.class);
    ValueSizes sizes = ValueSizes.of(type, CONFIG, LIMIT);
    Random random = new Random(1);
    int[] estimatedAndRefused = new int[2];
    for (int round = 0; round < 3_000; round++) {
      Order order =
          new Order(
              random.nextBoolean() ? null : new UUID(round, 1),
              random.nextBoolean() ? null : LocalDate.ofEpochDay(round),
              random.nextBoolean() ? null : anyLine(random),
              new ArrayList<>(
                  Stream.generate(() -> anyLine(random)).limit(random.nextInt(3)).toList()),
              new HashMap<>(Map.of("tag", 1L)));
      DataOutputSerializer bytes = new DataOutputSerializer(64);
      type.createSerializer(CONFIG).serialize(order, bytes);

      assertThat(catchThrowable(() -> sizes.check(order, "orders")) != null)
          .as("%s is refused", order)
          .isEqualTo(bytes.length() > LIMIT);
      assertThat(sizes.of(order)).isBetween(bytes.length() / 4, 2 * bytes.length());
      estimatedAndRefused[0] += sizes.of(order) != bytes.length() ? 1 : 0;
      estimatedAndRefused[1] += bytes.length() > LIMIT ? 1 : 0;
    }
    assertThat(IntStream.of(estimatedAndRefused)).allMatch(count -> count > 50);
  }

  static Stream<Arguments> unserializable() {
    return Stream.of(
        Arguments.of(Types.LIST(Types.LONG), Arrays.asList(1L, null)),
        Arguments.of(Types.LIST(Types.LONG), List.of(1)),
        Arguments.of(Types.LIST(Types.STRING), List.of(1)),
        Arguments.of(Types.TUPLE(Types.STRING, Types.LONG), Tuple2.of("a", null)),
        Arguments.of(Types.MAP(Types.INT, Types.STRING), Collections.singletonMap(null, "a")));
  }

  @ParameterizedTest
  @MethodSource("unserializable")
  void aSmallValueThatCannotBeSerializedIsFound(TypeInformation<?> type, Object value) {
    assertThatThrownBy(() -> ValueSizes.of(type, CONFIG, LIMIT).of(value))
        .isInstanceOf(RuntimeException.class);
  }

  private static Line anyLine(Random random) {
    return new Line(
        (random.nextBoolean() ? "a" : "\u9999").repeat(random.nextInt(1 << random.nextInt(10))),
        new BigDecimal(new BigInteger(random.nextInt(1 << random.nextInt(12)), random), 2),
        random.nextBoolean() ? Kind.ANY : null,
        Instant.EPOCH,
        1);
  }
}

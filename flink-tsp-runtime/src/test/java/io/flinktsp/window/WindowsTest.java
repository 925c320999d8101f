package io.flinktsp.window;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import java.time.Duration;
import org.apache.flink.api.common.functions.RichJoinFunction;
import org.apache.flink.api.common.typeinfo.Types;
import org.apache.flink.streaming.api.datastream.DataStream;
import org.apache.flink.streaming.api.environment.StreamExecutionEnvironment;
import org.assertj.core.api.ThrowableAssert.ThrowingCallable;
import org.junit.jupiter.api.Test;

class WindowsTest {
  private static final Duration SECOND = Duration.ofSeconds(1);
  private static final Windows WINDOWS = Windows.tumbling(SECOND);

  private final DataStream<Long> numbers = new StreamExecutionEnvironment().fromSequence(0, 9);
  private final KeyedWindows<Long, Long> byKey = WINDOWS.byKey(numbers, number -> number);

  @Test
  void refusesShapesThatItCannotKeep() {
    assertRefused("The size is PT0S", () -> Windows.tumbling(Duration.ZERO));
    assertRefused("whole milliseconds", () -> Windows.tumbling(Duration.ofNanos(1_500_000)));
    assertRefused("The size is", () -> Windows.tumbling(Duration.ofSeconds(Long.MAX_VALUE)));
    assertRefused("at most the size", () -> Windows.sliding(SECOND, Duration.ofSeconds(2)));
    assertRefused(
        "60000 panes", () -> Windows.sliding(Duration.ofMinutes(1), Duration.ofMillis(7)));
    assertRefused("parallelism is 0", () -> WINDOWS.withParallelism(0));
  }

  @Test
  void refusesBadArguments() {
    assertRefused("percentile of 'p' is NaN", () -> byKey.percentile("p", Double.NaN, n -> n));
    assertRefused("k of 'top' is 0", () -> byKey.topK("top", 0, n -> n));
    assertRefused("must not be blank", () -> byKey.sum(" ", n -> n));
    assertRefused("rich function", () -> byKey.join("j", numbers, n -> n, new Rich(), Types.LONG));
  }

  @Test
  void refusesTheKeysThatTablesRefuse() {
    assertRefused(
        "The keys of 'sum' could be equal and yet be taken for two: the key is of the type java.lang.Object",
        () -> WINDOWS.byKey(numbers, n -> n, Types.GENERIC(Object.class)).sum("sum", n -> n));
  }

  @Test
  void noBarrierOvertakesTheRowsOnTheirWayToAStore() {
    byKey.join("join", numbers, n -> n, Long::sum, Types.LONG);

    assertThat(numbers.getExecutionEnvironment().getStreamGraph().getStreamNodes())
        .filteredOn(node -> node.getOperatorName().equals("join"))
        .flatExtracting(node -> node.getInEdges())
        .hasSize(2)
        .noneMatch(edge -> edge.supportsUnalignedCheckpoints());
  }

  private static void assertRefused(String message, ThrowingCallable call) {
    assertThatThrownBy(call)
        .isInstanceOf(IllegalArgumentException.class)
        .hasMessageContaining(message);
  }

  private static final class Rich extends RichJoinFunction<Long, Long, Long> {
    @Override
    public Long join(Long first, Long second) {
      return first;
    }
  }
}

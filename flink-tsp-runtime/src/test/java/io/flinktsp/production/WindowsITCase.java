package io.flinktsp.production;

import static org.assertj.core.api.Assertions.assertThat;

import io.flinktsp.TransactionalOperator;
import io.flinktsp.api.Table;
import io.flinktsp.api.TransactionFunction;
import io.flinktsp.cluster.Cluster;
import io.flinktsp.cluster.Job;
import io.flinktsp.cluster.Setup;
import io.flinktsp.cluster.Setup.Backend;
import io.flinktsp.cluster.Stage;
import io.flinktsp.oracle.Cue;
import io.flinktsp.window.WindowAverage;
import io.flinktsp.window.Windowed;
import io.flinktsp.window.Windows;
import java.lang.reflect.Field;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.stream.LongStream;
import org.apache.flink.api.common.RuntimeExecutionMode;
import org.apache.flink.api.common.eventtime.WatermarkStrategy;
import org.apache.flink.api.common.typeinfo.Types;
import org.apache.flink.core.memory.ManagedMemoryUseCase;
import org.apache.flink.metrics.Gauge;
import org.apache.flink.streaming.api.datastream.DataStream;
import org.apache.flink.streaming.api.environment.StreamExecutionEnvironment;
import org.apache.flink.streaming.api.operators.AbstractStreamOperator;
import org.apache.flink.streaming.api.operators.OneInputStreamOperator;
import org.apache.flink.streaming.runtime.streamrecord.StreamRecord;
import org.apache.flink.streaming.runtime.watermarkstatus.WatermarkStatus;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;
import org.junit.jupiter.params.provider.ValueSource;

/** Windows with idle inputs, with little memory, and behind transactions. */
class WindowsITCase {
  @AutoClose private static final Cluster CLUSTER = Metrics.cluster();

  private static final Windows WINDOWS = Windows.tumbling(Duration.ofMillis(10));
  private static final long SLEEP = -1;
  private static final long WAKE = -2;

  @AutoClose private final Stage stage = new Stage();

  @Test
  void anInputThatWakesUpBehindTheWindowsHasItsEventsReportedAsLate() throws Exception {
    StreamExecutionEnvironment env =
        CLUSTER.environment(Setup.on(Backend.HEAP).withoutCheckpointing());
    var joined =
        WINDOWS
            .withParallelism(2)
            .byKey(stage.source(env, 0, Types.LONG), n -> n % 10)
            .join("join", sleeper(env, 1), n -> n % 10, (a, b) -> a + " " + b, Types.STRING);
    stage.sink("pairs", joined.results());
    stage.sink("late first", joined.lateFirst());
    stage.sink("late second", joined.lateSecond());
    try (Job job = CLUSTER.submit(env)) {
      awaitCleared(job, 1, 1);
      stage.play(send(0, 11, 5), send(1, 21, 5), send(1, SLEEP, 5));
      awaitCleared(job, 0, 1);
      stage.play(new Cue.Watermark(9));
      job.await("the first window", () -> stage.values("pairs").contains("11 21"));

      stage.play(send(1, WAKE, 5), send(1, 31, 5));
      job.await("the late event", () -> stage.values("late second").contains(31L));
      assertThat(metric(job, "cleared")).containsExactlyInAnyOrder(0, 1);

      stage.play(new Cue.Watermark(12));
      awaitCleared(job, 1, 1);
      stage.play(send(0, 41, 5), send(0, 51, 11), send(1, 61, 11));
      stage.end();
      job.awaitSuccess();
    }

    assertThat(stage.values("pairs")).containsExactly("11 21", "51 61");
    assertThat(stage.values("late first")).containsExactly(41L);
    assertThat(stage.values("late second")).containsExactly(31L);
  }

  @Test
  void aFilterGoesOnWhileItsReferenceIsIdle() throws Exception {
    StreamExecutionEnvironment env = CLUSTER.environment(Setup.on(Backend.HEAP));
    DataStream<Long> numbers = stage.source(env, 0, Types.LONG);
    stage.sink(
        "above",
        WINDOWS.filter("above", numbers, sleeper(env, 1), n -> n, (n, mean) -> n > mean).results());
    try (Job job = CLUSTER.submit(env)) {
      stage.play(send(1, 5, 1), send(1, SLEEP, 1), send(0, 4, 2), send(0, 6, 2));
      stage.play(new Cue.Watermark(9));
      job.await("the window", () -> !stage.values("above").isEmpty());
      job.checkpoint();
    }

    assertThat(stage.values("above")).containsExactly(6L);
  }

  @ParameterizedTest
  @EnumSource
  void aWindowLargerThanTheManagedMemorySpills(Backend backend) throws Exception {
    StreamExecutionEnvironment env = withLittleMemory(backend);
    DataStream<Long> numbers =
        stage
            .source(env, 0, Types.LONG)
            .flatMap((n, out) -> LongStream.range(0, n).forEach(out::collect), Types.LONG);
    stage.sink("medians", WINDOWS.byKey(numbers, n -> n % 1000).median("m", n -> n).results());
    try (Job job = CLUSTER.submit(env)) {
      stage.play(send(0, 301_000, 1));
      job.await("a spill", () -> metric(job, "spilledBytes").stream().anyMatch(n -> (Long) n > 0));
      assertThat((Long) metric(job, "budgetBytes").get(0)).isLessThan(301_000 * 16);
      stage.end();
      job.awaitSuccess();
    }

    assertThat(stage.<Windowed<Long, Long>>values("medians"))
        .hasSize(1000)
        .allMatch(median -> median.value() == 150_000 + median.key());
  }

  @ParameterizedTest
  @ValueSource(booleans = {false, true})
  void memoryIsFreedOnCancelAndOnFailure(boolean fails) throws Exception {
    StreamExecutionEnvironment env =
        CLUSTER.environment(Setup.on(Backend.HEAP).withoutCheckpointing());
    DataStream<Long> numbers = stage.source(env, 0, Types.LONG);
    stage.sink("medians", WINDOWS.byKey(numbers, n -> 1 / n).median("m", n -> n).results());
    try (Job job = CLUSTER.submit(env)) {
      stage.play(LongStream.range(1, 1000).mapToObj(n -> send(0, n, 1)).toList());
      job.await("rows", () -> metric(job, "usedBytes").stream().anyMatch(n -> (Long) n > 0));
      Gauge<?> usedBytes = liveGauge("window.usedBytes");
      if (fails) {
        stage.play(send(0, 0, 1));
        assertThat(job.awaitFailure()).contains("by zero");
      }
      job.cancel();

      assertThat(usedBytes.getValue()).isEqualTo(0L);
    }
  }

  @Test
  void outcomesFallInTheWindowsOfTheirEvents() throws Exception {
    Table<Long, Long> table = Table.of("t", Long.class, Long.class);
    var insert =
        TransactionFunction.named("insert", Long.class)
            .preProcess((n, keys) -> keys.write(table, n))
            .procedure((n, tx) -> tx.put(table, n, n));
    StreamExecutionEnvironment env = CLUSTER.environment(Setup.on(Backend.HEAP));
    var outcomes =
        TransactionalOperator.builder("inserts")
            .tables(table)
            .input(stage.source(env, 0, Types.LONG), insert)
            .build()
            .outcomes(insert);
    stage.sink(
        "averages", WINDOWS.averageAll("mean", outcomes, outcome -> outcome.event()).results());
    try (Job job = CLUSTER.submit(env)) {
      stage.play(send(0, 1, 3), send(0, 2, 9), new Cue.Watermark(9), send(0, 7, 10));
      stage.end();
      job.awaitSuccess();
    }

    assertThat(stage.values("averages"))
        .containsExactly(new WindowAverage(0, 10, 1.5), new WindowAverage(10, 20, 7));
  }

  @Test
  void refusesBatchMode() throws Exception {
    StreamExecutionEnvironment env =
        CLUSTER.environment(Setup.on(Backend.HEAP).withoutCheckpointing());
    env.setRuntimeMode(RuntimeExecutionMode.BATCH);
    DataStream<Long> numbers =
        env.fromData(1L)
            .assignTimestampsAndWatermarks(
                WatermarkStrategy.<Long>noWatermarks().withTimestampAssigner((n, earlier) -> n));
    stage.sink("averages", WINDOWS.averageAll("mean", numbers, n -> n).results());
    try (Job job = CLUSTER.submit(env)) {
      assertThat(job.awaitFailure()).contains("'mean' cannot run in BATCH mode");
    }
  }

  /** Adds an operator that claims most of the slot's managed memory. */
  private static StreamExecutionEnvironment withLittleMemory(Backend backend) {
    StreamExecutionEnvironment env = CLUSTER.environment(Setup.on(backend).withoutCheckpointing());
    env.fromSequence(0, 0)
        .map(n -> n)
        .getTransformation()
        .declareManagedMemoryUseCaseAtOperatorScope(ManagedMemoryUseCase.OPERATOR, 128 * 20);
    return env;
  }

  /** Returns a gauge that can be read after its job has ended. */
  private static Gauge<?> liveGauge(String name) throws ReflectiveOperationException {
    Field live = Metrics.class.getDeclaredField("LIVE");
    live.setAccessible(true);
    return ((Map<?, ?>) live.get(null))
        .entrySet().stream()
            .filter(metric -> metric.getValue().toString().contains(name))
            .map(metric -> (Gauge<?>) metric.getKey())
            .filter(gauge -> !gauge.getValue().equals(0L))
            .findAny()
            .orElseThrow();
  }

  private static void awaitCleared(Job job, Integer... expected) throws Exception {
    job.await(
        "clearance",
        () -> metric(job, "cleared").stream().sorted().toList().equals(List.of(expected)));
  }

  private static List<Object> metric(Job job, String name) {
    return Metrics.values(job.graph().getJobID(), "window." + name);
  }

  private static Cue send(int input, long number, long timestamp) {
    return new Cue.Send(input, number, timestamp);
  }

  private DataStream<Long> sleeper(StreamExecutionEnvironment env, int input) {
    return stage.source(env, input, Types.LONG).transform("sleeper", Types.LONG, new Sleeper());
  }

  /** Makes its stream idle from one special event to the other. */
  private static final class Sleeper extends AbstractStreamOperator<Long>
      implements OneInputStreamOperator<Long, Long> {
    private static final long serialVersionUID = 1L;

    @Override
    public void processElement(StreamRecord<Long> record) {
      if (record.getValue() >= 0) {
        output.collect(record);
      } else {
        output.emitWatermarkStatus(
            record.getValue() == SLEEP ? WatermarkStatus.IDLE : WatermarkStatus.ACTIVE);
      }
    }
  }
}

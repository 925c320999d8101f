package io.flinktsp.window;

import static java.util.Objects.requireNonNull;

import io.flinktsp.api.TspOptions;
import io.flinktsp.internal.definition.StoredTypes;
import io.flinktsp.internal.flink.window.WindowGraph;
import io.flinktsp.internal.key.KeyCodec;
import io.flinktsp.internal.window.Aggregate;
import io.flinktsp.internal.window.Aggregation;
import io.flinktsp.internal.window.Computation;
import io.flinktsp.internal.window.Grid;
import io.flinktsp.internal.window.Input;
import io.flinktsp.internal.window.Join;
import io.flinktsp.internal.window.Lanes;
import java.time.Duration;
import javax.annotation.CheckReturnValue;
import org.apache.flink.api.common.functions.RichFunction;
import org.apache.flink.api.common.typeinfo.TypeInformation;
import org.apache.flink.api.common.typeinfo.Types;
import org.apache.flink.api.java.functions.KeySelector;
import org.apache.flink.api.java.typeutils.TypeExtractor;
import org.apache.flink.configuration.ReadableConfig;
import org.apache.flink.streaming.api.datastream.DataStream;
import org.apache.flink.streaming.api.datastream.SingleOutputStreamOperator;

/**
 * Tumbling or sliding windows in event time, which lie as Flink's own do. Immutable, so one
 * instance can serve many operators.
 *
 * <pre>{@code
 * var spent = Windows.tumbling(Duration.ofMinutes(1))
 *     .byKey(payments, Payment::account)
 *     .sum("spent", Payment::cents);
 * spent.results().print();
 * spent.late().print();
 * }</pre>
 *
 * <p>Each operator takes a name that is unique among the job's windows. Savepoints find its state
 * by that name.
 */
public final class Windows {
  private static final int JOB_PARALLELISM = 0;

  private final Grid grid;
  private final int parallelism;

  private Windows(Grid grid, int parallelism) {
    this.grid = grid;
    this.parallelism = parallelism;
  }

  /** Returns windows of the given size that follow each other. */
  public static Windows tumbling(Duration size) {
    return sliding(size, size);
  }

  /**
   * Returns windows of the given size, of which one starts every {@code slide}. Both are whole
   * milliseconds, and the slide is at most the size.
   */
  public static Windows sliding(Duration size, Duration slide) {
    return new Windows(
        new Grid(millis("size", size, 1), millis("slide", slide, 1), 0), JOB_PARALLELISM);
  }

  /** Returns windows that start this much after the epoch's multiples, as for a time zone. */
  @CheckReturnValue
  public Windows withOffset(Duration offset) {
    return new Windows(grid.withOffset(millis("offset", offset, -Grid.MAX_MILLIS)), parallelism);
  }

  /** Returns windows that are kept by so many subtasks, in place of the job's parallelism. */
  @CheckReturnValue
  public Windows withParallelism(int subtasks) {
    if (subtasks < 1) {
      throw new IllegalArgumentException(
          "The parallelism is " + subtasks + " but must be positive");
    }
    return new Windows(grid, subtasks);
  }

  /** Groups a stream by a key whose type Flink can infer. */
  @CheckReturnValue
  public <T, K> KeyedWindows<T, K> byKey(DataStream<T> stream, KeySelector<T, K> key) {
    return byKey(stream, key, TypeExtractor.getKeySelectorTypes(key, stream.getType()));
  }

  /**
   * Groups a stream by a key of any type that a table accepts. {@code Long} and {@code Integer} are
   * the fastest. The stream needs no {@code keyBy}, which would only slow it down.
   */
  @CheckReturnValue
  public <T, K> KeyedWindows<T, K> byKey(
      DataStream<T> stream, KeySelector<T, K> key, TypeInformation<K> keyType) {
    return new KeyedWindows<>(this, stream, clean(stream, key), requireNonNull(keyType, "keyType"));
  }

  /** Emits the average of all values, for each window that has any. */
  public <T> WindowOutput<WindowAverage, T> averageAll(
      String name, DataStream<T> stream, ValueSelector<T> value) {
    SingleOutputStreamOperator<WindowAverage> averages =
        average(graph(name, Types.LONG), stream, value);
    return new WindowOutput<>(averages, late(averages, 0, stream));
  }

  /**
   * Holds the events of {@code stream} until their window closes, and emits those that pass a test
   * against the window's average of {@code reference}. None passes in a window with no reference
   * event. In sliding windows an event is tested, and may be emitted, once for each.
   */
  public <T, R> JoinOutput<T, T, R> filter(
      String name,
      DataStream<T> stream,
      DataStream<R> reference,
      ValueSelector<R> value,
      AverageFilter<T> filter) {
    checkStored(name, stream);
    // The events are dealt into lanes, and joined with a copy of each average for each lane.
    WindowGraph<Long> lanes = graph(name, Types.LONG);
    SingleOutputStreamOperator<WindowAverage> averages =
        average(
            new WindowGraph<>(name + "/average", grid, Types.LONG).follow(stream),
            reference,
            value);
    int laneCount = WindowGraph.slices(stream.getExecutionEnvironment());
    DataStream<Lanes.Average> copies =
        averages
            .flatMap(
                (average, out) -> {
                  for (int lane = 0; lane < laneCount; lane++) {
                    out.collect(new Lanes.Average(lane, average.end(), average.average()));
                  }
                },
                TypeInformation.of(Lanes.Average.class))
            .name(name + ": copy averages")
            .uid("tsp/window/" + name + "/copies")
            .setParallelism(1);
    AverageFilter<T> test = clean(stream, filter);
    lanes.read(stream, Input.ofEvents(stream.getType(), Lanes.dealer(laneCount)));
    // An input that wakes up could otherwise close a window before its average is here.
    lanes.readWithoutIdling(copies, Input.ofEvents(copies.getType(), Lanes.Average::lane));
    SingleOutputStreamOperator<T> passed =
        compute(
            lanes,
            new Join<Long, T, Lanes.Average, T>(
                (end, event, average, out) -> {
                  if (average.windowEnd() == end && test.passes(event, average.value())) {
                    out.accept(event);
                  }
                }),
            stream.getType());
    return new JoinOutput<>(passed, late(passed, 0, stream), late(averages, 0, reference));
  }

  <K> WindowGraph<K> graph(String name, TypeInformation<K> keyType) {
    if (name.isBlank() || name.contains("/")) {
      throw new IllegalArgumentException(
          "The name of a window operator is '" + name + "' but must not be blank or have a slash");
    }
    KeyCodec.of(keyType, "'" + name + "'");
    return new WindowGraph<>(name, grid, keyType);
  }

  <K, O> SingleOutputStreamOperator<O> compute(
      WindowGraph<K> graph, Computation<K, O> computation, TypeInformation<O> resultType) {
    SingleOutputStreamOperator<O> results = graph.compute(computation, resultType);
    return parallelism == JOB_PARALLELISM ? results : results.setParallelism(parallelism);
  }

  /** Warns of Kryo in the events that an operator holds until their window closes, or refuses. */
  static void checkStored(String name, DataStream<?> events) {
    ReadableConfig job = events.getExecutionEnvironment().getConfiguration();
    new StoredTypes(name, job)
        .add("The events in its windows", events.getType())
        .report(job.get(TspOptions.REFUSE_KRYO));
  }

  static <T> DataStream<T> late(
      SingleOutputStreamOperator<?> results, int side, DataStream<T> input) {
    return results.getSideOutput(WindowGraph.lateTag(side, input.getType()));
  }

  /**
   * Frees a function of an enclosing object that it does not use, and checks that it can travel.
   */
  static <F> F clean(DataStream<?> stream, F function) {
    if (requireNonNull(function, "function") instanceof RichFunction) {
      throw new IllegalArgumentException(
          function.getClass().getName() + " is a rich function, which windows do not open");
    }
    return stream.getExecutionEnvironment().clean(function);
  }

  private static <T> SingleOutputStreamOperator<WindowAverage> average(
      WindowGraph<Long> graph, DataStream<T> stream, ValueSelector<T> value) {
    return graph
        .read(stream, new Input<>(stream.getType(), event -> 0L, clean(stream, value)::getValue))
        .compute(
            new Aggregation<Long, Double, WindowAverage>(
                Aggregate.average(),
                (start, end, key, average) -> new WindowAverage(start, end, average)),
            TypeInformation.of(WindowAverage.class))
        .setParallelism(1);
  }

  private static long millis(String what, Duration duration, long least) {
    if (duration.compareTo(Duration.ofMillis(least)) < 0
        || duration.compareTo(Duration.ofMillis(Grid.MAX_MILLIS)) > 0
        || duration.toNanosPart() % 1_000_000 != 0) {
      throw new IllegalArgumentException(
          "The %s is %s but must be whole milliseconds, from %d to %d"
              .formatted(what, duration, least, Grid.MAX_MILLIS));
    }
    return duration.toMillis();
  }
}

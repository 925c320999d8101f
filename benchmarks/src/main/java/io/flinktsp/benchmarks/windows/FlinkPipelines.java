package io.flinktsp.benchmarks.windows;

import static io.flinktsp.examples.windows.Pipelines.PAIRS;

import io.flinktsp.benchmarks.windows.Accumulators.Totals;
import io.flinktsp.examples.windows.Pipelines;
import io.flinktsp.examples.windows.PowerGrid.Sample;
import io.flinktsp.examples.windows.Ysb;
import io.flinktsp.window.WindowAverage;
import io.flinktsp.window.Windowed;
import java.io.Serializable;
import java.util.Arrays;
import java.util.Collections;
import java.util.HashMap;
import java.util.Map;
import org.apache.flink.api.common.typeinfo.PrimitiveArrayTypeInfo;
import org.apache.flink.api.common.typeinfo.TypeInformation;
import org.apache.flink.api.common.typeinfo.Types;
import org.apache.flink.api.java.functions.KeySelector;
import org.apache.flink.api.java.tuple.Tuple2;
import org.apache.flink.api.java.tuple.Tuple3;
import org.apache.flink.streaming.api.datastream.DataStream;
import org.apache.flink.streaming.api.datastream.KeyedStream;
import org.apache.flink.streaming.api.functions.windowing.WindowFunction;
import org.apache.flink.streaming.api.operators.ChainingStrategy;
import org.apache.flink.streaming.api.transformations.PhysicalTransformation;
import org.apache.flink.streaming.api.windowing.assigners.TumblingEventTimeWindows;
import org.apache.flink.streaming.api.windowing.windows.TimeWindow;
import org.apache.flink.util.Collector;

/**
 * The pipelines on Flink's own windows, written for speed: only the columns that are needed cross
 * the network, aggregates are incremental, and no subtask sees all events.
 */
final class FlinkPipelines {
  private static final TypeInformation<long[]> LONGS =
      PrimitiveArrayTypeInfo.LONG_PRIMITIVE_ARRAY_TYPE_INFO;

  /** Work with no key of its own is spread over so many, which are few enough to stay cached. */
  private static final int LANES = 128;

  private static final KeySelector<Tuple2<Long, Long>, Long> KEY = pair -> pair.f0;
  private static final KeySelector<Tuple2<Long, Long>, Long> LANE = pair -> pair.f0 & (LANES - 1);

  /** Whether each subtask aggregates its own events before the shuffle. */
  private final boolean combines;

  FlinkPipelines(boolean combines) {
    this.combines = combines;
  }

  DataStream<?> ysb(DataStream<Ysb.AdEvent> events) {
    DataStream<Long> views =
        events.filter(event -> event.eventType() == Ysb.VIEW).map(Ysb.AdEvent::campaign);
    return aggregate(
        views, campaign -> campaign, new Accumulators.Count(), count -> count[0], Types.LONG);
  }

  DataStream<?> topK(DataStream<Tuple2<Long, Long>> pairs) {
    return aggregate(
        pairs,
        KEY,
        new Accumulators.Top(),
        top -> Arrays.stream(top, 1, 1 + (int) top[0]).boxed().toList(),
        Types.LIST(Types.LONG));
  }

  DataStream<?> sum(DataStream<Tuple2<Long, Long>> pairs) {
    return aggregate(pairs, KEY, new Totals(), totals -> totals[1], Types.LONG);
  }

  DataStream<?> median(DataStream<Tuple2<Long, Long>> pairs) {
    return aggregate(
        pairs,
        KEY,
        new Accumulators.All(),
        values -> {
          Arrays.sort(values, 1, 1 + (int) values[0]);
          return values[((int) values[0] + 1) / 2];
        },
        Types.LONG);
  }

  DataStream<?> average(DataStream<Tuple2<Long, Long>> pairs) {
    return aggregate(pairs, KEY, new Totals(), Totals::mean, Types.DOUBLE);
  }

  DataStream<WindowAverage> averageAll(DataStream<Tuple2<Long, Long>> pairs) {
    return aggregate(pairs, LANE, new Totals(), totals -> totals, LONGS)
        .windowAll(windows())
        .apply(
            (window, lanes, out) ->
                out.collect(new WindowAverage(window.getStart(), window.getEnd(), mean(lanes))),
            TypeInformation.of(WindowAverage.class));
  }

  DataStream<?> uniqueCount(DataStream<Tuple2<Long, Long>> pairs) {
    return aggregate(pairs, KEY, new Accumulators.Distinct(), set -> set[0], Types.LONG);
  }

  DataStream<?> join(DataStream<Tuple2<Long, Long>> left, DataStream<Tuple2<Long, Long>> right) {
    return left.join(right)
        .where(pair -> pair.f0)
        .equalTo(pair -> pair.f0)
        .window(windows())
        .apply(
            (Tuple2<Long, Long> l, Tuple2<Long, Long> r) -> Tuple3.of(l.f0, l.f1, r.f1),
            Pipelines.JOINED);
  }

  /**
   * Each lane gets the average as a pair with a negative value, which no event has. That spares
   * every event the wrapper of a {@code coGroup}.
   */
  @SuppressWarnings("unchecked") // union takes generic varargs.
  DataStream<?> filter(
      DataStream<Tuple2<Long, Long>> pairs, DataStream<Tuple2<Long, Long>> reference) {
    DataStream<Tuple2<Long, Long>> averages =
        averageAll(reference)
            .flatMap(
                (average, out) -> {
                  for (long lane = 0; lane < LANES; lane++) {
                    out.collect(Tuple2.of(lane, ~Double.doubleToLongBits(average.average())));
                  }
                },
                PAIRS)
            .setParallelism(1);
    return pairs
        .union(averages)
        .keyBy(LANE, Types.LONG)
        .window(windows())
        .apply(
            (lane, window, all, out) -> {
              double average = Double.NaN;
              for (Tuple2<Long, Long> pair : all) {
                average = pair.f1 < 0 ? Double.longBitsToDouble(~pair.f1) : average;
              }
              for (Tuple2<Long, Long> pair : all) {
                if (pair.f1 > average) {
                  out.collect(pair);
                }
              }
            },
            PAIRS);
  }

  /** The samples cross the network once, and one function does the rest from the plugs' totals. */
  DataStream<?> powerGrid(DataStream<Sample> samples) {
    var loads = samples.map(sample -> Tuple2.of(sample.plugId(), sample.milliwatts()), PAIRS);
    return aggregate(loads, KEY, new Totals(), totals -> totals, LONGS)
        .windowAll(windows())
        .apply(FlinkPipelines::findBusiestHouses, Windowed.type(Types.LONG, Types.LONG));
  }

  private static void findBusiestHouses(
      TimeWindow window,
      Iterable<Windowed<Long, long[]>> plugs,
      Collector<Windowed<Long, Long>> out) {
    double all = mean(plugs);
    Map<Long, Long> houses = new HashMap<>();
    for (Windowed<Long, long[]> plug : plugs) {
      if (Totals.mean(plug.value()) > all) {
        houses.merge(Sample.houseOf(plug.key()), 1L, Long::sum);
      }
    }
    long most = Collections.max(houses.values());
    houses.forEach(
        (house, count) -> {
          if (count == most) {
            out.collect(new Windowed<>(window.getStart(), window.getEnd(), house, count));
          }
        });
  }

  private static double mean(Iterable<Windowed<Long, long[]>> parts) {
    long[] totals = new long[2];
    for (Windowed<Long, long[]> part : parts) {
      totals[0] += part.value()[0];
      totals[1] += part.value()[1];
    }
    return Totals.mean(totals);
  }

  private <T, V> DataStream<Windowed<Long, V>> aggregate(
      DataStream<T> stream,
      KeySelector<T, Long> keys,
      Accumulators.InArray<T> accumulator,
      Figure<V> figure,
      TypeInformation<V> valueType) {
    if (!combines) {
      return inWindows(stream.keyBy(keys, Types.LONG), accumulator, figure, valueType);
    }
    var partials =
        stream.transform(
            "combine",
            Types.<Tuple2<Long, long[]>>TUPLE(Types.LONG, LONGS),
            new Combiner<>(keys, accumulator));
    // An operator of one's own starts a new chain unless it is told otherwise.
    ((PhysicalTransformation<?>) partials.getTransformation())
        .setChainingStrategy(ChainingStrategy.ALWAYS);
    return inWindows(
        partials.keyBy(partial -> partial.f0, Types.LONG),
        new Accumulators.Partials(accumulator),
        figure,
        valueType);
  }

  private static <T, V> DataStream<Windowed<Long, V>> inWindows(
      KeyedStream<T, Long> stream,
      Accumulators.InArray<T> accumulator,
      Figure<V> figure,
      TypeInformation<V> valueType) {
    WindowFunction<long[], Windowed<Long, V>, Long, TimeWindow> finish =
        (key, window, result, out) ->
            out.collect(
                new Windowed<>(
                    window.getStart(), window.getEnd(), key, figure.of(result.iterator().next())));
    return stream
        .window(windows())
        .aggregate(accumulator, finish, LONGS, Windowed.type(Types.LONG, valueType));
  }

  private static TumblingEventTimeWindows windows() {
    return TumblingEventTimeWindows.of(Pipelines.WINDOW);
  }

  private interface Figure<V> extends Serializable {
    V of(long[] accumulator);
  }
}

package io.flinktsp.benchmarks.windows;

import static io.flinktsp.examples.windows.Pipelines.PAIRS;

import io.flinktsp.examples.windows.Pipelines;
import io.flinktsp.examples.windows.PowerGrid;
import io.flinktsp.examples.windows.Ysb;
import java.util.List;
import java.util.Locale;
import java.util.function.BiFunction;
import java.util.function.Function;
import java.util.stream.Stream;
import org.apache.flink.api.common.typeinfo.TypeInformation;
import org.apache.flink.api.java.tuple.Tuple2;
import org.apache.flink.streaming.api.datastream.DataStream;

/** The cases: what each reads, and its job on each engine, and its results in plain Java. */
enum Pipeline {
  YSB,
  TOP_K,
  SUM,
  MEDIAN,
  AVERAGE,
  AVERAGE_ALL,
  UNIQUE_COUNT,
  JOIN,
  FILTER,
  POWER_GRID;

  /** As in the paper's measurement of grouping. */
  private static final int EVENTS_PER_KEY = 100;

  Parts<?> parts(int eventsPerWindow) {
    int keys = Math.max(1, eventsPerWindow / EVENTS_PER_KEY);
    var pairs = Generator.pairs(keys, 31);
    return switch (this) {
      case YSB ->
          one(
              Ysb.AdEvent::number,
              TypeInformation.of(Ysb.AdEvent.class),
              Ysb::viewsByCampaign,
              FlinkPipelines::ysb,
              References::ysb);
      case TOP_K -> one(pairs, PAIRS, Pipelines::topK, FlinkPipelines::topK, References::topK);
      case SUM -> one(pairs, PAIRS, Pipelines::sum, FlinkPipelines::sum, References::sum);
      case MEDIAN ->
          one(pairs, PAIRS, Pipelines::median, FlinkPipelines::median, References::median);
      case AVERAGE ->
          one(pairs, PAIRS, Pipelines::average, FlinkPipelines::average, References::average);
      case AVERAGE_ALL ->
          one(
              pairs,
              PAIRS,
              Pipelines::averageAll,
              FlinkPipelines::averageAll,
              References::averageAll);
      case UNIQUE_COUNT ->
          one(
              Generator.pairs(keys, 7),
              PAIRS,
              Pipelines::uniqueCount,
              FlinkPipelines::uniqueCount,
              References::uniqueCount);
      // Each event has one partner on average. With a hundred, the sink would be all there is to
      // it.
      case JOIN ->
          two(
              Generator.pairs(eventsPerWindow / 2, 31),
              Pipelines::join,
              flink -> flink::join,
              References::join);
      case FILTER -> two(pairs, Pipelines::filter, flink -> flink::filter, References::filter);
      case POWER_GRID ->
          one(
              PowerGrid.Sample::number,
              TypeInformation.of(PowerGrid.Sample.class),
              PowerGrid::busiestHouses,
              FlinkPipelines::powerGrid,
              References::powerGrid);
    };
  }

  @Override
  public String toString() {
    return name().toLowerCase(Locale.ROOT).replace('_', '-');
  }

  private static <T> Parts<T> one(
      Generator<T> generator,
      TypeInformation<T> type,
      Function<DataStream<T>, DataStream<?>> tsp,
      BiFunction<FlinkPipelines, DataStream<T>, DataStream<?>> flink,
      Function<List<T>, Stream<?>> reference) {
    return new Parts<>(
        1,
        generator,
        type,
        (engine, inputs) ->
            engine == Engine.TSP
                ? tsp.apply(inputs.get(0))
                : flink.apply(engine.flinkPipelines(), inputs.get(0)),
        inputs -> reference.apply(inputs.get(0)));
  }

  private static Parts<Tuple2<Long, Long>> two(
      Generator<Tuple2<Long, Long>> generator,
      OfTwo<DataStream<Tuple2<Long, Long>>, DataStream<?>> tsp,
      Function<FlinkPipelines, OfTwo<DataStream<Tuple2<Long, Long>>, DataStream<?>>> flink,
      OfTwo<List<Tuple2<Long, Long>>, Stream<?>> reference) {
    return new Parts<>(
        2,
        generator,
        PAIRS,
        (engine, inputs) ->
            (engine == Engine.TSP ? tsp : flink.apply(engine.flinkPipelines()))
                .apply(inputs.get(0), inputs.get(1)),
        inputs -> reference.apply(inputs.get(0), inputs.get(1)));
  }

  /** The inputs take turns: each has the events whose number leaves its index as the remainder. */
  record Parts<T>(
      int inputs,
      Generator<T> generator,
      TypeInformation<T> type,
      BiFunction<Engine, List<DataStream<T>>, DataStream<?>> job,
      Function<List<List<T>>, Stream<?>> resultsOfWindow) {}

  private interface OfTwo<A, R> extends BiFunction<A, A, R> {}
}

package io.flinktsp.examples.workloads;

import io.flinktsp.TransactionalOperator;
import io.flinktsp.api.Outcome;
import io.flinktsp.api.Table;
import io.flinktsp.api.TransactionFunction;
import org.apache.flink.api.common.accumulators.Accumulator;
import org.apache.flink.api.common.accumulators.SimpleAccumulator;
import org.apache.flink.api.common.eventtime.Watermark;
import org.apache.flink.api.common.eventtime.WatermarkGenerator;
import org.apache.flink.api.common.eventtime.WatermarkOutput;
import org.apache.flink.api.common.eventtime.WatermarkStrategy;
import org.apache.flink.api.common.functions.OpenContext;
import org.apache.flink.api.common.functions.RichMapFunction;
import org.apache.flink.api.common.typeinfo.TypeInformation;
import org.apache.flink.streaming.api.datastream.DataStream;
import org.apache.flink.streaming.api.environment.StreamExecutionEnvironment;
import org.apache.flink.streaming.api.functions.sink.v2.DiscardingSink;

/** Runs a workload as a Flink job. */
public final class WorkloadJob {
  private static final String DIGEST = "digest";

  private WorkloadJob() {}

  /** Runs the first {@code events} events, and returns the digest of their outcomes. */
  public static <E extends Workload.Event> Digest run(
      StreamExecutionEnvironment env, Workload<E> workload, Workload.Style style, long events)
      throws Exception {
    if (events < 1) {
      throw new IllegalArgumentException(
          "The number of events must be at least 1, but is " + events);
    }
    var function = workload.function(style);
    var outcomes =
        outcomes(workload, function, events(env, workload, function.eventType(), events));
    outcomes
        .map(new Digester<>(), function.outputType())
        .setParallelism(outcomes.getParallelism())
        .sinkTo(new DiscardingSink<>())
        .setParallelism(outcomes.getParallelism());
    return env.execute(function.name()).getAccumulatorResult(DIGEST);
  }

  /** Applies a workload's function to a stream of its events. */
  public static <E extends Workload.Event> DataStream<Outcome<E, Long>> outcomes(
      Workload<E> workload,
      TransactionFunction<E, Outcome<E, Long>> function,
      DataStream<E> events) {
    return TransactionalOperator.builder(function.name())
        .tables(workload.tables().toArray(new Table<?, ?>[0]))
        .input(events, function)
        .build()
        .outcomes(function);
  }

  private static <E extends Workload.Event> DataStream<E> events(
      StreamExecutionEnvironment env, Workload<E> workload, TypeInformation<E> type, long count) {
    Knobs knobs = workload.knobs();
    // Parallel subtasks would each take a range of the sequence, and all but one would run ahead.
    return env.fromSequence(0, count - 1)
        .setParallelism(1)
        .map(workload::event, type)
        .setParallelism(1)
        .assignTimestampsAndWatermarks(
            WatermarkStrategy.<E>forGenerator(context -> new Punctuator<>(knobs))
                .withTimestampAssigner((event, previous) -> event.index()));
  }

  private record Punctuator<E>(Knobs knobs) implements WatermarkGenerator<E> {
    @Override
    public void onEvent(E event, long timestamp, WatermarkOutput output) {
      if (knobs.isPunctuated(timestamp)) {
        output.emitWatermark(new Watermark(timestamp));
      }
    }

    @Override
    public void onPeriodicEmit(WatermarkOutput output) {}
  }

  private static final class Digester<E extends Workload.Event>
      extends RichMapFunction<Outcome<E, Long>, Outcome<E, Long>> {
    private static final long serialVersionUID = 1L;

    private final DigestAccumulator accumulator = new DigestAccumulator();

    @Override
    public void open(OpenContext context) {
      getRuntimeContext().addAccumulator(DIGEST, accumulator);
    }

    @Override
    public Outcome<E, Long> map(Outcome<E, Long> outcome) {
      accumulator.digest.add(outcome);
      return outcome;
    }
  }

  private static final class DigestAccumulator implements SimpleAccumulator<Digest> {
    private static final long serialVersionUID = 1L;

    private Digest digest = new Digest();

    @Override
    public void add(Digest more) {
      digest.merge(more);
    }

    @Override
    public Digest getLocalValue() {
      return digest;
    }

    @Override
    public void resetLocal() {
      digest = new Digest();
    }

    @Override
    public void merge(Accumulator<Digest, Digest> other) {
      add(other.getLocalValue());
    }

    @Override
    public DigestAccumulator clone() {
      DigestAccumulator copy = new DigestAccumulator();
      copy.add(digest);
      return copy;
    }
  }
}

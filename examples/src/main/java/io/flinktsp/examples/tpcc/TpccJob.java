package io.flinktsp.examples.tpcc;

import io.flinktsp.TransactionalOperator;
import io.flinktsp.api.ConsistentRead;
import io.flinktsp.api.Outcome;
import io.flinktsp.api.Table;
import io.flinktsp.api.TransactionFunction;
import java.util.List;
import org.apache.flink.api.common.eventtime.Watermark;
import org.apache.flink.api.common.eventtime.WatermarkGenerator;
import org.apache.flink.api.common.eventtime.WatermarkOutput;
import org.apache.flink.api.common.eventtime.WatermarkStrategy;
import org.apache.flink.api.common.functions.FilterFunction;
import org.apache.flink.api.common.typeinfo.Types;
import org.apache.flink.streaming.api.datastream.DataStream;
import org.apache.flink.streaming.api.functions.sink.v2.DiscardingSink;

/**
 * Loads the tables, runs the requests and then reads the tables, in one operator. One stream of
 * numbered steps drives all three, so a checkpoint's place in it says how far the job has come.
 */
public final class TpccJob {
  /** The five transactions. */
  public static final List<
          TransactionFunction<
              ? extends Request, ? extends Outcome<? extends Request, ? extends Answer>>>
      FUNCTIONS =
          List.of(
              NewOrder.FUNCTION,
              Payment.FUNCTION,
              OrderStatus.FUNCTION,
              Delivery.FUNCTION,
              StockLevel.FUNCTION);

  private final Terminals terminals;
  private final List<Population.Part> parts;
  private final TransactionFunction<Population.Part, Outcome<Population.Part, Void>> load;
  private final long transactions;

  TpccJob(Parameters parameters, long transactions) {
    Parameters.checkRange("The number of transactions", transactions, 0, Integer.MAX_VALUE);
    Population population = new Population(parameters);
    this.terminals = new Terminals(parameters);
    this.parts = population.parts();
    this.load = Load.function(population);
    this.transactions = transactions;
  }

  /** Returns how many steps there are: one for each part and request, and one for the read. */
  long steps() {
    return parts.size() + transactions + 1;
  }

  /** Takes the steps from 0 on, in order and from one subtask, and the read to end with. */
  TransactionalOperator build(
      DataStream<Long> steps, int stepsPerWatermark, ConsistentRead<?> read) {
    // The lambdas are serialized, so they capture these and not the job.
    List<Population.Part> parts = this.parts;
    long end = transactions;
    // Requests have the numbers from 0 on, and the parts those below.
    int first = -parts.size();
    DataStream<Long> ids =
        steps
            .map(step -> first + step, Types.LONG)
            .setParallelism(1)
            .assignTimestampsAndWatermarks(
                WatermarkStrategy.<Long>forGenerator(context -> new Punctuator(stepsPerWatermark))
                    .withTimestampAssigner(
                        (id, previous) -> id < 0 ? id - first : Terminals.timestamp(id)));

    TransactionalOperator.Builder builder =
        TransactionalOperator.builder("tpcc")
            .tables(Tables.all().toArray(new Table<?, ?>[0]))
            .input(
                select(ids, id -> id < 0)
                    .map(id -> parts.get((int) (id - first)), load.eventType())
                    .setParallelism(1),
                load)
            .requests(
                select(ids, id -> id == end).map(id -> "end", Types.STRING).setParallelism(1),
                read);
    DataStream<Long> requestIds = select(ids, id -> id >= 0 && id < end);
    for (TransactionFunction<? extends Request, ?> function : FUNCTIONS) {
      builder = withInput(builder, function, requestIds, terminals);
    }
    TransactionalOperator operator = builder.build();
    operator
        .outcomes(load)
        .filter(outcome -> !outcome.isCommitted())
        .map(TpccJob::failLoad, Types.STRING)
        .sinkTo(new DiscardingSink<>());
    return operator;
  }

  private static <R extends Request> TransactionalOperator.Builder withInput(
      TransactionalOperator.Builder builder,
      TransactionFunction<R, ?> function,
      DataStream<Long> ids,
      Terminals terminals) {
    Class<R> kind = function.eventType().getTypeClass();
    return builder.input(
        select(ids, id -> terminals.kind(id) == kind)
            .map(id -> kind.cast(terminals.request(id)), function.eventType())
            .setParallelism(1),
        function);
  }

  private static DataStream<Long> select(DataStream<Long> ids, FilterFunction<Long> filter) {
    return ids.filter(filter).setParallelism(1);
  }

  private static String failLoad(Outcome<Population.Part, Void> outcome) {
    throw new IllegalStateException("A part of the population was not loaded: " + outcome);
  }

  /** Counts steps and not time, so that a wave has the same size however fast the source is. */
  private record Punctuator(int stepsPerWatermark) implements WatermarkGenerator<Long> {
    @Override
    public void onEvent(Long id, long timestamp, WatermarkOutput output) {
      if (id % stepsPerWatermark == 0) {
        // The next request may have this timestamp too.
        output.emitWatermark(new Watermark(timestamp - 1));
      }
    }

    @Override
    public void onPeriodicEmit(WatermarkOutput output) {}
  }
}

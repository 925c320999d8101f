package io.flinktsp.production;

import io.flinktsp.api.Outcome;
import io.flinktsp.api.TransactionFunction;
import io.flinktsp.cluster.Stage;
import io.flinktsp.oracle.Cue;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.function.UnaryOperator;
import org.apache.flink.api.common.eventtime.WatermarkStrategy;
import org.apache.flink.streaming.api.datastream.DataStream;
import org.apache.flink.streaming.api.environment.StreamExecutionEnvironment;

/**
 * One input, with a stage and so watermarks and an end of its own. A source sends its feed's
 * watermarks again after a restore; a job that is restored with a new feed has none at first.
 */
final class Feed implements AutoCloseable {
  private static final AtomicInteger NUMBERS = new AtomicInteger();
  private static final Cue NOTHING = new Cue.Send(-1, "", 0);

  final Stage stage = new Stage();
  final TransactionFunction<Payment, Outcome<Payment, Long>> function;

  private final int number = NUMBERS.getAndIncrement();
  private WatermarkStrategy<Payment> strategy;
  private UnaryOperator<DataStream<Payment>> path = stream -> stream;
  private int cues;

  Feed(String function) {
    this(Payment.function(function));
  }

  Feed(TransactionFunction<Payment, Outcome<Payment, Long>> function) {
    this.function = function;
  }

  /** Makes watermarks from the events' timestamps, in place of those that the test sends. */
  Feed with(WatermarkStrategy<Payment> watermarks) {
    strategy = watermarks;
    return this;
  }

  /** Puts operators between the source and the router. */
  Feed through(UnaryOperator<DataStream<Payment>> operators) {
    path = operators;
    return this;
  }

  Feed send(Payment payment, long timestamp) {
    return play(new Cue.Send(number, payment, timestamp));
  }

  /** Sends to one subtask of a source with parallelism 2. */
  Feed sendTo(int partition, Payment payment, long timestamp) {
    if (cues % 2 != partition) {
      play(NOTHING);
    }
    return send(payment, timestamp);
  }

  Feed watermark(long timestamp) {
    return play(new Cue.Watermark(timestamp));
  }

  void end() {
    stage.end();
  }

  DataStream<Payment> addTo(StreamExecutionEnvironment env) {
    DataStream<Payment> source = stage.source(env, number, function.eventType());
    return path.apply(strategy == null ? source : source.assignTimestampsAndWatermarks(strategy));
  }

  @Override
  public void close() {
    stage.close();
  }

  private Feed play(Cue cue) {
    cues++;
    stage.play(cue);
    return this;
  }
}

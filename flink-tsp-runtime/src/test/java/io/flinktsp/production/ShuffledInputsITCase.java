package io.flinktsp.production;

import static io.flinktsp.Bank.ACCOUNTS;
import static io.flinktsp.production.Payment.deposit;
import static org.assertj.core.api.Assertions.assertThat;

import io.flinktsp.TransactionalOperator;
import io.flinktsp.api.TspOptions;
import io.flinktsp.cluster.Cluster;
import io.flinktsp.cluster.Setup;
import java.time.Duration;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.function.UnaryOperator;
import org.apache.flink.api.common.eventtime.WatermarkStrategy;
import org.apache.flink.streaming.api.datastream.DataStream;
import org.apache.flink.streaming.api.operators.StreamMap;
import org.apache.flink.streaming.api.watermark.Watermark;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** Inputs whose watermark Flink has merged from several senders before a router sees it. */
class ShuffledInputsITCase {
  private static final WatermarkStrategy<Payment> MAY_IDLE =
      WatermarkStrategy.<Payment>forBoundedOutOfOrderness(Duration.ofMillis(10))
          .withIdleness(Duration.ofMillis(100));
  private static final String HIDDEN_PRESSURE = "Input 'live' of 'bank' is not chained";

  /** How many final watermarks have passed on the way to the routers. */
  private static final AtomicInteger ENDS = new AtomicInteger();

  @AutoClose private static final Cluster CLUSTER = Metrics.cluster();
  @AutoClose private final Feed live = new Feed("live").with(MAY_IDLE);
  @AutoClose private final Feed bounded = new Feed("bounded");

  @BeforeEach
  void forgetEnds() {
    ENDS.set(0);
  }

  @ParameterizedTest(name = "{0} shards")
  @ValueSource(ints = {1, 3})
  void timeGoesOnEachTimeTheLiveSideOfAUnionWakes(int shards) throws Exception {
    live.through(this::united);
    bounded.send(deposit("old", "a", 1), 10).send(deposit("older", "a", 2), 5).end();

    try (Run run = new Run(CLUSTER, Run.setup(shards), live)) {
      run.awaitOutcomes(2);
      int ends = ENDS.get();
      live.send(deposit("first", "a", 4), 50).send(deposit("third", "a", 8), 100);
      run.awaitOutcomes(3);
      run.job.await("the source to idle again", () -> ENDS.get() > ends);
      // The router has heard from the board by the time that two checkpoints have passed it.
      run.job.checkpoint();
      run.job.checkpoint();
      live.send(deposit("second", "a", 16), 95).send(deposit("last", "a", 32), 200);
      run.awaitOutcomes(5);

      assertThat(run.finish())
          .containsExactlyInAnyOrder(
              "older COMMITTED 2",
              "old COMMITTED 3",
              "first COMMITTED 7",
              "second COMMITTED 23",
              "third COMMITTED 31",
              "last COMMITTED 63");
    }
  }

  @Test
  void eventsWaitLoudlyWhenTimeHasEndedInAnEarlierTask() throws Exception {
    live.through(stream -> united(stream).rebalance());
    bounded.send(deposit("old", "a", 1), 10).end();
    Setup setup = Run.setup(1).set(TspOptions.WARN_AFTER, Duration.ofMillis(200));

    try (Log log = new Log();
        Run run = new Run(CLUSTER, setup, live)) {
      run.awaitOutcomes(1);
      live.send(deposit("newer", "a", 2), 55).send(deposit("new", "a", 4), 50);
      run.job.await("the warning", () -> log.text().contains("since Flink ended its time"));

      assertThat(run.metric("input.live.watermarkMissing")).containsExactly(1);
      assertThat(run.finish())
          .containsExactly("old COMMITTED 1", "new COMMITTED 5", "newer COMMITTED 7");
    }
  }

  @Test
  void sendersThatAllSendTheFinalWatermarkEndTimeWhileTheyRun() throws Exception {
    bounded
        .through(DataStream::rebalance)
        .send(deposit("only", "a", 1), 10)
        .watermark(Long.MAX_VALUE);

    try (Run run = new Run(CLUSTER, Run.setup(1).parallelism(2), bounded)) {
      run.job.await("the end of time", () -> run.metric("frontier").contains(Long.MAX_VALUE));

      assertThat(run.finish()).containsExactly("only COMMITTED 1");
    }
  }

  @Test
  void aQuietWaitIsWarnedOfWhereARouterCannotSeeBackPressure() {
    Setup quiet = Run.setup(1).set(TspOptions.QUIET_WAIT, Duration.ofSeconds(1));

    assertThat(logOfBuilding(quiet, stream -> stream.keyBy(Payment::to).filter(payment -> true)))
        .contains(HIDDEN_PRESSURE, "tsp.quiet-wait");
    assertThat(logOfBuilding(quiet, stream -> stream.filter(payment -> true).setParallelism(2)))
        .contains(HIDDEN_PRESSURE);
    assertThat(logOfBuilding(quiet, this::united)).contains(HIDDEN_PRESSURE);
    assertThat(logOfBuilding(quiet, stream -> stream.filter(payment -> true)))
        .doesNotContain(HIDDEN_PRESSURE);
    assertThat(logOfBuilding(Run.setup(1), DataStream::rebalance)).doesNotContain(HIDDEN_PRESSURE);
  }

  private String logOfBuilding(Setup setup, UnaryOperator<DataStream<Payment>> path) {
    try (Log log = new Log()) {
      TransactionalOperator.builder("bank")
          .tables(ACCOUNTS)
          .input(live.through(path).addTo(CLUSTER.environment(setup)), live.function)
          .build();
      return log.text();
    }
  }

  @SuppressWarnings("unchecked") // union takes generic varargs.
  private DataStream<Payment> united(DataStream<Payment> stream) {
    return stream
        .union(bounded.addTo(stream.getExecutionEnvironment()))
        .transform("count ends", stream.getType(), new EndCounter());
  }

  private static final class EndCounter extends StreamMap<Payment, Payment> {
    private static final long serialVersionUID = 1L;

    EndCounter() {
      super(payment -> payment);
    }

    @Override
    public void processWatermark(Watermark watermark) throws Exception {
      super.processWatermark(watermark);
      if (watermark.getTimestamp() == Long.MAX_VALUE) {
        ENDS.incrementAndGet();
      }
    }
  }
}

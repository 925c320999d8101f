package io.flinktsp.production;

import static io.flinktsp.Shop.BUY;
import static io.flinktsp.Shop.COUNTS;
import static io.flinktsp.Shop.REFUND;
import static io.flinktsp.Shop.SWAP;
import static org.assertj.core.api.Assertions.assertThat;

import io.flinktsp.Shop;
import io.flinktsp.Shop.Buy;
import io.flinktsp.Shop.Command;
import io.flinktsp.Shop.Refund;
import io.flinktsp.Shop.Swap;
import io.flinktsp.TransactionalOperator;
import io.flinktsp.api.Outcome;
import io.flinktsp.api.TransactionFunction;
import io.flinktsp.api.TspOptions;
import io.flinktsp.cluster.Cluster;
import io.flinktsp.cluster.Job;
import io.flinktsp.cluster.Setup;
import io.flinktsp.cluster.Stage;
import io.flinktsp.oracle.Cue;
import java.time.Duration;
import java.util.Comparator;
import java.util.List;
import java.util.stream.LongStream;
import org.apache.flink.api.common.functions.MapFunction;
import org.apache.flink.api.common.typeinfo.TypeInformation;
import org.apache.flink.api.common.typeinfo.Types;
import org.apache.flink.configuration.PipelineOptions;
import org.apache.flink.streaming.api.datastream.DataStream;
import org.apache.flink.streaming.api.environment.StreamExecutionEnvironment;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

/** One stream that feeds several functions, and one stream of their outcomes. */
class SharedStreamITCase {
  private static final String SINK = "all";
  private static final Setup SETUP = Setup.on(Setup.Backend.HEAP);

  @AutoClose private static final Cluster CLUSTER = Metrics.cluster();

  @AutoClose private final Stage stage = new Stage();

  private final TransactionalOperator.Builder builder =
      TransactionalOperator.builder("shop").tables(COUNTS);

  @ParameterizedTest(name = "{0} shards, arrival order {1}")
  @CsvSource({"1, false", "2, false", "1, true", "2, true"})
  void tiesKeepTheStreamsOrderAcrossFunctions(int shards, boolean byArrival) throws Exception {
    int count = 5_000;
    LongStream.range(0, count).forEach(id -> send(Shop.command(id), 1));
    Setup setup = SETUP.set(TspOptions.SHARDS, shards);
    StreamExecutionEnvironment env =
        CLUSTER.environment(
            byArrival ? setup.set(TspOptions.ORDER, TspOptions.Order.ARRIVAL) : setup);
    stage.sink(SINK, shopIn(env).allOutcomes(BUY, REFUND, SWAP));
    runToEnd(env);

    List<Outcome<Command, ?>> outcomes = stage.values(SINK);
    assertThat(outcomes)
        .allMatch(outcome -> outcome.equals(Shop.inItsPlace(outcome.event(), outcome.timestamp())));
    LongStream ids = outcomes.stream().mapToLong(outcome -> outcome.event().id());
    assertThat((shards == 1 ? ids : ids.sorted()).toArray())
        .isEqualTo(LongStream.range(0, count).toArray());
  }

  @Test
  void eachFunctionHasItsOwnLateEventsAndMetrics() throws Exception {
    send(new Buy(0), 5);
    stage.play(new Cue.Watermark(10));
    send(new Swap(1), 7);
    StreamExecutionEnvironment env = CLUSTER.environment(SETUP);
    stage.sink(SINK, shopIn(env).allOutcomes(BUY, SWAP));
    try (Job job = CLUSTER.submit(env)) {
      job.await("both outcomes", () -> stage.received(SINK).size() == 2);

      assertThat(stage.received(SINK))
          .extracting(Stage.Received::timestamp)
          .containsExactlyInAnyOrder(5L, 7L);
      assertThat(stage.values(SINK)).contains(Outcome.late(new Swap(1), 7));
      var id = job.graph().getJobID();
      assertThat(Metrics.values(id, "input.swap.late")).containsExactly(1L);
      assertThat(Metrics.values(id, "input.buy.late")).containsExactly(0L);
      assertThat(Metrics.values(id, "input.refund.watermarkMissing")).containsExactly(0);
    }
  }

  @ParameterizedTest(name = "{0} shards")
  @ValueSource(ints = {1, 2})
  void followUpsAndInteriorFunctionsJoinTheStream(int shards) throws Exception {
    var note = TransactionFunction.named("note", String.class).interior().procedure((n, tx) -> {});
    var refund =
        Shop.declared("refund", Refund.class)
            .schedules(SWAP, Duration.ofMillis(2))
            .triggers(note)
            .procedure(
                (event, tx) -> {
                  tx.schedule(SWAP, new Swap(1), Duration.ofMillis(2));
                  tx.emit(note, "noted");
                });
    send(new Refund(9), 1);
    send(new Buy(0), 2);
    send(new Buy(2), 4);
    StreamExecutionEnvironment env = CLUSTER.environment(SETUP.set(TspOptions.SHARDS, shards));
    var shop = builder.inputs(stage.source(env, 0, Types.GENERIC(Object.class)), BUY, refund);
    stage.sink(SINK, shop.build().allOutcomes(BUY, note, SWAP));
    runToEnd(env);

    assertThat(byTimestamp())
        .containsExactly(
            Outcome.committed("noted", 1, null),
            Shop.inItsPlace(new Buy(0), 2),
            Shop.inItsPlace(new Swap(1), 3),
            Shop.inItsPlace(new Buy(2), 4));
  }

  @Test
  void consumersShareNoRecordEvenWithObjectReuse() throws Exception {
    send(new Swap(0), 1);
    StreamExecutionEnvironment env =
        CLUSTER.environment(SETUP.set(PipelineOptions.OBJECT_REUSE, true));
    TransactionalOperator shop = shopIn(env);
    stage.sink("own", shop.outcomes(SWAP).map(SharedStreamITCase::takeResult));
    stage.sink("first", shop.allOutcomes(BUY, SWAP).map(SharedStreamITCase::takeResult));
    stage.sink("second", shop.allOutcomes(SWAP, SWAP).map(SharedStreamITCase::takeResult));
    runToEnd(env);

    assertThat(List.of("own", "first", "second"))
        .allSatisfy(sink -> assertThat(stage.values(sink)).containsExactly("[0]"));
  }

  @Test
  void theOutcomesCrossAShuffleWithoutKryo() throws Exception {
    stage.play(new Cue.Send(0, new Buy(0), 1), new Cue.Send(1, new Refund(1), 2));
    StreamExecutionEnvironment env =
        CLUSTER.environment(SETUP.parallelism(2).set(PipelineOptions.GENERIC_TYPES, false));
    DataStream<Outcome<? extends Command, ?>> all = twoInputsIn(env).allOutcomes(BUY, REFUND);
    stage.sink(SINK, all.keyBy(outcome -> outcome.event().id()).map(new Describe()));
    runToEnd(env);

    assertThat(stage.values(SINK)).containsExactlyInAnyOrder("Buy[id=0] 0", "Refund[id=1] 1");
  }

  /** The sink keeps its records in state, so their type gains a variant too. */
  @Test
  void aSavepointRestoresAfterInputsAreJoinedAndAfterAFunctionIsAdded() throws Exception {
    stage.play(
        new Cue.Send(0, new Buy(0), 1),
        new Cue.Watermark(1),
        new Cue.Send(1, new Refund(1), 5),
        new Cue.Send(0, new Buy(2), 6));
    StreamExecutionEnvironment env = CLUSTER.environment(SETUP);
    stage.sink(SINK, twoInputsIn(env).allOutcomes(BUY, REFUND));
    String separate = runAndStop(env);

    send(new Refund(3), 6);
    send(new Buy(4), 6);
    env = CLUSTER.environment(SETUP.from(separate));
    // Flink would refuse to drop the state of the second source.
    stage.sink("unused", stage.source(env, 1, REFUND.eventType()));
    DataStream<Object> open = stage.source(env, 0, Types.GENERIC(Object.class));
    stage.sink(SINK, builder.inputs(open, BUY, REFUND).build().allOutcomes(BUY, REFUND));
    String joined = runAndStop(env);

    send(new Swap(5), 6);
    env = CLUSTER.environment(SETUP.from(joined).set(TspOptions.SHARDS, 2));
    stage.sink("unused", stage.source(env, 1, REFUND.eventType()));
    var shop = builder.inputs(commandsIn(env), SWAP, REFUND, BUY).build();
    stage.sink(SINK, shop.allOutcomes(SWAP, REFUND, BUY));
    runToEnd(env);

    assertThat(stage.values(SINK))
        .containsExactlyInAnyOrder(
            Shop.inItsPlace(new Buy(0), 1),
            Shop.inItsPlace(new Refund(1), 5),
            Shop.inItsPlace(new Buy(2), 6),
            Shop.inItsPlace(new Refund(3), 6),
            Shop.inItsPlace(new Buy(4), 6),
            Shop.inItsPlace(new Swap(5), 6));
  }

  @Test
  void anEventThatNoFunctionTakesFailsTheJob() throws Exception {
    send(new Swap(0), 1);
    StreamExecutionEnvironment env = CLUSTER.environment(SETUP);
    var shop = builder.inputs(stage.source(env, 0, Types.GENERIC(Object.class)), BUY, REFUND);
    stage.sink(SINK, shop.build().outcomes(BUY));
    try (Job job = CLUSTER.submit(env)) {
      assertThat(job.awaitFailure())
          .contains("got an event of class " + Swap.class.getName(), "(buy, refund)");
    }
  }

  private void send(Command command, long timestamp) {
    stage.play(new Cue.Send(0, command, timestamp));
  }

  private DataStream<Command> commandsIn(StreamExecutionEnvironment env) {
    return stage.source(env, 0, TypeInformation.of(Command.class));
  }

  private TransactionalOperator shopIn(StreamExecutionEnvironment env) {
    return builder.inputs(commandsIn(env), BUY, REFUND, SWAP).build();
  }

  private TransactionalOperator twoInputsIn(StreamExecutionEnvironment env) {
    return builder
        .input(stage.source(env, 0, BUY.eventType()), BUY)
        .input(stage.source(env, 1, REFUND.eventType()), REFUND)
        .build();
  }

  private List<Outcome<?, ?>> byTimestamp() {
    return stage.<Outcome<?, ?>>values(SINK).stream()
        .sorted(Comparator.comparingLong(Outcome::timestamp))
        .toList();
  }

  private void runToEnd(StreamExecutionEnvironment env) throws Exception {
    stage.end();
    try (Job job = CLUSTER.submit(env)) {
      job.awaitSuccess();
    }
  }

  private String runAndStop(StreamExecutionEnvironment env) throws Exception {
    try (Job job = CLUSTER.submit(env)) {
      job.await("both sources to catch up", () -> stage.isRead(2));
      return job.stopWithSavepoint();
    }
  }

  /** Empties the result, which another consumer would see if it had the same list. */
  private static String takeResult(Outcome<?, ?> outcome) {
    String text = String.valueOf(outcome.result());
    ((List<?>) outcome.result()).clear();
    return text;
  }

  /** Not a lambda, so that Flink checks its signature against the stream's type. */
  private static final class Describe
      implements MapFunction<Outcome<? extends Command, ?>, String> {
    private static final long serialVersionUID = 1L;

    @Override
    public String map(Outcome<? extends Command, ?> outcome) {
      return outcome.event() + " " + outcome.result();
    }
  }
}

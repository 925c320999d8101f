package io.flinktsp.cluster;

import static io.flinktsp.Bank.ACCOUNTS;
import static io.flinktsp.Bank.DEPOSIT;
import static io.flinktsp.Bank.TRANSFER;
import static io.flinktsp.cluster.BankJob.BOTH;
import static io.flinktsp.cluster.BankJob.deposit;
import static io.flinktsp.cluster.BankJob.send;
import static io.flinktsp.cluster.BankJob.summary;
import static io.flinktsp.cluster.BankJob.transfer;
import static org.assertj.core.api.Assertions.assertThat;

import io.flinktsp.Bank.Deposit;
import io.flinktsp.Bank.Transfer;
import io.flinktsp.TransactionalOperator;
import io.flinktsp.api.Outcome;
import io.flinktsp.api.Table;
import io.flinktsp.api.TransactionFunction;
import io.flinktsp.cluster.Setup.Backend;
import io.flinktsp.cluster.Stage.Received;
import io.flinktsp.oracle.Cue;
import io.flinktsp.oracle.Cue.Watermark;
import java.util.List;
import java.util.stream.LongStream;
import org.apache.flink.api.common.eventtime.WatermarkStrategy;
import org.apache.flink.api.common.functions.MapFunction;
import org.apache.flink.api.common.typeinfo.Types;
import org.apache.flink.configuration.PipelineOptions;
import org.apache.flink.streaming.api.datastream.DataStream;
import org.apache.flink.streaming.api.environment.StreamExecutionEnvironment;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** The operator among other streams: time, order, reused objects and neighbours. */
class StreamsITCase {
  private static final Setup HEAP = Setup.on(Backend.HEAP);

  @AutoClose private static final Cluster CLUSTER = new Cluster(1, 4);
  @AutoClose private final Stage stage = new Stage();

  @Test
  void outcomesKeepTheirTimestampsAndComeBeforeTheirWatermark() throws Exception {
    try (Job job = BOTH.start(CLUSTER, HEAP.withoutCheckpointing().parallelism(2), stage)) {
      stage.play(deposit("ann", 4, 30), deposit("ann", 2, 20), deposit("ann", 1, 10));
      stage.play(new Watermark(20));
      job.await("two outcomes", () -> stage.values("deposit").size() == 2);
      stage.play(deposit("ann", 8, 20));
      job.await("the late outcome", () -> stage.values("deposit").size() == 3);
      stage.end();
      job.awaitSuccess();
    }

    assertThat(stage.received("deposit"))
        .containsExactly(
            received(Outcome.committed(new Deposit("ann", 1), 10, 1L), Long.MIN_VALUE),
            received(Outcome.committed(new Deposit("ann", 2), 20, 3L), Long.MIN_VALUE),
            received(Outcome.late(new Deposit("ann", 8), 20), 20),
            received(Outcome.committed(new Deposit("ann", 4), 30, 7L), 20));
  }

  @ParameterizedTest
  @ValueSource(ints = {1, 2, 4})
  void theLowerOrderKeyGetsTheLastSeatAtAnyParallelism(int parallelism) throws Exception {
    Table<Long, Long> seats = Table.of("seats", Long.class, Long.class);
    var web = booking("web", seats);
    var desk = booking("desk", seats);
    for (long ticket = 199; ticket >= 0; ticket--) {
      stage.play(send(ticket % 3 == 0 ? web : desk, ticket, 1_000));
    }

    BankJob.of(web, desk).withTables(seats).runToEnd(CLUSTER, HEAP.parallelism(parallelism), stage);

    for (String function : List.of("web", "desk")) {
      assertThat(stage.<Outcome<Long, Void>>values(function))
          .hasSize(function.equals("web") ? 67 : 133)
          .allMatch(outcome -> outcome.isCommitted() == (outcome.event() % 4 == 0));
    }
  }

  @Test
  void theFirstOrdersGetTheStockOfAnotherStream() throws Exception {
    for (long time = 100; time > 0; time--) {
      stage.play(transfer("shop", "buyer " + time, 1, time));
    }

    BOTH.runToEnd(CLUSTER, HEAP.parallelism(4), stage, deposit("shop", 10, 0));

    assertThat(stage.<Outcome<Transfer, Long>>values("transfer"))
        .hasSize(100)
        .filteredOn(Outcome::isCommitted)
        .extracting(Outcome::timestamp)
        .isEqualTo(LongStream.rangeClosed(1, 10).boxed().toList());
  }

  @ParameterizedTest
  @ValueSource(booleans = {false, true})
  void anUpstreamOperatorMayReuseItsEvent(boolean objectReuse) throws Exception {
    var sum =
        TransactionFunction.named("sum", long[].class)
            .preProcess((event, keys) -> keys.write(ACCOUNTS, "ann"))
            .operations(
                Types.LONG, (event, ops) -> ops.modify(ACCOUNTS, "ann", old -> old + event[0]));
    StreamExecutionEnvironment env =
        CLUSTER.environment(HEAP.set(PipelineOptions.OBJECT_REUSE, objectReuse));
    DataStream<long[]> reused = stage.source(env, 0, Types.LONG).map(new Reusing());
    stage.sink("sum", operator("bank", reused, sum).outcomes(sum));
    stage.play(new Cue.Send(0, 1L, 1), new Cue.Send(0, 10L, 2), new Cue.Send(0, 100L, 3));

    run(env);

    assertThat(summary(stage, "sum"))
        .containsExactly("COMMITTED 1", "COMMITTED 11", "COMMITTED 111");
  }

  @ParameterizedTest
  @ValueSource(ints = {1, 2})
  void oneOperatorFeedsAnotherThatHasItsOwnRows(int parallelism) throws Exception {
    StreamExecutionEnvironment env = CLUSTER.environment(HEAP.parallelism(parallelism));
    var mirror =
        TransactionFunction.named("mirror", DEPOSIT.outputType())
            .preProcess((outcome, keys) -> keys.write(ACCOUNTS, "ann"))
            .operations(
                Types.LONG,
                (outcome, ops) -> ops.modify(ACCOUNTS, "ann", old -> old + outcome.result()));
    DataStream<Outcome<Deposit, Long>> first =
        operator("first", stage.source(env, 0, DEPOSIT.eventType()), DEPOSIT).outcomes(DEPOSIT);
    stage.sink("first", first);
    stage.sink("second", operator("second", first, mirror).outcomes(mirror));
    for (long time = 1; time <= 3; time++) {
      stage.play(new Cue.Send(0, new Deposit("ann", 1), time), new Watermark(time));
    }

    run(env);

    assertThat(summary(stage, "first"))
        .containsExactly("COMMITTED 1", "COMMITTED 2", "COMMITTED 3");
    assertThat(summary(stage, "second"))
        .containsExactly("COMMITTED 1", "COMMITTED 3", "COMMITTED 6");
  }

  /** These sources are not parallel and send no watermark before their end. */
  @Test
  void inputsMayBeUnionsOrKeyedAndOutcomesMayGoUnread() throws Exception {
    StreamExecutionEnvironment env = CLUSTER.environment(HEAP.parallelism(3));
    @SuppressWarnings("unchecked") // union takes generic varargs.
    DataStream<Deposit> deposits =
        stamped(env.fromData(new Deposit("ann", 1)), 1)
            .union(stamped(env.fromData(new Deposit("ann", 2)).rebalance().map(d -> d), 2));
    DataStream<Transfer> transfers =
        stamped(env.fromData(new Transfer("ann", "bob", 3)), 3).keyBy(Transfer::from);
    TransactionalOperator bank =
        TransactionalOperator.builder("bank")
            .tables(ACCOUNTS)
            .input(deposits, DEPOSIT)
            .input(transfers, TRANSFER)
            .build();
    stage.sink("transfer", bank.outcomes(TRANSFER));

    run(env);

    assertThat(summary(stage, "transfer")).containsExactly("COMMITTED 0");
  }

  /** Four tickets in a row want one seat. */
  private static TransactionFunction<Long, Outcome<Long, Void>> booking(
      String name, Table<Long, Long> seats) {
    return TransactionFunction.named(name, Long.class)
        .preProcess((ticket, keys) -> keys.write(seats, ticket / 4).orderBy(ticket))
        .procedure(
            (ticket, tx) -> {
              if (tx.find(seats, ticket / 4).isPresent()) {
                tx.abort("taken");
              }
              tx.put(seats, ticket / 4, ticket);
            });
  }

  private static <IN> TransactionalOperator operator(
      String name, DataStream<IN> events, TransactionFunction<IN, ?> function) {
    return TransactionalOperator.builder(name).tables(ACCOUNTS).input(events, function).build();
  }

  private static <T> DataStream<T> stamped(DataStream<T> events, long timestamp) {
    return events.assignTimestampsAndWatermarks(
        WatermarkStrategy.<T>noWatermarks().withTimestampAssigner((event, old) -> timestamp));
  }

  private static Received<Object> received(Outcome<Deposit, Long> outcome, long watermark) {
    return new Received<>(outcome, outcome.timestamp(), watermark);
  }

  private void run(StreamExecutionEnvironment env) throws Exception {
    stage.end();
    try (Job job = CLUSTER.submit(env)) {
      job.awaitSuccess();
    }
  }

  private static final class Reusing implements MapFunction<Long, long[]> {
    private final long[] event = new long[1];

    @Override
    public long[] map(Long amount) {
      event[0] = amount;
      return event;
    }
  }
}

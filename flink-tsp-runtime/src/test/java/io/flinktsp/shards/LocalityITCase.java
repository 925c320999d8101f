package io.flinktsp.shards;

import static org.assertj.core.api.Assertions.assertThat;

import io.flinktsp.TransactionalOperator;
import io.flinktsp.api.Change;
import io.flinktsp.api.Outcome;
import io.flinktsp.api.Table;
import io.flinktsp.api.Transaction;
import io.flinktsp.api.TransactionFunction;
import io.flinktsp.api.TspOptions;
import io.flinktsp.cluster.Cluster;
import io.flinktsp.cluster.Job;
import io.flinktsp.cluster.Stage;
import io.flinktsp.oracle.Cue;
import io.flinktsp.production.Metrics;
import java.time.Duration;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import java.util.stream.LongStream;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.Test;

/** What stays on its shard, what leaves in parallel, and what the metrics say of it. */
class LocalityITCase {
  public record Seat(int flight, int number) {}

  public record Move(Seat from, Seat to) {}

  @AutoClose private static final Cluster CLUSTER = Metrics.cluster();

  private static final int SHARDS = 3;
  private static final int MOVES = 300;
  private static final Table<Seat, Long> SEATS =
      Table.of("seats", Seat.class, Long.class).partitionedBy("flight").withDefault(0L);
  private static final Table<String, Long> FARES =
      Table.of("fares", String.class, Long.class).withDefault(3L).asReference();
  private static final Table<String, Long> TAKINGS =
      Table.of("takings", String.class, Long.class).asCounter();

  private static final TransactionFunction<Move, Outcome<Move, Void>> CONFIRM =
      declared("confirm").procedure(LocalityITCase::move);
  private static final TransactionFunction<Move, Outcome<Move, Void>> BOOK =
      declared("book")
          .schedules(CONFIRM, Duration.ofMillis(50))
          .procedure((move, tx) -> tx.schedule(CONFIRM, move, Duration.ofMillis(50)));
  private static final TransactionFunction<Move, Outcome<Move, Void>> MOVE =
      declared("move").procedure(LocalityITCase::move);

  @AutoClose private final Stage stage = new Stage();

  @Test
  void workWithinPartitionsNeedsNoLoanAndItsTimersAreOnAllShards() throws Exception {
    try (Job job = submit(BOOK, 1)) {
      IntStream.range(0, MOVES)
          .forEach(
              n ->
                  stage.play(new Cue.Send(0, new Move(new Seat(n % 9, 1), new Seat(n % 9, 2)), 1)));
      stage.play(new Cue.Watermark(1));
      job.await("all timers", () -> sum(job, "pendingTimers") == MOVES);
      assertThat(Metrics.values(job.graph().getJobID(), "pendingTimers"))
          .hasSize(SHARDS)
          .doesNotContain(0L);
      stage.play(new Cue.Watermark(100));
      job.await("all changes", () -> stage.values("changes").size() == 2 * MOVES);

      assertThat(sum(job, "loans")).isZero();
      assertThat(sum(job, "localTransactions")).isEqualTo(2L * MOVES);
    }
  }

  @Test
  void theChangesOfEachRowKeepTheirOrderInParallelAndWaitsAreNamed() throws Exception {
    try (Job job = submit(MOVE, SHARDS)) {
      job.checkpoint();
      IntStream.range(0, MOVES)
          .forEach(
              n ->
                  stage.play(
                      new Cue.Send(0, new Move(new Seat(n % 9, 1), new Seat((n + 1) % 9, 1)), n)));
      stage.play(new Cue.Watermark(MOVES));
      job.await("all changes", () -> stage.values("changes").size() == 2 * MOVES);

      assertThat(
              stage.<Change<Seat, Long>>values("changes").stream()
                  .collect(Collectors.groupingBy(Change::key))
                  .values())
          .hasSize(9)
          .allSatisfy(
              row ->
                  assertThat(row)
                      .extracting(Change::after)
                      .isEqualTo(LongStream.rangeClosed(1, row.size()).boxed().toList()));
      assertThat(job.graph().getVertices())
          .anyMatch(
              vertex -> vertex.getName().contains("merger") && vertex.getParallelism() == SHARDS);
      assertThat(sum(job, "handedOver")).isGreaterThanOrEqualTo(MOVES);
      assertThat(sum(job, "input.move.waitNanos"))
          .isPositive()
          .isEqualTo(sum(job, "table.seats.waitNanos"));
      assertThat(Metrics.values(job.graph().getJobID(), "awaitedKeys"))
          .anyMatch(keys -> keys.toString().matches("seats\\[[0-8]] [0-9]+ ms.*"));
    }
  }

  private Job submit(TransactionFunction<Move, ?> function, int mergers) throws Exception {
    var env =
        CLUSTER.environment(
            Programs.shards(SHARDS)
                .set(TspOptions.CHANGES_PARALLELISM, mergers)
                .set(TspOptions.HOT_KEYS, 3));
    stage.sink(
        "changes",
        TransactionalOperator.builder("airline")
            .tables(SEATS, FARES, TAKINGS)
            .input(stage.source(env, 0, function.eventType()), function)
            .changes(SEATS)
            .build()
            .changes(SEATS));
    return CLUSTER.submit(env);
  }

  private static TransactionFunction.Declared<Move> declared(String name) {
    return TransactionFunction.named(name, Move.class)
        .preProcess(
            (move, keys) ->
                keys.write(SEATS, move.from())
                    .write(SEATS, move.to())
                    .read(FARES, "usual")
                    .add(TAKINGS, "all"))
        .partitionedBy(Integer.class, move -> move.from().flight());
  }

  private static void move(Move move, Transaction tx) {
    tx.put(SEATS, move.from(), tx.get(SEATS, move.from()) + 1);
    tx.put(SEATS, move.to(), tx.get(SEATS, move.to()) + 1);
    tx.add(TAKINGS, "all", tx.get(FARES, "usual"));
  }

  private static long sum(Job job, String metric) {
    return Metrics.values(job.graph().getJobID(), metric).stream()
        .mapToLong(value -> (Long) value)
        .sum();
  }
}

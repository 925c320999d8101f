package io.flinktsp.shards;

import static java.util.stream.Collectors.groupingBy;
import static org.assertj.core.api.Assertions.assertThat;

import io.flinktsp.TransactionalOperator;
import io.flinktsp.api.Outcome;
import io.flinktsp.api.Table;
import io.flinktsp.api.TransactionFunction;
import io.flinktsp.cluster.Cluster;
import io.flinktsp.cluster.Job;
import io.flinktsp.cluster.Stage;
import io.flinktsp.oracle.Cue;
import java.util.ArrayList;
import java.util.Collections;
import java.util.Comparator;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.stream.LongStream;
import org.apache.flink.api.common.functions.RichMapFunction;
import org.apache.flink.api.common.typeinfo.Types;
import org.apache.flink.streaming.api.datastream.DataStream;
import org.apache.flink.streaming.api.environment.StreamExecutionEnvironment;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** Timestamps and order keys decide the order, wherever a transaction runs. */
class OrderAcrossShardsITCase {
  private static final int FLIGHTS = 40;
  private static final String SINK = "sales";
  private static final Table<Integer, Long> SOLD =
      Table.of("sold", Types.INT, Types.LONG).withDefault(0L);
  private static final Table<Integer, Long> TICKETS =
      Table.of("tickets", Types.INT, Types.LONG).withDefault(0L);

  @AutoClose private static final Cluster CLUSTER = new Cluster(3, 1);

  public record Booking(int flight, int agency, long orderKey) {}

  /** A booking's outcome, and the shard that emitted it. The seat is 0 if the flight was full. */
  public record Sale(Booking booking, long timestamp, long seat, int shard) {}

  @ParameterizedTest(name = "{0} shards, {1} routers")
  @CsvSource({"2, 3", "3, 1"})
  void theLowerOrderKeyGetsTheLastSeat(int shards, int routers) throws Exception {
    Random random = new Random(91);
    List<Cue> script = new ArrayList<>();
    for (int flight = 0; flight < FLIGHTS; flight++) {
      int winner = random.nextInt(2);
      script.add(new Cue.Send(winner, new Booking(flight, 100 + random.nextInt(9), 1), 1000));
      script.add(new Cue.Send(1 - winner, new Booking(flight, 100 + random.nextInt(9), 2), 1000));
    }
    Collections.shuffle(script, random);

    assertThat(sell(script, 1, shards, routers))
        .hasSize(2 * FLIGHTS)
        .allMatch(sale -> sale.seat() == (sale.booking().orderKey() == 1 ? 1 : 0));
  }

  @Test
  void changesToARowFromDifferentHomesCanBePutInOrder() throws Exception {
    Random random = new Random(92);
    List<Cue> script = new ArrayList<>();
    for (long orderKey = 0; orderKey < 1000; orderKey++) {
      Booking booking = new Booking(random.nextInt(FLIGHTS), 100 + random.nextInt(9), orderKey);
      script.add(new Cue.Send(random.nextInt(2), booking, random.nextInt(10)));
    }
    Collections.shuffle(script, random);

    Map<Integer, List<Sale>> byFlight =
        sell(script, Long.MAX_VALUE, 3, 2).stream()
            .sorted(
                Comparator.comparingLong(Sale::timestamp)
                    .thenComparingLong(sale -> sale.booking().orderKey()))
            .collect(groupingBy(sale -> sale.booking().flight()));
    assertThat(byFlight.values())
        .anyMatch(sales -> sales.stream().map(Sale::shard).distinct().count() > 1)
        .allSatisfy(
            sales ->
                assertThat(sales.stream().map(Sale::seat))
                    .isEqualTo(LongStream.rangeClosed(1, sales.size()).boxed().toList()));
  }

  private static List<Sale> sell(List<Cue> script, long seats, int shards, int routers)
      throws Exception {
    StreamExecutionEnvironment env =
        CLUSTER.environment(Programs.shards(shards).parallelism(routers));
    var web = booking("web", seats);
    var desk = booking("desk", seats);
    try (Stage stage = new Stage()) {
      TransactionalOperator operator =
          TransactionalOperator.builder("airline")
              .tables(SOLD, TICKETS)
              .input(stage.source(env, 0, web.eventType()), web)
              .input(stage.source(env, 1, desk.eventType()), desk)
              .build();
      Programs.sink(
          stage, SINK, List.of(sales(operator.outcomes(web)), sales(operator.outcomes(desk))));
      stage.play(script);
      stage.end();
      try (Job job = CLUSTER.submit(env)) {
        job.awaitSuccess();
      }
      return stage.values(SINK);
    }
  }

  private static TransactionFunction<Booking, Outcome<Booking, Long>> booking(
      String name, long seats) {
    return TransactionFunction.named(name, Booking.class)
        .preProcess(
            (b, keys) ->
                keys.write(SOLD, b.flight()).write(TICKETS, b.agency()).orderBy(b.orderKey()))
        .procedure(
            Types.LONG,
            (b, tx) -> {
              long seat = tx.get(SOLD, b.flight()) + 1;
              if (seat > seats) {
                return tx.abort("full");
              }
              tx.put(SOLD, b.flight(), seat);
              tx.put(TICKETS, b.agency(), tx.get(TICKETS, b.agency()) + 1);
              return seat;
            });
  }

  private static DataStream<Sale> sales(DataStream<Outcome<Booking, Long>> outcomes) {
    return outcomes.map(new NoteShard()).setParallelism(outcomes.getParallelism());
  }

  private static final class NoteShard extends RichMapFunction<Outcome<Booking, Long>, Sale> {
    private static final long serialVersionUID = 1L;

    @Override
    public Sale map(Outcome<Booking, Long> outcome) {
      return new Sale(
          outcome.event(),
          outcome.timestamp(),
          outcome.isCommitted() ? outcome.result() : 0,
          getRuntimeContext().getTaskInfo().getIndexOfThisSubtask());
    }
  }
}

package io.flinktsp.examples.dataflows;

import static java.util.Objects.requireNonNull;

import io.flinktsp.TransactionalOperator;
import io.flinktsp.api.Outcome;
import io.flinktsp.api.TransactionFunction;
import io.flinktsp.examples.dataflows.OrderRouting.Credit;
import io.flinktsp.examples.dataflows.OrderRouting.Order;
import io.flinktsp.examples.dataflows.OrderRouting.Report;
import io.flinktsp.examples.dataflows.SeatBooking.Hold;
import io.flinktsp.examples.dataflows.SeatBooking.Payment;
import io.flinktsp.examples.local.LocalFlink;
import java.io.PrintWriter;
import java.util.Comparator;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.Callable;
import java.util.stream.IntStream;
import org.apache.flink.api.common.eventtime.SerializableTimestampAssigner;
import org.apache.flink.api.common.eventtime.WatermarkStrategy;
import org.apache.flink.api.common.typeinfo.TypeInformation;
import org.apache.flink.api.common.typeinfo.Types;
import org.apache.flink.api.java.tuple.Tuple2;
import org.apache.flink.streaming.api.datastream.DataStream;
import org.apache.flink.streaming.api.environment.StreamExecutionEnvironment;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;
import picocli.CommandLine.ExitCode;
import picocli.CommandLine.Model.CommandSpec;
import picocli.CommandLine.Option;
import picocli.CommandLine.ParameterException;
import picocli.CommandLine.Spec;

/** Runs a dataflow on made-up events, and prints what has happened in order of time. */
@Command(sortOptions = false)
public abstract class DataflowCommand implements Callable<Integer> {
  private static final TypeInformation<Tuple2<Long, String>> LINE =
      Types.TUPLE(Types.LONG, Types.STRING);
  private static final int MAX_LINES = 200_000;
  private static final long MINUTE = 60_000;

  @Spec @Nullable CommandSpec spec;

  @Option(
      names = "-D",
      paramLabel = "KEY=VALUE",
      description = "A Flink setting, such as tsp.shards=2.")
  Map<String, String> settings = new LinkedHashMap<>();

  private DataflowCommand() {}

  /** Returns the lines to print, each with what it is sorted by. */
  abstract DataStream<Tuple2<Long, String>> build(StreamExecutionEnvironment env);

  @Override
  public Integer call() throws Exception {
    var env =
        LocalFlink.environment(
            Map.of("parallelism.default", "1", "execution.checkpointing.interval", "1 s"),
            settings);
    PrintWriter out = requireNonNull(spec).commandLine().getOut();
    build(env).executeAndCollect(MAX_LINES).stream()
        .sorted(
            Comparator.comparing((Tuple2<Long, String> line) -> line.f0)
                .thenComparing(line -> line.f1))
        .forEach(line -> out.println(line.f1));
    out.flush();
    return ExitCode.OK;
  }

  private static <T> DataStream<T> events(
      StreamExecutionEnvironment env,
      TransactionFunction<T, ?> function,
      SerializableTimestampAssigner<T> time,
      List<T> events) {
    return timed(env.fromData(events, function.eventType()), time);
  }

  private static <T> DataStream<T> timed(
      DataStream<T> events, SerializableTimestampAssigner<T> time) {
    return events.assignTimestampsAndWatermarks(
        WatermarkStrategy.<T>forMonotonousTimestamps().withTimestampAssigner(time));
  }

  /** Takes the functions in the order in which their lines stand within one timestamp. */
  @SuppressWarnings("unchecked") // union takes generic varargs.
  private static DataStream<Tuple2<Long, String>> story(
      TransactionalOperator operator,
      List<TransactionFunction<?, ? extends Outcome<?, ?>>> functions) {
    return IntStream.range(0, functions.size())
        .mapToObj(
            index -> {
              String name = functions.get(index).name();
              int count = functions.size();
              return (DataStream<Tuple2<Long, String>>)
                  operator
                      .outcomes(functions.get(index))
                      .map(
                          outcome ->
                              Tuple2.of(outcome.timestamp() * count + index, name + ": " + outcome),
                          LINE);
            })
        .reduce((all, more) -> all.union(more))
        .orElseThrow();
  }

  /** Runs the {@link Leaderboard}. */
  @Command(
      name = "leaderboard",
      description = "Counts a game show's votes, and sends its contestants home one by one.")
  public static final class Show extends DataflowCommand {
    private static final long MAX_VOTES = 1_000_000_000;
    private static final long MAX_ROUNDS = 100_000;

    @Option(
        names = "--votes",
        paramLabel = "N",
        description = "How many (default: ${DEFAULT-VALUE}).")
    long votes = 1_000_000;

    @Option(
        names = "--round",
        paramLabel = "N",
        description =
            "The valid votes from one elimination to the next (default: ${DEFAULT-VALUE}).")
    int round = 20_000;

    Show() {}

    @Override
    @SuppressWarnings("unchecked") // union takes generic varargs.
    DataStream<Tuple2<Long, String>> build(StreamExecutionEnvironment env) {
      if (votes < 1 || votes > MAX_VOTES || round < 1 || votes / round > MAX_ROUNDS) {
        throw new ParameterException(
            requireNonNull(spec).commandLine(),
            "--votes must be from 1 to %d, and --round must part them into at most %d rounds, but they are %d and %d"
                .formatted(MAX_VOTES, MAX_ROUNDS, votes, round));
      }
      Leaderboard show = new Leaderboard(round);
      TransactionalOperator operator =
          show.runOn(
              timed(
                  env.fromSequence(0, votes - 1)
                      .setParallelism(1)
                      .map(Leaderboard::vote)
                      .setParallelism(1),
                  (vote, previous) -> vote.index()));
      long every = Math.max(1, votes / 10);
      return operator
          .outcomes(show.count())
          .filter(counted -> counted.timestamp() % every == every - 1)
          .map(
              counted ->
                  Tuple2.of(
                      2 * counted.timestamp(),
                      "vote " + counted.timestamp() + ": " + counted.result()),
              LINE)
          .union(
              operator
                  .outcomes(show.eliminate())
                  .map(
                      out ->
                          Tuple2.of(
                              2 * out.timestamp() + 1,
                              "vote " + out.timestamp() + ": " + out.result()),
                      LINE));
    }
  }

  /** Runs {@link OrderRouting}. */
  @Command(
      name = "order-routing",
      description = "Routes FIX orders to venues, within each customer's buying power.")
  public static final class Routing extends DataflowCommand {
    Routing() {}

    @Override
    DataStream<Tuple2<Long, String>> build(StreamExecutionEnvironment env) {
      List<Credit> credits = List.of(new Credit(1, "ann", 100_000));
      List<Order> orders =
          List.of(
              new Order(2, "A1", "ann", "ACME", 10, 8_000),
              new Order(3, "A2", "ann", "ACME", 5, 8_000),
              new Order(5, "A3", "ann", "ACME", 5, 8_000));
      List<Report> reports =
          List.of(
              new Report(4, "A1", false), new Report(6, "A3", true), new Report(7, "A1", false));
      return story(
          OrderRouting.runOn(
              events(env, OrderRouting.CREDIT, (credit, previous) -> credit.time(), credits),
              events(env, OrderRouting.CHECK_AND_DEBIT, (order, previous) -> order.time(), orders),
              events(env, OrderRouting.UPDATE_ORDER, (report, previous) -> report.time(), reports)),
          List.of(
              OrderRouting.CHECK_AND_DEBIT,
              OrderRouting.SELECT_VENUE,
              OrderRouting.UPDATE_ORDER,
              OrderRouting.CREDIT));
    }
  }

  /** Runs {@link SeatBooking}. */
  @Command(name = "seats", description = "Holds seats, and books them or lets the holds expire.")
  public static final class Seats extends DataflowCommand {
    Seats() {}

    @Override
    DataStream<Tuple2<Long, String>> build(StreamExecutionEnvironment env) {
      List<Hold> holds =
          List.of(
              new Hold(0, "ann", List.of("1A", "1B")),
              new Hold(MINUTE, "bob", List.of("1C", "1B")),
              new Hold(2 * MINUTE, "cy", List.of("1C")),
              new Hold(11 * MINUTE, "bob", List.of("1B")));
      List<Payment> payments =
          List.of(
              new Payment(5 * MINUTE, "cy"),
              new Payment(13 * MINUTE, "ann"),
              new Payment(14 * MINUTE, "bob"));
      return story(
          SeatBooking.runOn(
              events(env, SeatBooking.HOLD, (hold, previous) -> hold.time(), holds),
              events(env, SeatBooking.PAY, (payment, previous) -> payment.time(), payments)),
          List.of(SeatBooking.HOLD, SeatBooking.PAY, SeatBooking.EXPIRE, SeatBooking.BOOK));
    }
  }
}

package io.flinktsp.examples.faults;

import io.flinktsp.TransactionalOperator;
import io.flinktsp.api.Outcome;
import io.flinktsp.api.Table;
import io.flinktsp.api.TransactionFunction;
import io.flinktsp.api.TspOptions;
import io.flinktsp.kafka.Brokers;
import io.flinktsp.kafka.KafkaOutput;
import java.time.Duration;
import org.apache.flink.api.common.eventtime.WatermarkStrategy;
import org.apache.flink.api.common.serialization.SimpleStringSchema;
import org.apache.flink.api.common.typeinfo.Types;
import org.apache.flink.api.connector.source.util.ratelimit.RateLimiterStrategy;
import org.apache.flink.configuration.MemorySize;
import org.apache.flink.connector.datagen.source.DataGeneratorSource;
import org.apache.flink.streaming.api.datastream.DataStream;
import org.apache.flink.streaming.api.environment.StreamExecutionEnvironment;

/** A job with one healthy operator, and others that show the symptoms of the runbook. */
public final class SymptomsJob {
  private static final int EVENTS_PER_SECOND = 100;
  private static final long HOUR = Duration.ofHours(1).toMillis();
  private static final Table<Long, Long> ROWS =
      Table.of("rows", Long.class, Long.class).withDefault(0L);

  private SymptomsJob() {}

  /** Takes the broker's address and a topic. */
  public static void main(String[] args) throws Exception {
    StreamExecutionEnvironment env = StreamExecutionEnvironment.getExecutionEnvironment();
    DataStream<Long> numbers =
        env.fromSource(
            new DataGeneratorSource<>(
                number -> number,
                Long.MAX_VALUE,
                RateLimiterStrategy.perSecond(EVENTS_PER_SECOND),
                Types.LONG),
            WatermarkStrategy.noWatermarks(),
            "numbers");

    var plain = function(0, false);
    var healthy = operator("healthy", shifted(numbers, 0), plain).build();
    KafkaOutput.to(Brokers.at(args[0]), args[1], "symptoms")
        .write(
            // One is too large for a message.
            healthy
                .outcomes(plain)
                .map(outcome -> "x".repeat(outcome.event() % 300 == 299 ? 2 << 20 : 1)),
            line -> null,
            new SimpleStringSchema());

    operator("behind", shifted(numbers, -HOUR), function(0, true)).build();
    operator("ahead", shifted(numbers, 2 * HOUR), plain).build();
    operator(
            "stuck",
            numbers.assignTimestampsAndWatermarks(
                WatermarkStrategy.<Long>noWatermarks()
                    .withTimestampAssigner((number, previous) -> number)),
            plain)
        .set(TspOptions.UNRELEASED_MEMORY, new MemorySize(1024))
        .build();
    var slow = function(1000 / EVENTS_PER_SECOND, false);
    operator("busy", shifted(numbers, 0), slow).build();
    operator("spread", shifted(numbers, 0), slow).set(TspOptions.SHARDS, 2).build();
    env.execute("symptoms");
  }

  private static TransactionalOperator.Builder operator(
      String name, DataStream<Long> events, TransactionFunction<Long, ?> function) {
    return TransactionalOperator.builder(name)
        .tables(ROWS)
        .input(events, function)
        .set(TspOptions.WORKERS, 1)
        .set(TspOptions.HOT_KEYS, 1);
  }

  /** Each transaction writes the row 0, and two that are new. */
  private static TransactionFunction<Long, Outcome<Long, Void>> function(
      long millis, boolean fails) {
    return TransactionFunction.named("count", Long.class)
        .preProcess((number, keys) -> keys.write(ROWS, 0L).write(ROWS, number).write(ROWS, -number))
        .procedure(
            (number, tx) -> {
              Thread.sleep(millis);
              if (fails && number % 10 == 1) {
                throw new IllegalStateException("A planted bug");
              }
              tx.put(ROWS, 0L, tx.get(ROWS, 0L) + 1);
            });
  }

  /** Stamps the events by a clock that is off by so much. If it is behind, some are also late. */
  private static DataStream<Long> shifted(DataStream<Long> numbers, long millis) {
    return numbers.assignTimestampsAndWatermarks(
        WatermarkStrategy.<Long>forBoundedOutOfOrderness(Duration.ofMillis(100))
            .withTimestampAssigner(
                (number, previous) ->
                    System.currentTimeMillis()
                        + (millis < 0 && number % 10 == 9 ? 2 : 1) * millis));
  }
}

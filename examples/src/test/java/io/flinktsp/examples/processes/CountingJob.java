package io.flinktsp.examples.processes;

import io.flinktsp.TransactionalOperator;
import io.flinktsp.api.Table;
import io.flinktsp.api.Transaction;
import io.flinktsp.api.TransactionFunction;
import io.flinktsp.api.TspOptions;
import java.time.DayOfWeek;
import java.time.Duration;
import java.time.Month;
import org.apache.flink.api.common.eventtime.WatermarkStrategy;
import org.apache.flink.api.common.serialization.SimpleStringEncoder;
import org.apache.flink.api.common.typeinfo.Types;
import org.apache.flink.api.connector.source.util.ratelimit.RateLimiterStrategy;
import org.apache.flink.connector.datagen.source.DataGeneratorSource;
import org.apache.flink.connector.file.sink.FileSink;
import org.apache.flink.core.fs.Path;
import org.apache.flink.streaming.api.environment.StreamExecutionEnvironment;
import org.apache.flink.streaming.api.functions.sink.filesystem.bucketassigners.BasePathBucketAssigner;
import org.apache.flink.streaming.api.functions.sink.filesystem.rollingpolicies.OnCheckpointRollingPolicy;

/**
 * Counts numbers by their remainders, under keys whose {@code hashCode} differs from JVM to JVM.
 * Each line of its output has a number and the three counts before it.
 */
public final class CountingJob {
  static final int EVENTS = 3000;
  static final int MONTHS = 12;
  static final int SHIFTS = 35;
  static final int BLOBS = 23;

  private static final int EVENTS_PER_CHECKPOINT = 150;

  private static final Table<Month, Long> BY_ENUM =
      Table.of("enums", Month.class, Long.class).withDefault(0L);
  private static final Table<Shift, Long> BY_RECORD =
      Table.of("records", Shift.class, Long.class).withDefault(0L);
  private static final Table<byte[], Long> BY_BYTES =
      Table.of("bytes", byte[].class, Long.class).withDefault(0L);

  public record Shift(DayOfWeek day, String team) {}

  private CountingJob() {}

  /** Takes the output folder. */
  public static void main(String[] args) throws Exception {
    var env = StreamExecutionEnvironment.getExecutionEnvironment().setParallelism(2);
    var source =
        new DataGeneratorSource<>(
            number -> number,
            EVENTS,
            RateLimiterStrategy.perCheckpoint(EVENTS_PER_CHECKPOINT),
            Types.LONG);
    // The lag leaves unreleased transactions, and so their keys, in every checkpoint.
    var watermarks =
        WatermarkStrategy.<Long>forBoundedOutOfOrderness(Duration.ofMillis(100))
            .withTimestampAssigner((number, previous) -> number);
    var count =
        TransactionFunction.named("count", Types.LONG)
            .preProcess(
                (n, keys) ->
                    keys.write(BY_ENUM, month(n))
                        .write(BY_RECORD, shift(n))
                        .write(BY_BYTES, blob(n)))
            .procedure(Types.STRING, CountingJob::count)
            .postProcess(Types.STRING, o -> o.isCommitted() ? o.result() : o.toString());
    TransactionalOperator.builder("counts")
        .tables(BY_ENUM, BY_RECORD, BY_BYTES)
        .input(env.fromSource(source, watermarks, "numbers").setParallelism(1).rebalance(), count)
        .set(TspOptions.SHARDS, 2)
        .build()
        .outcomes(count)
        .sinkTo(
            FileSink.forRowFormat(new Path(args[0]), new SimpleStringEncoder<String>())
                .withBucketAssigner(new BasePathBucketAssigner<>())
                .withRollingPolicy(OnCheckpointRollingPolicy.build())
                .build());
    env.execute();
  }

  private static String count(long n, Transaction tx) {
    return "%d %d %d %d"
        .formatted(
            n,
            increment(tx, BY_ENUM, month(n)),
            increment(tx, BY_RECORD, shift(n)),
            increment(tx, BY_BYTES, blob(n)));
  }

  private static <K> long increment(Transaction tx, Table<K, Long> table, K key) {
    long before = tx.get(table, key);
    tx.put(table, key, before + 1);
    return before;
  }

  private static Month month(long n) {
    return Month.of(1 + (int) (n % MONTHS));
  }

  private static Shift shift(long n) {
    return new Shift(DayOfWeek.of(1 + (int) (n % 7)), "team " + n % (SHIFTS / 7));
  }

  private static byte[] blob(long n) {
    return new byte[] {-1, (byte) (n % BLOBS), 0};
  }
}

package io.flinktsp.production;

import static org.assertj.core.api.Assertions.assertThat;

import io.flinktsp.TransactionalOperator;
import io.flinktsp.api.Outcome;
import io.flinktsp.api.PreProcess;
import io.flinktsp.api.Table;
import io.flinktsp.api.TransactionFunction;
import io.flinktsp.api.TspOptions;
import io.flinktsp.cluster.Cluster;
import io.flinktsp.cluster.Setup;
import io.flinktsp.cluster.Setup.Backend;
import java.time.Duration;
import java.util.concurrent.atomic.AtomicLong;
import org.apache.flink.api.common.eventtime.WatermarkStrategy;
import org.apache.flink.api.common.typeinfo.Types;
import org.apache.flink.configuration.CheckpointingOptions;
import org.apache.flink.streaming.api.datastream.DataStream;
import org.apache.flink.streaming.api.environment.StreamExecutionEnvironment;
import org.apache.flink.util.function.SerializableFunction;

/**
 * A job on RocksDB that moves more bytes than its heap has, all within one watermark. It runs as a
 * process of its own, and exits with 0 if its results are right.
 */
final class LargeValuesJob {
  private static final int DOCUMENTS = 600;
  private static final int BYTES = 512 << 10;

  private static final Table<Long, byte[]> PLAIN = Table.of("plain", Long.class, byte[].class);
  private static final Table<Page, byte[]> PAGES =
      Table.of("pages", Page.class, byte[].class).partitionedBy("book");

  private static final AtomicLong BYTES_READ = new AtomicLong();
  private static final AtomicLong CHANGES = new AtomicLong();

  public record Page(long book, long number) {}

  /** What is large. */
  enum Load {
    ROWS,
    PARTITIONS,
    CHANGES,
    TIMERS
  }

  private LargeValuesJob() {}

  /** Takes a {@link Load} and the number of shards. */
  public static void main(String[] args) throws Exception {
    Load load = Load.valueOf(args[0]);
    try (Cluster cluster = new Cluster(1, 2)) {
      StreamExecutionEnvironment env =
          cluster.environment(
              Setup.on(Backend.ROCKSDB)
                  .set(TspOptions.SHARDS, Integer.parseInt(args[1]))
                  .set(CheckpointingOptions.CHECKPOINTING_INTERVAL, Duration.ofSeconds(2))
                  .set(CheckpointingOptions.INCREMENTAL_CHECKPOINTS, true));
      DataStream<Long> numbers =
          env.fromSequence(0, 2L * DOCUMENTS - 1)
              .assignTimestampsAndWatermarks(
                  WatermarkStrategy.<Long>noWatermarks()
                      .withTimestampAssigner((number, old) -> number));
      attach(load, numbers);
      cluster.submit(env).awaitSuccess();
    }
    assertThat(BYTES_READ).hasValue((long) DOCUMENTS * BYTES);
    assertThat(CHANGES).hasValue(load == Load.CHANGES ? DOCUMENTS : 0);
    System.exit(0);
  }

  private static void attach(Load load, DataStream<Long> numbers) {
    var builder = TransactionalOperator.builder("documents").tables(PLAIN, PAGES);
    if (load == Load.TIMERS) {
      var read =
          TransactionFunction.named("read", byte[].class)
              .preProcess((document, keys) -> {})
              .procedure(Types.INT, (document, tx) -> document.length);
      var write =
          TransactionFunction.named("write", Long.class)
              .preProcess((number, keys) -> {})
              .schedules(read, Duration.ofDays(1))
              .procedure(
                  (number, tx) -> {
                    if (number < DOCUMENTS) {
                      tx.schedule(read, new byte[BYTES], Duration.ofDays(1));
                    }
                  });
      count(builder.input(numbers, write).build().outcomes(read));
    } else if (load == Load.CHANGES) {
      var function = writeThenRead(PLAIN, number -> number, (number, keys) -> {});
      TransactionalOperator operator = builder.changes(PLAIN).input(numbers, function).build();
      operator.changes(PLAIN).filter(change -> CHANGES.incrementAndGet() < 0);
      count(operator.outcomes(function));
    } else {
      // Two rows that all of them write draw the transactions to one shard, which borrows the rest.
      PreProcess<Long> hot = (number, keys) -> keys.write(PLAIN, -1L).write(PLAIN, -2L);
      var function =
          load == Load.ROWS
              ? writeThenRead(PLAIN, number -> number, hot)
              : writeThenRead(PAGES, number -> new Page(number % 8, number), hot);
      count(builder.input(numbers, function).build().outcomes(function));
    }
  }

  /** The first half of the numbers each write a document, and the second half read them. */
  private static <K> TransactionFunction<Long, Outcome<Long, Integer>> writeThenRead(
      Table<K, byte[]> table, SerializableFunction<Long, K> keyOf, PreProcess<Long> more) {
    return TransactionFunction.named("use", Long.class)
        .preProcess(
            (number, keys) -> {
              more.declare(number, keys);
              keys.write(table, keyOf.apply(number % DOCUMENTS));
            })
        .procedure(
            Types.INT,
            (number, tx) -> {
              if (number >= DOCUMENTS) {
                return tx.get(table, keyOf.apply(number - DOCUMENTS)).length;
              }
              tx.put(table, keyOf.apply(number), new byte[BYTES]);
              return 0;
            });
  }

  private static <E> void count(DataStream<Outcome<E, Integer>> outcomes) {
    outcomes.filter(outcome -> BYTES_READ.addAndGet(outcome.result()) < 0);
  }
}

package io.flinktsp.benchmarks.growth;

import io.flinktsp.api.Outcome;
import io.flinktsp.api.Table;
import io.flinktsp.api.Transaction;
import io.flinktsp.api.TransactionFunction;
import java.time.Duration;
import java.util.List;
import java.util.Locale;
import java.util.stream.IntStream;
import java.util.stream.LongStream;
import org.apache.flink.api.common.typeinfo.Types;

/** A way in which a job can be larger. The work that it asks for is proportional to the scale. */
public enum Axis {
  ROWS {
    @Override
    Load at(int scale) {
      long rows = 50_000L * scale;
      return Load.of(2 * rows, List.of(COUNTS), counting("count", rows), rows * sumTo(2));
    }
  },
  VALUE_SIZE {
    @Override
    Load at(int scale) {
      int length = 5_000 * scale;
      Table<Long, String> texts = Table.of("texts", Long.class, String.class).withDefault("");
      return Load.of(
          4_000,
          List.of(texts),
          TransactionFunction.named("replace", Long.class)
              .preProcess((n, keys) -> keys.write(texts, n % 1_000))
              .procedure(
                  Types.LONG,
                  (n, tx) -> {
                    long before = tx.get(texts, n % 1_000).length();
                    tx.put(texts, n % 1_000, Long.toString(n % 10).repeat(length));
                    return before;
                  }),
          3_000L * length);
    }
  },
  KEYS_PER_TRANSACTION {
    @Override
    Load at(int scale) {
      long width = 5_000L * scale;
      // No two share a row: more narrow transactions than wide ones fit in a wave, and would share
      // its reads.
      return Load.of(
          20,
          List.of(COUNTS),
          TransactionFunction.named("count all", Long.class)
              .preProcess(
                  (n, keys) ->
                      LongStream.range(n * width, (n + 1) * width)
                          .forEach(key -> keys.write(COUNTS, key)))
              .procedure(
                  Types.LONG,
                  (n, tx) ->
                      LongStream.range(n * width, (n + 1) * width)
                          .map(key -> count(tx, COUNTS, key))
                          .sum()),
          20 * width);
    }
  },
  WAITING_BUNDLES {
    @Override
    Load at(int scale) {
      long events = 10_000L * scale;
      return new Load(
          events,
          List.of(COUNTS),
          List.of(counting("count", FEW_ROWS)),
          null,
          true,
          sumOverFewRows(events));
    }
  },
  TIMERS {
    @Override
    Load at(int scale) {
      long timers = 30_000L * scale;
      var fire = counting("fire", FEW_ROWS);
      var set =
          TransactionFunction.named("set", Long.class)
              .preProcess((n, keys) -> keys.read(COUNTS, n % FEW_ROWS))
              .schedules(fire, Duration.ofDays(1))
              .procedure(
                  Types.LONG,
                  (n, tx) -> {
                    tx.schedule(
                        fire, Long.toHexString(n * 0x9E3779B97F4A7C15L), n, Duration.ofDays(1));
                    return tx.get(COUNTS, n % FEW_ROWS);
                  });
      return new Load(timers, List.of(COUNTS), List.of(set), fire, false, sumOverFewRows(timers));
    }
  },
  PARTITIONS {
    @Override
    Load at(int scale) {
      long partitions = 20_000L * scale;
      Table<Line, Long> lines = Table.of("lines", Line.class, Long.class).partitionedBy("list");
      return Load.of(
          3 * partitions,
          List.of(lines),
          TransactionFunction.named("append", Long.class)
              .preProcess((n, keys) -> keys.writePartition(lines, n % partitions))
              .procedure(
                  Types.LONG,
                  (n, tx) -> {
                    tx.put(lines, new Line(n % partitions, n), n);
                    return tx.range(lines, n % partitions).stream().count();
                  }),
          partitions * sumTo(3));
    }
  },
  TABLES {
    @Override
    Load at(int scale) {
      int count = 30 * scale;
      List<Table<Long, Long>> tables =
          IntStream.range(0, count).mapToObj(index -> counts("table " + index)).toList();
      return Load.of(
          4_000L * count,
          List.copyOf(tables),
          TransactionFunction.named("count", Long.class)
              .preProcess((n, keys) -> keys.write(tables.get((int) (n % count)), 0L))
              .procedure(Types.LONG, (n, tx) -> count(tx, tables.get((int) (n % count)), 0)),
          count * sumTo(4_000));
    }
  },
  INPUTS {
    @Override
    Load at(int scale) {
      int inputs = 8 * scale;
      long events = 20_000L * inputs;
      return new Load(
          events,
          List.of(COUNTS),
          IntStream.range(0, inputs)
              .mapToObj(index -> counting("count " + index, FEW_ROWS))
              .toList(),
          null,
          false,
          sumOverFewRows(events));
    }
  };

  private static final long FEW_ROWS = 100;
  private static final Table<Long, Long> COUNTS = counts("counts");

  /** The key of a row in a partition. */
  public record Line(long list, long number) {}

  abstract Load at(int scale);

  @Override
  public String toString() {
    return name().toLowerCase(Locale.ROOT).replace('_', '-');
  }

  private static Table<Long, Long> counts(String name) {
    return Table.of(name, Long.class, Long.class).withDefault(0L);
  }

  private static TransactionFunction<Long, Outcome<Long, Long>> counting(String name, long rows) {
    return TransactionFunction.named(name, Long.class)
        .preProcess((n, keys) -> keys.write(COUNTS, n % rows))
        .procedure(Types.LONG, (n, tx) -> count(tx, COUNTS, n % rows));
  }

  private static long count(Transaction tx, Table<Long, Long> table, long key) {
    long count = tx.get(table, key) + 1;
    tx.put(table, key, count);
    return count;
  }

  private static long sumOverFewRows(long events) {
    return FEW_ROWS * sumTo(events / FEW_ROWS);
  }

  private static long sumTo(long n) {
    return n * (n + 1) / 2;
  }
}

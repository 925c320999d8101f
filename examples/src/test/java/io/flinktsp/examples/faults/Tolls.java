package io.flinktsp.examples.faults;

import io.flinktsp.api.Keys;
import io.flinktsp.api.Outcome;
import io.flinktsp.api.SlidingWindow;
import io.flinktsp.api.Table;
import io.flinktsp.api.Transaction;
import io.flinktsp.api.TransactionFunction;
import java.time.Duration;
import java.util.Map;
import java.util.SplittableRandom;
import org.apache.flink.api.common.typeinfo.Types;

/**
 * The part of the campaign's job that stays on its shards or needs them all: a reference table, a
 * counter, timers and a window in each partition, and a function that declares nothing.
 */
public final class Tolls {
  static final int ROADS = 6;
  static final int LANES = 4;
  static final long CLOSING_MILLIS = 12;

  static final Table<Long, Long> RATES =
      Table.of("rates", Long.class, Long.class).withDefault(1L).asReference();
  static final Table<String, Long> TAKINGS =
      Table.of("takings", String.class, Long.class).asCounter();
  static final Table<Lane, Long> TRIPS =
      Table.of("trips", Lane.class, Long.class).partitionedBy("road").withDefault(0L);

  private static final String ALL = "all";
  private static final SlidingWindow<Long> CARS = SlidingWindow.ofCount("cars", Types.LONG, 2, 1);

  static final TransactionFunction<Long, String> CLOSE =
      TransactionFunction.named("close", Types.LONG)
          .preProcess((n, keys) -> keys.readPartition(TRIPS, roadOf(n)).add(TAKINGS, ALL))
          .partitionedBy(Integer.class, Tolls::roadOf)
          .procedure(
              Types.STRING,
              (n, tx) -> {
                tx.add(TAKINGS, ALL, 1_000L);
                return tx.range(TRIPS, roadOf(n)).stream()
                    .map(Map.Entry::getValue)
                    .toList()
                    .toString();
              })
          .postProcess(Types.STRING, outcome -> line("close", outcome));

  static final TransactionFunction<Long, String> TOLL =
      TransactionFunction.named("toll", Types.LONG)
          .preProcess(Tolls::declare)
          .partitionedBy(Integer.class, Tolls::roadOf)
          .schedules(CLOSE, Duration.ofMillis(CLOSING_MILLIS))
          .owns(CARS)
          .procedure(Types.STRING, Tolls::toll)
          .postProcess(Types.STRING, outcome -> line("toll", outcome));

  static final TransactionFunction<Long, String> INSPECT =
      TransactionFunction.named("inspect", Types.LONG)
          .orderBy(n -> 2 * n + 1)
          .procedure(
              Types.STRING,
              (n, tx) -> {
                long trips = tx.scan(TRIPS).mapToLong(Map.Entry::getValue).sum();
                tx.delete(TRIPS, laneOf(n, roadOf(n)));
                tx.put(RATES, n % 3, trips % 5);
                return trips + " " + tx.get(TAKINGS, ALL);
              })
          .postProcess(Types.STRING, outcome -> line("inspect", outcome));

  public record Lane(int road, int number) {}

  private Tolls() {}

  static int roadOf(long n) {
    return new SplittableRandom(n).nextInt(ROADS);
  }

  /** Returns the lane by which a car leaves, which for some is on the next road. */
  static Lane exitOf(long n) {
    return laneOf(n, n % 5 == 0 ? (roadOf(n) + 1) % ROADS : roadOf(n));
  }

  static Lane laneOf(long n, int road) {
    return new Lane(road, (int) (n % LANES));
  }

  static boolean raisesTheRate(long n) {
    return n % 7 == 0;
  }

  static boolean readsTheTakings(long n) {
    return n % 13 == 0;
  }

  private static void declare(long n, Keys keys) {
    keys.orderBy(2 * n).write(TRIPS, exitOf(n)).read(RATES, n % 3).add(TAKINGS, ALL);
    if (raisesTheRate(n)) {
      keys.write(RATES, n % 3);
    }
    if (readsTheTakings(n)) {
      keys.read(TAKINGS, ALL);
    }
  }

  private static String toll(long n, Transaction tx) {
    long rate = tx.get(RATES, n % 3);
    if (raisesTheRate(n)) {
      tx.put(RATES, n % 3, rate + 1);
    }
    tx.put(TRIPS, exitOf(n), tx.get(TRIPS, exitOf(n)) + rate);
    tx.add(TAKINGS, ALL, rate);
    tx.append(CARS, n);
    tx.schedule(CLOSE, "quiet", n, Duration.ofMillis(CLOSING_MILLIS));
    return tx.get(TRIPS, exitOf(n))
        + " "
        + tx.contents(CARS)
        + " "
        + (readsTheTakings(n) ? tx.get(TAKINGS, ALL) : "");
  }

  private static String line(String kind, Outcome<Long, String> outcome) {
    return "%s %d at %d %s"
        .formatted(
            kind,
            outcome.event(),
            outcome.timestamp(),
            outcome.isCommitted() ? outcome.result() : outcome);
  }
}

package io.flinktsp.benchmarks.partitions;

import io.flinktsp.api.Table;
import io.flinktsp.api.Transaction;
import io.flinktsp.api.TransactionFunction;
import java.io.Serializable;
import java.nio.file.Path;
import java.time.Duration;
import org.apache.flink.configuration.Configuration;
import org.apache.flink.runtime.jobgraph.JobGraph;

/**
 * A job that piles up timers with names, and in the end checks that each fires once and in time.
 */
public final class Reminders {
  private static final int TIMERS_PER_REQUEST = 100;

  /** Later than any request that schedules. */
  private static final long FIRST_DUE = Duration.ofDays(365).toMillis();

  private static final String FIRED = "fired";
  private static final Table<String, Long> COUNTS =
      Table.of("counts", String.class, Long.class).withDefault(0L);
  private static final TransactionFunction<Long, ?> REMIND =
      TransactionFunction.named("remind", Long.class)
          .preProcess((number, keys) -> keys.write(COUNTS, FIRED))
          .procedure(Reminders::remind);

  private Reminders() {}

  /**
   * Schedules so many timers from the number on or, with none, checks that all before it have
   * fired.
   */
  public record Request(long number, int timers) {}

  /** The first checkpoint has all timers, and each later one follows one more. */
  record Figures(long firstCheckpointBytes, PhasedJob.Checkpoints later) implements Serializable {}

  /** Takes the file for the figures, and the number of timers. */
  public static void main(String[] args) {
    long timers = Long.parseLong(args[1]);
    PhasedJob.exitWith(Path.of(args[0]), Reminders::job, job -> measure(job, timers));
  }

  private static Figures measure(PhasedJob job, long timers) throws Exception {
    job.time(
        (timers + TIMERS_PER_REQUEST - 1) / TIMERS_PER_REQUEST,
        index ->
            new Request(
                index * TIMERS_PER_REQUEST,
                (int) Math.min(TIMERS_PER_REQUEST, timers - index * TIMERS_PER_REQUEST)));
    Figures figures =
        new Figures(
            job.checkpoint(), job.checkpointsAfterEach(round -> new Request(timers + round, 1)));
    long all = timers + PhasedJob.CHECKPOINTS;
    Phases.skipTo(FIRST_DUE + all);
    job.time(1, index -> new Request(all, 0));
    return figures;
  }

  private static JobGraph job(Configuration config) {
    return Phases.job(
        config,
        COUNTS,
        TransactionFunction.named("request", Request.class)
            .preProcess((request, keys) -> keys.read(COUNTS, FIRED))
            .schedules(REMIND, Duration.ofDays(1))
            .procedure(Reminders::run));
  }

  private static void run(Request request, Transaction tx) {
    for (long number = request.number(); number < request.number() + request.timers(); number++) {
      // As with random ids, the names come in no order.
      String name = Long.toHexString(number * 0x9E3779B97F4A7C15L);
      tx.schedule(REMIND, name, number, Duration.ofMillis(FIRST_DUE + number - tx.timestamp()));
    }
    if (request.timers() == 0 && tx.get(COUNTS, FIRED) != request.number()) {
      throw new IllegalStateException(
          "%d of %d timers have fired".formatted(tx.get(COUNTS, FIRED), request.number()));
    }
  }

  private static void remind(long number, Transaction tx) {
    long fired = tx.get(COUNTS, FIRED);
    if (number != fired || tx.timestamp() != FIRST_DUE + number) {
      throw new IllegalStateException(
          "Timer %d has fired at %d, after %d others".formatted(number, tx.timestamp(), fired));
    }
    tx.put(COUNTS, FIRED, fired + 1);
  }
}

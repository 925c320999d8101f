package io.flinktsp.benchmarks.answers;

import io.flinktsp.benchmarks.trial.ChildJvm;
import java.io.Serializable;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.SplittableRandom;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.atomic.AtomicLongArray;
import java.util.concurrent.locks.LockSupport;
import java.util.stream.IntStream;
import org.HdrHistogram.ConcurrentHistogram;
import org.HdrHistogram.Histogram;

/**
 * Asks one system on a timetable, in a JVM of its own. A request that is sent late still counts
 * from the time at which it was due.
 */
public final class AnswersRunner {
  static final int RATE = 1_000;

  private static final long MOST_P99_NANOS = 100_000_000;
  private static final int WARM_UP_RATE = 4_000;
  private static final double STEP = 1.5;

  private final Service service;
  private final SplittableRandom random = new SplittableRandom(1);

  // For each card: how often it was used, and the sum of the counts that were answered.
  private final int[] uses = new int[Service.CARDS];
  private final AtomicLongArray answered = new AtomicLongArray(Service.CARDS);
  private long sent;

  /**
   * What was measured.
   *
   * @param nanos the latencies at {@link #RATE}
   * @param topRate the highest rate tried at which p99 was under 100 ms, or 0
   */
  record Figures(Histogram nanos, double doneRate, long topRate, boolean matchesSerial)
      implements Serializable {}

  private AnswersRunner(Service service) {
    this.service = service;
  }

  /**
   * Takes the file for the answer, the system, its server's port, and the seconds of warm-up, of
   * measurement and between checkpoints.
   */
  public static void main(String[] args) {
    Responder system = Responder.valueOf(args[1]);
    int port = Integer.parseInt(args[2]);
    ChildJvm.exitWith(
        Path.of(args[0]),
        () -> {
          try (Service service =
              system == Responder.POSTGRES
                  ? new PostgresService(port)
                  : new KafkaService(system, port, Integer.parseInt(args[5]))) {
            return new AnswersRunner(service)
                .measure(Double.parseDouble(args[3]), Double.parseDouble(args[4]));
          }
        });
  }

  private Figures measure(double warmUpSeconds, double seconds) {
    var unused = ask(WARM_UP_RATE, warmUpSeconds * 3 / 4);
    unused = ask(RATE, warmUpSeconds / 4);
    long start = System.nanoTime();
    Histogram usual = ask(RATE, seconds);
    double doneRate = (double) usual.getTotalCount() * 1e9 / (double) (System.nanoTime() - start);
    long topRate = 0;
    Histogram last = usual;
    for (long rate = RATE;
        last.getValueAtPercentile(99) < MOST_P99_NANOS;
        last = ask(rate, seconds / 3)) {
      topRate = rate;
      rate = (long) (rate * STEP);
    }
    // In any serial run, the n uses of a card are answered with the numbers from 1 to n.
    return new Figures(
        usual,
        doneRate,
        topRate,
        IntStream.range(0, uses.length)
            .allMatch(card -> answered.get(card) == uses[card] * (uses[card] + 1L) / 2));
  }

  private Histogram ask(long rate, double seconds) {
    Histogram nanos = new ConcurrentHistogram(3);
    List<CompletableFuture<Void>> answers = new ArrayList<>();
    long start = System.nanoTime();
    for (long index = 0; index < rate * seconds; index++) {
      long due = start + index * 1_000_000_000 / rate;
      for (long wait = due - System.nanoTime(); wait > 0; wait = due - System.nanoTime()) {
        LockSupport.parkNanos(wait);
      }
      int card = random.nextInt(uses.length);
      uses[card]++;
      answers.add(
          service
              .use("use " + sent++, card)
              .thenAccept(
                  count -> {
                    nanos.recordValue(System.nanoTime() - due);
                    answered.addAndGet(card, count);
                  }));
    }
    answers.forEach(CompletableFuture::join);
    return nanos;
  }
}

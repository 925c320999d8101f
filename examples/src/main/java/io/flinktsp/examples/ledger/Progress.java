package io.flinktsp.examples.ledger;

import java.io.PrintWriter;
import java.time.Duration;

/** Prints a line every few seconds, and so nothing at all on a short run. */
final class Progress {
  static final Duration INTERVAL = Duration.ofSeconds(5);

  private static final int ROWS_PER_LOOK_AT_CLOCK = 1024;

  private final PrintWriter out;
  private final long startNanos = System.nanoTime();
  private long lastNanos = startNanos;

  Progress(PrintWriter out) {
    this.out = out;
  }

  void checked(long rows) {
    if (rows % ROWS_PER_LOOK_AT_CLOCK == 0 && System.nanoTime() - lastNanos >= INTERVAL.toNanos()) {
      print("checked " + Console.count(rows, "row"));
    }
  }

  void ran(long rows, long total) {
    print(
        "ran %s of %s (%s%%)"
            .formatted(
                Console.number(rows),
                Console.count(total, "row"),
                100 * rows / Math.max(total, 1)));
  }

  private void print(String message) {
    lastNanos = System.nanoTime();
    out.println(Duration.ofNanos(lastNanos - startNanos).toSeconds() + " s: " + message);
    out.flush();
  }
}

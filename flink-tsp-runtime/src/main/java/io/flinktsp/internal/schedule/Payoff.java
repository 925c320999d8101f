package io.flinktsp.internal.schedule;

/**
 * Decides between the serial loop and a graph. That is clear for cheap and for costly functions. In
 * between it depends on how fast the machine's cores talk to each other, so graphs are tried, and
 * kept for as long as they are measured to be faster.
 */
final class Payoff {
  // What a transaction, and each of its rows, costs in the serial loop.
  private static final double CHEAP_NANOS = 100;
  private static final double COSTLY_NANOS = 2_000;

  /** How far the cost must fall below what has led to graphs before that ends them. */
  private static final double HYSTERESIS = 0.75;

  // Graphs go on until they have lost this much more often than they have won.
  private static final int FIRST_CREDIT = 3;
  private static final int MOST_CREDIT = 16;

  private final Backoff trying = new Backoff();

  private boolean inGraphs;
  private boolean mayTry = true;

  private int credit = FIRST_CREDIT;

  void beginWave() {
    mayTry = trying.allows();
  }

  /** Tells whether the last wave ran as a graph. */
  boolean isInGraphs() {
    return inGraphs;
  }

  /** Takes what the serial loop has just taken for each transaction and row. */
  boolean favoursGraph(double nanos) {
    double leniency = inGraphs ? HYSTERESIS : 1;
    return nanos > COSTLY_NANOS * leniency || (mayTry && nanos > CHEAP_NANOS * leniency);
  }

  void countSerialWave() {
    inGraphs = false;
  }

  /**
   * Takes the two costs within one wave. Wins are counted, so that one long pause weighs little.
   */
  void countGraphWave(double sampledNanos, double graphNanos) {
    inGraphs = true;
    credit = Math.min(MOST_CREDIT, credit + (graphNanos < sampledNanos ? 1 : -1));
    if (credit == 0) {
      trying.fail();
      credit = FIRST_CREDIT;
    } else if (credit == MOST_CREDIT) {
      trying.reset();
    }
  }
}

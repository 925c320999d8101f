package io.flinktsp.examples.workloads;

import java.io.Serializable;

/**
 * The work of one operation, as a count of arithmetic steps of which each needs the one before.
 *
 * <p>Spinning on a clock would be simpler, but a thread that is descheduled would then pay with
 * time that another thread uses, and any number of threads would seem to scale.
 *
 * @param steps the count; find it once with {@link #ofMicros} and give it to all that are compared
 */
public record Cost(int steps) implements Serializable {
  /** No work. */
  public static final Cost NONE = new Cost(0);

  private static final int MAX_MICROS = 100_000;
  private static final int CALIBRATION_STEPS = 100_000;
  private static final int CALIBRATION_ROUNDS = 1_000;

  /** Checks the count. */
  public Cost {
    if (steps < 0) {
      throw new IllegalArgumentException("A cost must not be negative, but is " + steps + " steps");
    }
  }

  /** Returns the cost that takes this long here. Finding it takes some tenths of a second. */
  public static Cost ofMicros(double micros) {
    if (!(micros >= 0 && micros <= MAX_MICROS)) {
      throw new IllegalArgumentException(
          "The cost must be from 0 to %d microseconds, but is %s".formatted(MAX_MICROS, micros));
    }
    if (micros == 0) {
      return NONE;
    }
    // The fastest round is one that ran compiled and undisturbed.
    Cost probe = new Cost(CALIBRATION_STEPS);
    long fastestNanos = Long.MAX_VALUE;
    for (int round = 0; round < CALIBRATION_ROUNDS; round++) {
      long start = probe.spend(System.nanoTime());
      fastestNanos = Math.min(fastestNanos, System.nanoTime() - start);
    }
    return new Cost((int) Math.ceil(micros * 1_000 * CALIBRATION_STEPS / fastestNanos));
  }

  /** Does the work, and returns {@code value}. */
  public long spend(long value) {
    return steps == 0 ? value : grind(value);
  }

  private long grind(long value) {
    long state = value | 1;
    for (int step = 0; step < steps; step++) {
      state ^= state << 13;
      state ^= state >>> 7;
      state ^= state << 17;
    }
    // A xorshift never reaches 0. The compiler cannot know that, so it has to keep the loop.
    if (state == 0) {
      throw new AssertionError();
    }
    return value;
  }
}

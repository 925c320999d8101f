package io.flinktsp.internal.window.kpa;

import java.util.Arrays;
import java.util.function.LongSupplier;

/**
 * Uses whichever of two kernels has lately been faster on inputs of about the same size. It
 * measures on the real inputs, and again and again, because a test at the start would judge code
 * that the JVM has not compiled yet.
 */
final class RacingKernel implements Kernel {
  /** The slower kernel runs once the faster one has had this many times its last trial's time. */
  private static final int PATIENCE = 64;

  private final Kernel[] kernels;
  private final LongSupplier nanoClock;
  private final Race[] bySize = new Race[Integer.SIZE + 1];

  RacingKernel(Kernel first, Kernel second, LongSupplier nanoClock) {
    kernels = new Kernel[] {first, second};
    this.nanoClock = nanoClock;
    Arrays.setAll(bySize, unused -> new Race());
  }

  @Override
  public void sort(long pairs, long scratch, int size) {
    Race race = bySize[Integer.numberOfLeadingZeros(size)];
    boolean isTrial = race.nanosUntilTrial <= 0 && race.leaderNanosPerPair > 0;
    long start = nanoClock.getAsLong();
    kernels[isTrial ? 1 - race.leader : race.leader].sort(pairs, scratch, size);
    long nanos = Math.max(1, nanoClock.getAsLong() - start);
    race.record(isTrial, nanos, (double) nanos / Math.max(1, size));
  }

  private static final class Race {
    int leader;
    double leaderNanosPerPair;
    long nanosUntilTrial;

    void record(boolean isTrial, long nanos, double nanosPerPair) {
      if (!isTrial) {
        // A pause only ever adds time, so good news counts at once and bad news slowly.
        leaderNanosPerPair =
            leaderNanosPerPair == 0
                ? nanosPerPair
                : Math.min(nanosPerPair, 1.25 * leaderNanosPerPair);
        nanosUntilTrial -= nanos;
      } else if (nanosPerPair < leaderNanosPerPair) {
        leader = 1 - leader;
        leaderNanosPerPair = nanosPerPair;
      } else {
        nanosUntilTrial = PATIENCE * nanos;
      }
    }
  }
}

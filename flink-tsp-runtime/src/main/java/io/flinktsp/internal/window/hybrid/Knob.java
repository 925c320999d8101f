package io.flinktsp.internal.window.hybrid;

import io.flinktsp.internal.window.kpa.Impact;

/**
 * The demand-balance knob: which share of the blocks of high and of low impact go to HBM. It turns
 * down while HBM's capacity is scarcer than DRAM's bandwidth, and up while it is the other way
 * round. Low impact gives way first and comes back last. Not thread-safe.
 */
final class Knob {
  static final int STEPS = 20;

  /** HBM that nobody uses helps nobody, so it is filled this far however idle DRAM is. */
  private static final double AMPLE_USE = 0.75;

  /** Within this of balance the knob rests, so that it does not flap. */
  private static final double SLACK = 0.05;

  /** From 0 to twice the steps. The lower half opens HBM to high impact, the upper half to low. */
  private int position = 2 * STEPS;

  private final int[] credits = new int[Impact.values().length];

  /** Turns by so many steps, given how much of each resource is in use, where 1 is all. */
  void turn(double hbmCapacityUse, double dramBandwidthUse, long steps) {
    double balance = Math.max(AMPLE_USE, Math.min(1, dramBandwidthUse));
    if (hbmCapacityUse > balance + SLACK) {
      position = (int) Math.max(0, position - steps);
    } else if (hbmCapacityUse < balance - SLACK) {
      position = (int) Math.min(2 * STEPS, position + steps);
    }
  }

  /** Tells whether the next block goes to HBM. Blocks take turns, so the share is exact. */
  @SuppressWarnings("EnumOrdinal") // Only an index within this class.
  boolean admits(Impact impact) {
    int credit = credits[impact.ordinal()] + opening(impact);
    credits[impact.ordinal()] = credit % STEPS;
    return credit >= STEPS;
  }

  double share(Impact impact) {
    return (double) opening(impact) / STEPS;
  }

  private int opening(Impact impact) {
    return switch (impact) {
      case URGENT -> STEPS;
      case HIGH -> Math.min(STEPS, position);
      case LOW -> Math.max(0, position - STEPS);
    };
  }
}

package io.flinktsp.simulation;

import java.util.List;
import java.util.SplittableRandom;

/** The one source of chance in a run. */
final class Dice {
  private final SplittableRandom random;

  Dice(long seed) {
    random = new SplittableRandom(seed);
  }

  long anyLong() {
    return random.nextLong();
  }

  int below(int bound) {
    return random.nextInt(bound);
  }

  /** Includes both ends. */
  int between(int least, int most) {
    return random.nextInt(least, most + 1);
  }

  boolean oneIn(int times) {
    return below(times) == 0;
  }

  int among(int... choices) {
    return choices[below(choices.length)];
  }

  <T> T among(List<T> choices) {
    return choices.get(below(choices.size()));
  }
}

package io.flinktsp.examples.faults;

import java.util.SplittableRandom;

/** How one start of the job uses the cluster. */
record Layout(int shards, int parallelism, String backend) {
  /** Takes at least three slots, so that a fault of either TaskManager hits the job. */
  static Layout draw(SplittableRandom random) {
    int shards = random.nextInt(1, Bed.SLOTS + 1);
    return new Layout(
        shards,
        random.nextInt(shards < 3 ? 3 : 1, Bed.SLOTS + 1),
        random.nextBoolean() ? "hashmap" : "rocksdb");
  }

  Layout withBackend(String other) {
    return new Layout(shards, parallelism, other);
  }
}

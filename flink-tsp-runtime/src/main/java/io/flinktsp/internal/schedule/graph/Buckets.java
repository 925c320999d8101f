package io.flinktsp.internal.schedule.graph;

/** The numbers from 0, sorted into buckets and rising within each. Immutable. */
final class Buckets {
  private final int[] starts;
  private final int[] members;

  /** Takes the bucket of each of the first {@code size} numbers. */
  Buckets(int[] bucketOf, int size, int count) {
    starts = new int[count + 1];
    for (int number = 0; number < size; number++) {
      starts[bucketOf[number]]++;
    }
    for (int bucket = 0; bucket < count; bucket++) {
      starts[bucket + 1] += starts[bucket];
    }
    members = new int[size];
    for (int number = size - 1; number >= 0; number--) {
      members[--starts[bucketOf[number]]] = number;
    }
  }

  int count() {
    return starts.length - 1;
  }

  int first(int bucket) {
    return starts[bucket];
  }

  int end(int bucket) {
    return starts[bucket + 1];
  }

  int member(int at) {
    return members[at];
  }
}

package io.flinktsp.examples.workloads;

import java.io.Serializable;

/** Picks a transaction's keys with the skew and the spread over partitions that the knobs ask. */
final class KeyPicker implements Serializable {
  private static final long serialVersionUID = 1L;

  private final Knobs knobs;
  private final transient Zipf zipf;

  KeyPicker(Knobs knobs) {
    this.knobs = knobs;
    this.zipf = Zipf.of(knobs.keys(), knobs.skew());
  }

  /** Decides a transaction's partitions: the first in the low half, their number in the high. */
  long place(Draws draws) {
    int partitions = knobs.partitions();
    if (partitions == 1) {
      return 0;
    }
    boolean spreads = draws.chance(knobs.multiPartitionShare());
    long span = spreads ? Math.min(knobs.multiPartitionSpan(), partitions) : 1;
    return (span << 32) | draws.between(0, partitions - 1);
  }

  /** Picks a transaction's {@code nth} key. Keys may repeat. */
  long key(Draws draws, long place, int nth) {
    long key = zipf.key(draws.next());
    return place == 0 ? key : nearest(key, (int) place + nth % (int) (place >>> 32));
  }

  /** Picks all keys of a transaction. */
  long[] keys(Draws draws, int count) {
    long place = place(draws);
    long[] keys = new long[count];
    for (int nth = 0; nth < count; nth++) {
      keys[nth] = key(draws, place, nth);
    }
    return keys;
  }

  /** Returns a key of about the same rank in the given partition. */
  private long nearest(long key, int partition) {
    long moved = key - knobs.partitionOf(key) + partition % knobs.partitions();
    return moved < knobs.keys() ? moved : moved - knobs.partitions();
  }

  /** The alias table can be large, and is quick to build again. */
  private Object readResolve() {
    return new KeyPicker(knobs);
  }
}

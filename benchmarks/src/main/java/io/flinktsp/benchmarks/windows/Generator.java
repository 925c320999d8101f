package io.flinktsp.benchmarks.windows;

import io.flinktsp.examples.windows.Pipelines;
import java.io.Serializable;
import org.apache.flink.api.java.tuple.Tuple2;

/** Makes the event with a given number. */
interface Generator<T> extends Serializable {
  T event(long number);

  /**
   * Makes pairs with so many keys, which are spread over all 64 bits, and values of so many bits.
   */
  static Generator<Tuple2<Long, Long>> pairs(int keys, int valueBits) {
    return number -> {
      long bits = Pipelines.randomBits(number);
      long key = Pipelines.randomBits(((bits & 0xFFFF_FFFFL) * keys) >>> Integer.SIZE);
      return Tuple2.of(key, bits >>> (Long.SIZE - valueBits));
    };
  }
}

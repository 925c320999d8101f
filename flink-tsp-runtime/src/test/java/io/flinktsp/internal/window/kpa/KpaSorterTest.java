package io.flinktsp.internal.window.kpa;

import static org.assertj.core.api.Assertions.assertThat;

import io.flinktsp.internal.coprocessor.Coprocessor;
import io.flinktsp.internal.window.kpa.Samples.Pair;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.Random;
import java.util.function.ToLongFunction;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;

class KpaSorterTest {
  private static final Comparator<Pair> BY_KEY = Comparator.comparingLong(Pair::key);

  /** Around the limit of insertion, the widest digit, and what counts as fitting the cache. */
  private static final int[] SIZES = {
    0, 1, 2, 3, 4, 5, 8, 9, 23, 24, 25, 63, 64, 65, 500, 2047, 2048, 2049, 16_383, 16_384, 16_385
  };

  private final Allocator allocator = new PlainAllocator(Long.MAX_VALUE);
  private final Coprocessor coprocessor =
      Coprocessor.acquire("sorter-test", 2, getClass().getClassLoader());
  private final Random random = new Random(1);

  @AfterEach
  void nothingIsLeft() {
    coprocessor.close();
    assertThat(allocator.usedBytes()).isZero();
  }

  @Test
  void sortsAsAStableSortDoes() {
    try (KpaSorter sorter = new KpaSorter(allocator, null, 1)) {
      for (ToLongFunction<Random> keys : Samples.KEYS) {
        for (int size : SIZES) {
          checkSort(sorter, Samples.pairs(random, keys, size));
        }
      }
      checkSort(sorter, Samples.pairs(random, Random::nextLong, 70_001));
    }
  }

  @Test
  void sortsWhatIsAlreadyInOrderOrReversed() {
    try (KpaSorter sorter = new KpaSorter(allocator, null, 1)) {
      for (ToLongFunction<Random> keys : Samples.KEYS) {
        List<Pair> pairs = Samples.pairs(random, keys, 300);
        checkSort(sorter, sorted(pairs));
        checkSort(sorter, pairs.stream().sorted(BY_KEY.reversed()).toList());
      }
    }
  }

  @Test
  void sortsAlikeOnAnyNumberOfWorkers() {
    for (int workers : new int[] {2, 3, 5, 8}) {
      try (KpaSorter sorter = new KpaSorter(allocator, coprocessor, workers, 16)) {
        for (ToLongFunction<Random> keys : Samples.KEYS) {
          for (int size : new int[] {0, 31, 32, 33, 129, 3001}) {
            checkSort(sorter, Samples.pairs(random, keys, size));
          }
        }
      }
    }
  }

  @Test
  void mergesWithEarlierInputsFirstOnEqualKeys() {
    for (int round = 0; round < 300; round++) {
      ToLongFunction<Random> keys = Samples.KEYS.get(round % Samples.KEYS.size());
      List<Pair> all = Samples.pairs(random, keys, random.nextInt(400));
      List<Kpa> inputs = new ArrayList<>();
      for (int from = 0, to; from < all.size(); from = to) {
        to = Math.min(all.size(), from + Math.max(0, random.nextInt(150) - 30));
        inputs.add(Samples.kpaOf(allocator, sorted(all.subList(from, to))));
      }
      try (KpaSorter sorter = new KpaSorter(allocator, coprocessor, 1 + round % 4, 16);
          Kpa merged = new Kpa(allocator, Impact.URGENT)) {
        sorter.merge(inputs, merged);

        assertThat(Samples.pairsOf(merged)).isEqualTo(sorted(all));
      }
      inputs.forEach(Kpa::close);
    }
  }

  private void checkSort(KpaSorter sorter, List<Pair> pairs) {
    try (Kpa kpa = Samples.kpaOf(allocator, pairs)) {
      sorter.sort(kpa);

      assertThat(Samples.pairsOf(kpa)).isEqualTo(sorted(pairs));
    }
  }

  private static List<Pair> sorted(List<Pair> pairs) {
    return pairs.stream().sorted(BY_KEY).toList();
  }
}

package io.flinktsp.benchmarks.sort;

import io.flinktsp.internal.coprocessor.Coprocessor;
import io.flinktsp.internal.window.kpa.Allocator;
import io.flinktsp.internal.window.kpa.Impact;
import io.flinktsp.internal.window.kpa.Kpa;
import io.flinktsp.internal.window.kpa.KpaSorter;
import io.flinktsp.internal.window.kpa.PlainAllocator;
import java.util.Arrays;
import java.util.HashMap;
import java.util.Map;
import java.util.SplittableRandom;
import java.util.concurrent.TimeUnit;
import org.openjdk.jmh.annotations.Benchmark;
import org.openjdk.jmh.annotations.BenchmarkMode;
import org.openjdk.jmh.annotations.Mode;
import org.openjdk.jmh.annotations.OutputTimeUnit;
import org.openjdk.jmh.annotations.Param;
import org.openjdk.jmh.annotations.Scope;
import org.openjdk.jmh.annotations.Setup;
import org.openjdk.jmh.annotations.State;
import org.openjdk.jmh.annotations.TearDown;

/** Takes keys from an array, groups them, and visits each key's pointers in their order. */
@State(Scope.Thread)
@BenchmarkMode(Mode.AverageTime)
@OutputTimeUnit(TimeUnit.NANOSECONDS)
@SuppressWarnings("NullAway.Init")
public class SortBenchmark {
  /** Batches differ, or the branch predictor would learn a small one by heart. */
  private static final int SPARE_KEYS = 1 << 17;

  /** How pairs are grouped. */
  public enum Grouping {
    RADIX,
    /** The radix sort on all cores. */
    PARALLEL,
    HASH
  }

  /** What the keys are drawn from. */
  public enum Keys {
    /** The numbers below a hundredth of the pairs, as the slots of a contended table are. */
    FEW,
    BITS_32,
    BITS_64
  }

  @Param public Grouping grouping;
  @Param public Keys keys;

  @Param("65536")
  public int pairs;

  private final Allocator allocator = new PlainAllocator(Long.MAX_VALUE);
  private final Kpa kpa = new Kpa(allocator, Impact.URGENT);
  private long[] input;
  private int start;
  private Coprocessor coprocessor;
  private KpaSorter sorter;
  private HashGrouping hash;

  /** Also checks the grouping against a plain map. */
  @Setup
  public void prepare() {
    SplittableRandom random = new SplittableRandom(1);
    input = new long[pairs + SPARE_KEYS];
    Arrays.setAll(
        input,
        i ->
            switch (keys) {
              case FEW -> random.nextInt(1 + pairs / 100);
              case BITS_32 -> random.nextInt();
              case BITS_64 -> random.nextLong();
            });
    int workers = grouping == Grouping.PARALLEL ? Runtime.getRuntime().availableProcessors() : 1;
    coprocessor = Coprocessor.acquire("sort", workers - 1, getClass().getClassLoader());

    sorter = new KpaSorter(allocator, coprocessor, workers);
    hash = new HashGrouping(pairs);

    long found = group();
    Map<Long, Long> digests = new HashMap<>();
    for (int i = 0; i < pairs; i++) {
      long key = input[start + i];
      digests.put(key, fold(digests.getOrDefault(key, key), i));
    }
    if (found != digests.values().stream().mapToLong(digest -> digest).sum()) {
      throw new IllegalStateException(grouping + " has grouped wrongly");
    }
  }

  @TearDown
  public void release() {
    coprocessor.close();
    allocator.close();
  }

  /** Returns a digest that depends on the groups and on the order within each. */
  @Benchmark
  public long group() {
    start = (start + pairs + 1) % SPARE_KEYS;
    if (grouping == Grouping.HASH) {
      return hash.digest(input, start, pairs);
    }
    kpa.clear();
    for (int i = 0; i < pairs; i++) {
      kpa.add(input[start + i], i);
    }
    sorter.sort(kpa);
    long sum = 0;
    for (int at = 0; at < pairs; ) {
      long digest = kpa.key(at);
      for (int end = kpa.endOfRun(at); at < end; at++) {
        digest = fold(digest, kpa.pointer(at));
      }
      sum += digest;
    }
    return sum;
  }

  static long fold(long digest, long pointer) {
    return 31 * digest + pointer;
  }
}

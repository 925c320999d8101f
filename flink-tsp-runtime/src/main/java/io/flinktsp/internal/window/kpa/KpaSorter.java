package io.flinktsp.internal.window.kpa;

import io.flinktsp.internal.coprocessor.Coprocessor;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.concurrent.CancellationException;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.atomic.AtomicInteger;
import org.jspecify.annotations.Nullable;

/**
 * Sorts and merges KPAs by signed key, and keeps its scratch memory from call to call. Equal keys
 * keep their order. Large KPAs are cut into a chunk for each worker of the coprocessor, and all
 * workers then share each round of merges. For one thread at a time.
 */
public final class KpaSorter implements AutoCloseable {
  /** Fewer pairs than this take a worker less time than it takes to wake it and merge its chunk. */
  private static final int PAIRS_PER_WORKER = 1 << 16;

  private final Kpa scratch;
  private final @Nullable Coprocessor coprocessor;
  private final RadixSort[] sorts;
  private final int pairsPerWorker;

  /** Makes a sorter that works on the calling thread alone. */
  public KpaSorter(Allocator allocator) {
    this(allocator, null, 1);
  }

  /**
   * Makes a sorter that uses up to so many workers of the coprocessor, which stays the caller's.
   */
  public KpaSorter(Allocator allocator, @Nullable Coprocessor coprocessor, int workers) {
    this(allocator, coprocessor, workers, PAIRS_PER_WORKER);
  }

  KpaSorter(
      Allocator allocator, @Nullable Coprocessor coprocessor, int workers, int pairsPerWorker) {

    this.coprocessor = coprocessor;
    this.pairsPerWorker = pairsPerWorker;
    scratch = new Kpa(allocator, Impact.URGENT);
    sorts = new RadixSort[workers];
    Arrays.setAll(sorts, worker -> new RadixSort());
  }

  /** Sort: orders the KPA's pairs in place. */
  public void sort(Kpa kpa) {
    int size = kpa.size();
    long pairs = kpa.address();
    long spare = scratchFor(size);
    int chunks = workersFor(size);
    if (chunks == 1) {
      sorts[0].sort(pairs, spare, size);
    } else {
      int[] bounds = new int[chunks + 1];
      Arrays.setAll(bounds, chunk -> share(size, chunk, chunks));
      runAll(
          chunks,
          (worker, chunk) ->
              sorts[worker].sort(
                  Pairs.at(pairs, bounds[chunk]),
                  Pairs.at(spare, bounds[chunk]),
                  bounds[chunk + 1] - bounds[chunk]));
      mergeRuns(pairs, spare, bounds);
    }
    // The radix sort does not count its passes. Most inputs take about two each way.
    kpa.reportTraffic(4L * size);
    scratch.reportTraffic(2L * size);
  }

  /**
   * Merge: fills {@code into} with the pairs of sorted KPAs, in order. On equal keys an earlier KPA
   * goes first. The inputs stay as they are.
   */
  public void merge(List<Kpa> sorted, Kpa into) {
    if (sorted.contains(into)) {
      throw new IllegalArgumentException("A KPA cannot be merged into itself");
    }
    int[] bounds = new int[sorted.size() + 1];
    for (int run = 0; run < sorted.size(); run++) {
      bounds[run + 1] = Math.addExact(bounds[run], sorted.get(run).size());
    }
    int size = bounds[sorted.size()];
    into.reserveEmpty(size);
    long spare = scratchFor(size);
    for (Kpa run : sorted) {
      Pairs.copy(run.address(), Pairs.at(into.address(), into.size()), run.size());
      into.inherit(run, run.size());
      run.reportTraffic(run.size());
    }
    int rounds = mergeRuns(into.address(), spare, bounds);
    into.reportTraffic((rounds + 1L) * size);
    scratch.reportTraffic((long) rounds * size);
  }

  /** Frees the scratch memory. The sorter can be used again. */
  @Override
  public void close() {
    scratch.close();
  }

  /** Merges neighbouring runs until one is left at {@code pairs}, and returns the rounds. */
  private int mergeRuns(long pairs, long spare, int[] bounds) {
    int runs = bounds.length - 1;
    int size = bounds[runs];
    int workers = workersFor(size);
    int rounds = 0;
    long from = pairs;
    for (int width = 1; width < runs; width *= 2, rounds++) {
      long to = from == pairs ? spare : pairs;
      List<Merge> merges = new ArrayList<>();
      for (int run = 0; run < runs; run += 2 * width) {
        int middle = bounds[Math.min(runs, run + width)];
        int end = bounds[Math.min(runs, run + 2 * width)];
        merges.add(Merge.ofNeighbours(from, bounds[run], middle, end, to));
      }
      runAll(
          workers,
          (worker, part) -> {
            for (Merge merge : merges) {
              merge.write(
                  share(merge.size(), part, workers), share(merge.size(), part + 1, workers));
            }
          });
      from = to;
    }
    Pairs.copy(from, pairs, size);
    return rounds;
  }

  /** Runs each part once, on whichever worker gets to it. */
  private void runAll(int parts, Part work) {
    if (coprocessor == null || parts == 1) {
      for (int part = 0; part < parts; part++) {
        work.run(0, part);
      }
      return;
    }
    AtomicInteger next = new AtomicInteger();
    CountDownLatch done = new CountDownLatch(parts);
    try {
      coprocessor.run(
          parts,
          (worker, failed) -> {
            for (int part = next.getAndIncrement(); part < parts; part = next.getAndIncrement()) {
              try {
                work.run(worker, part);
              } finally {
                done.countDown();
              }
            }
            if (worker == 0) {
              done.await();
            }
          });
    } catch (InterruptedException e) {
      Thread.currentThread().interrupt();
      throw new CancellationException("The sort was interrupted");
    } catch (Exception e) {
      throw new IllegalStateException("A parallel sort failed", e);
    }
  }

  private long scratchFor(int size) {
    scratch.reserveEmpty(size);
    return scratch.address();
  }

  private int workersFor(int size) {
    return Math.max(1, Math.min(sorts.length, size / pairsPerWorker));
  }

  private static int share(int size, int part, int parts) {
    return (int) ((long) size * part / parts);
  }

  private interface Part {
    void run(int worker, int part);
  }
}

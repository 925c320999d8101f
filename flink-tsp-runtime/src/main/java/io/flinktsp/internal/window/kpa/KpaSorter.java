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
 * keep their order. Large KPAs are cut into a chunk for each seat of the coprocessor, and all seats
 * then share each round of merges. For one thread at a time.
 */
public final class KpaSorter implements AutoCloseable {
  /** Fewer pairs than this take a seat less time than it takes to wake it and merge its chunk. */
  private static final int PAIRS_PER_SEAT = 1 << 16;

  private final Kpa scratch;
  private final @Nullable Coprocessor coprocessor;
  private final Kernel[] kernels;
  private final int pairsPerSeat;

  /** Makes a sorter that works on the calling thread alone. */
  public KpaSorter(Allocator allocator) {
    this(allocator, KernelChoice.FASTEST, null, 1);
  }

  /** Makes a sorter that uses up to so many seats of the coprocessor, which stays the caller's. */
  public KpaSorter(
      Allocator allocator, KernelChoice choice, @Nullable Coprocessor coprocessor, int seats) {
    this(allocator, choice, coprocessor, seats, PAIRS_PER_SEAT);
  }

  KpaSorter(
      Allocator allocator,
      KernelChoice choice,
      @Nullable Coprocessor coprocessor,
      int seats,
      int pairsPerSeat) {
    this.coprocessor = coprocessor;
    this.pairsPerSeat = pairsPerSeat;
    scratch = new Kpa(allocator, Impact.URGENT);
    kernels = new Kernel[seats];
    Arrays.setAll(kernels, seat -> choice.create());
  }

  /** Sort: orders the KPA's pairs in place. */
  public void sort(Kpa kpa) {
    int size = kpa.size();
    long pairs = kpa.address();
    long spare = scratchFor(size);
    int chunks = seatsFor(size);
    if (chunks == 1) {
      kernels[0].sort(pairs, spare, size);
    } else {
      int[] bounds = new int[chunks + 1];
      Arrays.setAll(bounds, chunk -> share(size, chunk, chunks));
      runAll(
          chunks,
          (seat, chunk) ->
              kernels[seat].sort(
                  Pairs.at(pairs, bounds[chunk]),
                  Pairs.at(spare, bounds[chunk]),
                  bounds[chunk + 1] - bounds[chunk]));
      mergeRuns(pairs, spare, bounds);
    }
    // A kernel does not count its passes. Most inputs take about two each way.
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
    int seats = seatsFor(size);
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
          seats,
          (seat, part) -> {
            for (Merge merge : merges) {
              merge.write(share(merge.size(), part, seats), share(merge.size(), part + 1, seats));
            }
          });
      from = to;
    }
    Pairs.copy(from, pairs, size);
    return rounds;
  }

  /** Runs each part once, on whichever seat gets to it. */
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
          (seat, failed) -> {
            for (int part = next.getAndIncrement(); part < parts; part = next.getAndIncrement()) {
              try {
                work.run(seat, part);
              } finally {
                done.countDown();
              }
            }
            if (seat == 0) {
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

  private int seatsFor(int size) {
    return Math.max(1, Math.min(kernels.length, size / pairsPerSeat));
  }

  private static int share(int size, int part, int parts) {
    return (int) ((long) size * part / parts);
  }

  private interface Part {
    void run(int seat, int part);
  }
}

package io.flinktsp.benchmarks.partitions;

import io.flinktsp.benchmarks.trial.HeapWatch;
import java.io.Serializable;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.SplittableRandom;

/** Runs {@link Statements} as a {@link PhasedJob}. */
public final class PartitionsRunner {
  private static final int ROWS_PER_FILL = 100;
  private static final int PAGES = 100_000;

  private final PhasedJob job;
  private final SplittableRandom random = new SplittableRandom(1);

  /** The times are those of one row or one page. */
  record OfPartition(
      long rows,
      long fillNanos,
      long nextPageNanos,
      long anyPageNanos,
      long medianCheckpointBytes,
      long largestCheckpointBytes)
      implements Serializable {}

  record Figures(List<OfPartition> partitions, long liveHeapBytes) implements Serializable {}

  private PartitionsRunner(PhasedJob job) {
    this.job = job;
  }

  /** Takes the file for the figures, and the size of each partition. */
  public static void main(String[] args) {
    Path output = Path.of(args[0]);
    long[] sizes = Arrays.stream(args).skip(1).mapToLong(Long::parseLong).toArray();
    PhasedJob.exitWith(output, Statements::job, job -> new PartitionsRunner(job).measure(sizes));
  }

  /** All partitions are filled first, so that each is read from the same database. */
  private Figures measure(long[] sizes) throws Exception {
    long[] fillNanos = new long[sizes.length];
    for (int account = 0; account < sizes.length; account++) {
      fillNanos[account] = fill(account, sizes[account]);
    }
    job.checkpoint();
    // The first round warms the compiler up.
    readAny(0, sizes[0]);
    List<OfPartition> partitions = new ArrayList<>();
    for (int account = 0; account < sizes.length; account++) {
      long rows = sizes[account];
      long next = readBackwards(account, rows);
      long any = readAny(account, rows);
      int written = account;
      PhasedJob.Checkpoints bytes =
          job.checkpointsAfterEach(
              round -> new Statements.Request(written, random.nextLong(rows), 1));
      partitions.add(
          new OfPartition(
              rows, fillNanos[account], next, any, bytes.medianBytes(), bytes.largestBytes()));
    }
    return new Figures(partitions, new HeapWatch().collect());
  }

  private long fill(int account, long rows) throws Exception {
    long requests = (rows + ROWS_PER_FILL - 1) / ROWS_PER_FILL;
    return job.time(
            requests,
            index ->
                new Statements.Request(
                    account,
                    index * ROWS_PER_FILL,
                    (int) Math.min(ROWS_PER_FILL, rows - index * ROWS_PER_FILL)))
        / rows;
  }

  private long readBackwards(int account, long rows) throws Exception {
    return job.time(
            PAGES,
            index ->
                new Statements.Request(
                    account, rows - index % (rows / Statements.PAGE) * Statements.PAGE, 0))
        / PAGES;
  }

  private long readAny(int account, long rows) throws Exception {
    long[] ends = random.longs(PAGES, Statements.PAGE, rows + 1).toArray();
    return job.time(PAGES, index -> new Statements.Request(account, ends[(int) index], 0)) / PAGES;
  }
}

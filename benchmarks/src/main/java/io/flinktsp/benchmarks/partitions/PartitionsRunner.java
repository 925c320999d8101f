package io.flinktsp.benchmarks.partitions;

import static java.util.Objects.requireNonNull;

import io.flinktsp.benchmarks.trial.ChildJvm;
import io.flinktsp.benchmarks.trial.HeapWatch;
import java.io.Serializable;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.SplittableRandom;
import java.util.concurrent.CompletableFuture;
import java.util.function.LongFunction;
import org.apache.flink.api.common.JobID;
import org.apache.flink.configuration.Configuration;
import org.apache.flink.runtime.jobmaster.JobResult;
import org.apache.flink.runtime.minicluster.MiniCluster;

/** Runs {@link Statements} on a MiniCluster, one phase after another. A JVM can do so only once. */
public final class PartitionsRunner {
  private static final int ROWS_PER_FILL = 100;
  private static final int PAGES = 100_000;
  private static final int CHECKPOINTS = 7;

  private final MiniCluster cluster;
  private final JobID job;
  private final CompletableFuture<JobResult> result;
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

  private PartitionsRunner(MiniCluster cluster, JobID job) {
    this.cluster = cluster;
    this.job = job;
    result = cluster.requestJobResult(job);
  }

  /** Takes the file for the figures, and the size of each partition. */
  public static void main(String[] args) {
    Path output = Path.of(args[0]);
    long[] sizes = Arrays.stream(args).skip(1).mapToLong(Long::parseLong).toArray();
    ChildJvm.exitWith(output, () -> run(sizes, output.resolveSibling("checkpoints")));
  }

  private static Figures run(long[] sizes, Path checkpointFolder) throws Exception {
    Configuration config = new Configuration();
    config.setString("parallelism.default", "1");
    config.setString("pipeline.object-reuse", "true");
    config.setString("restart-strategy.type", "none");
    config.setString("execution.checkpointing.interval", "1 d");
    config.setString("execution.checkpointing.dir", checkpointFolder.toUri().toString());
    config.setString("execution.checkpointing.incremental", "true");
    config.setString("state.backend.type", "rocksdb");
    config.setString("taskmanager.memory.managed.size", "512 mb");
    try (MiniCluster cluster = ChildJvm.cluster(config, 1, 1)) {
      cluster.start();
      return new PartitionsRunner(
              cluster, cluster.submitJob(Statements.job(config)).get().getJobID())
          .measure(sizes);
    }
  }

  /** All partitions are filled first, so that each is read from the same database. */
  private Figures measure(long[] sizes) throws Exception {
    long[] fillNanos = new long[sizes.length];
    for (int account = 0; account < sizes.length; account++) {
      fillNanos[account] = fill(account, sizes[account]);
    }
    checkpoint();
    // The first round warms the compiler up.
    readAny(0, sizes[0]);
    List<OfPartition> partitions = new ArrayList<>();
    for (int account = 0; account < sizes.length; account++) {
      long rows = sizes[account];
      long next = readBackwards(account, rows);
      long any = readAny(account, rows);
      long[] bytes = checkpointsAfterOneWrite(account, rows);
      partitions.add(
          new OfPartition(
              rows, fillNanos[account], next, any, bytes[CHECKPOINTS / 2], bytes[CHECKPOINTS - 1]));
    }
    return new Figures(partitions, new HeapWatch().collect());
  }

  private long fill(int account, long rows) throws Exception {
    long requests = (rows + ROWS_PER_FILL - 1) / ROWS_PER_FILL;
    return time(
            requests,
            index ->
                new Statements.Request(
                    account,
                    index * ROWS_PER_FILL,
                    (int) Math.min(ROWS_PER_FILL, rows - index * ROWS_PER_FILL)))
        / rows;
  }

  private long readBackwards(int account, long rows) throws Exception {
    return time(
            PAGES,
            index ->
                new Statements.Request(
                    account, rows - index % (rows / Statements.PAGE) * Statements.PAGE, 0))
        / PAGES;
  }

  private long readAny(int account, long rows) throws Exception {
    long[] ends = random.longs(PAGES, Statements.PAGE, rows + 1).toArray();
    return time(PAGES, index -> new Statements.Request(account, ends[(int) index], 0)) / PAGES;
  }

  /** Returns their sizes, in ascending order. */
  private long[] checkpointsAfterOneWrite(int account, long rows) throws Exception {
    checkpoint();
    long[] bytes = new long[CHECKPOINTS];
    for (int round = 0; round < CHECKPOINTS; round++) {
      long number = random.nextLong(rows);
      time(1, index -> new Statements.Request(account, number, 1));
      bytes[round] = checkpoint();
    }
    Arrays.sort(bytes);
    return bytes;
  }

  /** Takes a checkpoint, and returns how many bytes it has written. */
  private long checkpoint() throws Exception {
    await(cluster.triggerCheckpoint(job));
    var statistics =
        requireNonNull(cluster.getExecutionGraph(job).get().getCheckpointStatsSnapshot());
    return requireNonNull(statistics.getHistory().getLatestCompletedCheckpoint())
        .getCheckpointedSize();
  }

  private long time(long count, LongFunction<Statements.Request> requests) throws Exception {
    long start = System.nanoTime();
    await(Statements.submit(count, requests));
    return System.nanoTime() - start;
  }

  /** Waits for a stage, or throws with the reason why the job ended first. */
  private void await(CompletableFuture<?> stage) throws Exception {
    CompletableFuture.anyOf(stage, result).get();
    if (result.isDone()) {
      result.get().toJobExecutionResult(getClass().getClassLoader());
      throw new IllegalStateException("The job ended before it was measured");
    }
  }
}

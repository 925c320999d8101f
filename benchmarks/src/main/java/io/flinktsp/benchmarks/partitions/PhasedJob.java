package io.flinktsp.benchmarks.partitions;

import static java.util.Objects.requireNonNull;

import io.flinktsp.benchmarks.jobs.FreshJvm;
import io.flinktsp.benchmarks.trial.ChildJvm;
import java.io.IOException;
import java.io.Serializable;
import java.nio.file.Path;
import java.time.Duration;
import java.util.Arrays;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.function.Function;
import java.util.function.LongFunction;
import org.apache.flink.api.common.JobID;
import org.apache.flink.configuration.Configuration;
import org.apache.flink.runtime.jobgraph.JobGraph;
import org.apache.flink.runtime.jobmaster.JobResult;
import org.apache.flink.runtime.minicluster.MiniCluster;
import org.apache.flink.util.function.FunctionWithException;

/** A job of {@link Phases} on a MiniCluster, with RocksDB and incremental checkpoints on demand. */
final class PhasedJob {
  static final int CHECKPOINTS = 7;

  /** A run counts as hung after this long, and as much again for each million rows. */
  private static final Duration GRACE = Duration.ofMinutes(3);

  private final MiniCluster cluster;
  private final JobID job;
  private final CompletableFuture<JobResult> result;

  /** What a series of checkpoints has written. */
  record Checkpoints(long medianBytes, long largestBytes) implements Serializable {}

  private PhasedJob(MiniCluster cluster, JobID job) {
    this.cluster = cluster;
    this.job = job;
    result = cluster.requestJobResult(job);
  }

  /** Passes numbers of rows to a class that calls {@link #exitWith}, and returns its figures. */
  static <F extends Serializable> F inFreshJvm(Class<?> runner, List<Long> sizes, Class<F> figures)
      throws IOException, InterruptedException {
    return FreshJvm.inTemporaryFolder(
        "512m",
        runner,
        sizes.stream().map(String::valueOf).toList(),
        GRACE.multipliedBy(1 + sizes.stream().mapToLong(size -> size).sum() / 1_000_000),
        figures);
  }

  /** Starts the job, writes what is measured on it to a file, and ends the JVM. */
  static void exitWith(
      Path output,
      Function<Configuration, JobGraph> graph,
      FunctionWithException<PhasedJob, Serializable, Exception> measuring) {
    Configuration config = configuration(output.resolveSibling("checkpoints"));
    ChildJvm.exitWith(
        output,
        () -> {
          try (MiniCluster cluster = ChildJvm.cluster(config, 1, 1)) {
            cluster.start();
            return measuring.apply(
                new PhasedJob(cluster, cluster.submitJob(graph.apply(config)).get().getJobID()));
          }
        });
  }

  /** Takes a checkpoint after each of a few requests, which it asks for by their index. */
  Checkpoints checkpointsAfterEach(LongFunction<?> requests) throws Exception {
    checkpoint();
    long[] bytes = new long[CHECKPOINTS];
    for (int round = 0; round < CHECKPOINTS; round++) {
      Object request = requests.apply(round);
      time(1, index -> request);
      bytes[round] = checkpoint();
    }
    Arrays.sort(bytes);
    return new Checkpoints(bytes[CHECKPOINTS / 2], bytes[CHECKPOINTS - 1]);
  }

  /** Takes a checkpoint, and returns how many bytes it has written. */
  long checkpoint() throws Exception {
    await(cluster.triggerCheckpoint(job));
    var statistics =
        requireNonNull(cluster.getExecutionGraph(job).get().getCheckpointStatsSnapshot());
    return requireNonNull(statistics.getHistory().getLatestCompletedCheckpoint())
        .getCheckpointedSize();
  }

  /** Runs a phase, and returns its nanoseconds. */
  long time(long count, LongFunction<?> requests) throws Exception {
    long start = System.nanoTime();
    await(Phases.submit(count, requests));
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

  private static Configuration configuration(Path checkpointFolder) {
    Configuration config = new Configuration();
    config.setString("parallelism.default", "1");
    config.setString("pipeline.object-reuse", "true");
    config.setString("restart-strategy.type", "none");
    config.setString("execution.checkpointing.interval", "1 d");
    config.setString("execution.checkpointing.dir", checkpointFolder.toUri().toString());
    config.setString("execution.checkpointing.incremental", "true");
    config.setString("state.backend.type", "rocksdb");
    config.setString("taskmanager.memory.managed.size", "512 mb");
    return config;
  }
}

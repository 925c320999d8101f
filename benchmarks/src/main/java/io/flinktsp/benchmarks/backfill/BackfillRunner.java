package io.flinktsp.benchmarks.backfill;

import static java.util.Objects.requireNonNull;
import static java.util.concurrent.TimeUnit.NANOSECONDS;

import io.flinktsp.TransactionalOperator;
import io.flinktsp.api.Table;
import io.flinktsp.api.TransactionFunction;
import io.flinktsp.benchmarks.trial.ChildJvm;
import io.flinktsp.benchmarks.trial.HeapWatch;
import io.flinktsp.examples.workloads.StreamingLedger;
import io.flinktsp.examples.workloads.Workload;
import io.flinktsp.examples.workloads.Workloads;
import java.nio.file.Path;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import org.apache.flink.api.common.JobID;
import org.apache.flink.api.common.eventtime.WatermarkStrategy;
import org.apache.flink.configuration.Configuration;
import org.apache.flink.runtime.checkpoint.AbstractCheckpointStats;
import org.apache.flink.runtime.jobgraph.JobGraph;
import org.apache.flink.runtime.jobmaster.JobResult;
import org.apache.flink.runtime.minicluster.MiniCluster;
import org.apache.flink.streaming.api.environment.StreamExecutionEnvironment;

/** Fills and drains one backlog on a MiniCluster. A JVM can do so only once. */
public final class BackfillRunner {
  private static final StreamingLedger LEDGER =
      new StreamingLedger(Workloads.STREAMING_LEDGER.defaults().build());

  private final MiniCluster cluster;
  private final JobID job;
  private final CompletableFuture<JobResult> result;

  private BackfillRunner(MiniCluster cluster, JobID job) {
    this.cluster = cluster;
    this.job = job;
    result = cluster.requestJobResult(job);
  }

  /** Takes the file for the figures, and the number of events. */
  public static void main(String[] args) {
    Path output = Path.of(args[0]);
    ChildJvm.exitWith(
        output, () -> run(Long.parseLong(args[1]), output.resolveSibling("checkpoints")));
  }

  private static Figures run(long events, Path checkpointFolder) throws Exception {
    Configuration config = new Configuration();
    config.setString("parallelism.default", "1");
    config.setString("pipeline.object-reuse", "true");
    config.setString("restart-strategy.type", "none");
    config.setString("execution.checkpointing.interval", "2 s");
    config.setString("execution.checkpointing.dir", checkpointFolder.toUri().toString());
    config.setString("execution.checkpointing.incremental", "true");
    config.setString("state.backend.type", "rocksdb");
    config.setString("taskmanager.memory.managed.size", "512 mb");
    config.setString("web.checkpoints.history", "100000");
    try (MiniCluster cluster = ChildJvm.cluster(config, 1, 1)) {
      cluster.start();
      HeapWatch heap = new HeapWatch();
      heap.start();
      JobID job = cluster.submitJob(job(events, config)).get().getJobID();
      return new BackfillRunner(cluster, job).measure(events, heap);
    }
  }

  private static JobGraph job(long events, Configuration config) {
    StreamExecutionEnvironment env = new StreamExecutionEnvironment(config);
    var function = LEDGER.function(Workload.Style.PROCEDURE);
    var nothing =
        TransactionFunction.named("lagging", Long.class)
            .preProcess((index, keys) -> keys.skip())
            .procedure((index, tx) -> {});
    // The readers send the timestamps and watermarks themselves.
    var requests =
        env.fromSource(
                IndexSource.leading(events, LEDGER.knobs().punctuationInterval()),
                WatermarkStrategy.noWatermarks(),
                "requests")
            .map(LEDGER::event, function.eventType());
    var lagging =
        env.fromSource(IndexSource.lagging(events), WatermarkStrategy.noWatermarks(), "lagging");
    TransactionalOperator.builder("backfill")
        .tables(LEDGER.tables().toArray(new Table<?, ?>[0]))
        .input(requests, function)
        .input(lagging, nothing)
        .build()
        .outcomes(function)
        .sinkTo(new DigestSink(events));
    return env.getStreamGraph().getJobGraph();
  }

  private Figures measure(long events, HeapWatch heap) throws Exception {
    long fillNanos = await(Progress.LAST_SENT) - await(Progress.FIRST_SENT);
    // Its barrier follows the last event, so afterwards all are in the backlog.
    await(cluster.triggerCheckpoint(job));
    if (Progress.FIRST_OUTCOME.isDone()) {
      throw new IllegalStateException("An outcome came while the second input still lagged");
    }
    long filledHeapBytes = heap.collect();

    long jumpMillis = System.currentTimeMillis();
    long jumpNanos = System.nanoTime();
    Progress.MAY_JUMP.complete(null);
    long drainNanos = await(Progress.DRAINED) - jumpNanos;
    long drainedMillis = jumpMillis + NANOSECONDS.toMillis(drainNanos);
    List<AbstractCheckpointStats> checkpoints = checkpointsBegun(jumpMillis, drainedMillis);
    long peakHeapBytes = heap.peakBytes();

    Progress.MAY_END.complete(null);
    result.get().toJobExecutionResult(getClass().getClassLoader());
    return new Figures(
        events,
        fillNanos,
        drainNanos,
        peakHeapBytes,
        filledHeapBytes,
        checkpoints.stream()
            .filter(checkpoint -> checkpoint.getStatus().isCompleted())
            .filter(checkpoint -> checkpoint.getLatestAckTimestamp() <= drainedMillis)
            .count(),
        checkpoints.stream()
            .mapToLong(AbstractCheckpointStats::getEndToEndDuration)
            .max()
            .orElse(0),
        Progress.DIGEST.get().equals(LEDGER.replay(events)));
  }

  private List<AbstractCheckpointStats> checkpointsBegun(long fromMillis, long toMillis)
      throws Exception {
    // One that the drain held up to its end must count, so let it complete first.
    await(cluster.triggerCheckpoint(job));
    var statistics = cluster.getExecutionGraph(job).get().getCheckpointStatsSnapshot();
    return requireNonNull(statistics).getHistory().getCheckpoints().stream()
        .filter(checkpoint -> checkpoint.getTriggerTimestamp() >= fromMillis)
        .filter(checkpoint -> checkpoint.getTriggerTimestamp() < toMillis)
        .toList();
  }

  /** Waits for a stage, or throws with the reason why the job ended first. */
  private <T> T await(CompletableFuture<T> stage) throws Exception {
    CompletableFuture.anyOf(stage, result).get();
    if (result.isDone()) {
      result.get().toJobExecutionResult(getClass().getClassLoader());
      throw new IllegalStateException("The job ended before it was measured");
    }
    return stage.get();
  }
}

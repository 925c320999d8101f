package io.flinktsp.benchmarks.trial;

import static java.util.Objects.requireNonNull;

import io.flinktsp.examples.workloads.Digest;
import io.flinktsp.examples.workloads.Workload;
import java.lang.management.ManagementFactory;
import java.lang.management.MemoryType;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.concurrent.CompletableFuture;
import org.apache.flink.api.common.JobID;
import org.apache.flink.api.common.eventtime.WatermarkStrategy;
import org.apache.flink.configuration.Configuration;
import org.apache.flink.runtime.jobgraph.JobGraph;
import org.apache.flink.runtime.jobmaster.JobResult;
import org.apache.flink.runtime.minicluster.MiniCluster;
import org.apache.flink.streaming.api.datastream.DataStream;
import org.apache.flink.streaming.api.environment.StreamExecutionEnvironment;
import org.apache.flink.util.InstantiationUtil;

/** Runs one trial on a MiniCluster. A JVM can run only one at a time. */
public final class TrialRunner {
  private TrialRunner() {}

  /**
   * Takes the file for the measurement, the file of a serialized trial, and the port of its server.
   */
  public static void main(String[] args) {
    Path input = Path.of(args[1]);
    ChildJvm.exitWith(
        Path.of(args[0]),
        () -> {
          Trial trial =
              InstantiationUtil.deserializeObject(
                  Files.readAllBytes(input), Trial.class.getClassLoader());
          return run(trial, input.resolveSibling("checkpoints"), Integer.parseInt(args[2]));
        });
  }

  static Measurement run(Trial trial, Path checkpointFolder, int port) throws Exception {
    Configuration config = configuration(trial, checkpointFolder);
    Requests<?> requests = trial.ledgerCase().requests(trial.cost());

    Meter meter =
        new Meter(
            trial,
            requests.fill(),
            trial.parallelism(),
            ManagementFactory.getCompilationMXBean()::getTotalCompilationTime);
    if (trial.system() == Contender.LOOP) {
      return LoopRunner.run(requests, meter);
    }
    JobGraph job = job(trial, requests, config, port);
    meter.makeCurrent();
    long checkpoints;
    long liveHeapBytes;
    try (MiniCluster cluster = cluster(trial, config)) {
      cluster.start();
      JobID id = cluster.submitJob(job).get().getJobID();
      CompletableFuture<JobResult> result = cluster.requestJobResult(id);
      CompletableFuture.anyOf(meter.drained(), result).get();
      if (result.isDone()) {
        result.get().toJobExecutionResult(Trial.class.getClassLoader());
        throw new IllegalStateException("The job ended before it was measured");
      }
      checkpoints = completedCheckpoints(cluster, id);
      liveHeapBytes = liveHeapBytes(cluster, id);
      meter.released().complete(null);
      result.get().toJobExecutionResult(Trial.class.getClassLoader());
    }
    Digest digest = meter.digest();
    if (digest.events() != meter.sent()) {
      throw new IllegalStateException(
          "%d events were sent, but %d reached the sink".formatted(meter.sent(), digest.events()));
    }
    boolean matches =
        trial.system() != Contender.NOOP && digest.equals(requests.replay(meter.sent()));
    return new Measurement(
        meter.eventsPerSecond(),
        meter.sent(),
        matches,
        liveHeapBytes,
        checkpoints,
        meter.latencies());
  }

  private static Configuration configuration(Trial trial, Path checkpointFolder) {
    Configuration config = new Configuration();
    config.setString("parallelism.default", String.valueOf(trial.parallelism()));
    config.setString("pipeline.object-reuse", "true");
    config.setString("restart-strategy.type", "none");
    config.setString(
        "execution.checkpointing.interval", trial.ledgerCase().checkpointSeconds() + " s");
    config.setString("execution.checkpointing.dir", checkpointFolder.toUri().toString());
    config.setString("execution.checkpointing.incremental", "true");
    config.setString("state.backend.type", trial.ledgerCase().stateBackend());
    // What a user of RocksDB would set: room for its caches, filters, and timers on the heap.
    config.setString("taskmanager.memory.managed.size", "512 mb");
    config.setString("state.backend.rocksdb.timer-service.factory", "HEAP");
    config.setString("state.backend.rocksdb.use-bloom-filter", "true");
    config.setString("state.backend.rocksdb.memory.partitioned-index-filters", "true");
    trial.system().settings().forEach(config::setString);
    trial.settings().forEach(config::setString);
    return config;
  }

  static <E extends Workload.Event> JobGraph job(
      Trial trial, Requests<E> requests, Configuration config, int port) {
    StreamExecutionEnvironment env = new StreamExecutionEnvironment(config);
    // The reader sends the timestamps and watermarks itself.
    DataStream<E> source =
        env.fromSource(
                new RequestSource<>(requests),
                WatermarkStrategy.noWatermarks(),
                "requests",
                requests.type())
            .setParallelism(1);
    var streams = requests.outcomes(trial.system(), source, port);
    if (streams.isEmpty()) {
      source.sinkTo(MeterSink.ofRequests()).setParallelism(trial.parallelism());
    }
    for (var outcomes : streams) {
      if (outcomes.getParallelism() != trial.parallelism()) {
        throw new IllegalStateException(
            "%s should run at parallelism %d, but runs at %d"
                .formatted(trial.system(), trial.parallelism(), outcomes.getParallelism()));
      }
      outcomes.sinkTo(MeterSink.ofOutcomes()).setParallelism(trial.parallelism());
    }
    return env.getStreamGraph().getJobGraph();
  }

  private static MiniCluster cluster(Trial trial, Configuration config) {
    int taskManagers = trial.system().taskManagers();
    return ChildJvm.cluster(config, taskManagers, trial.parallelism() / taskManagers);
  }

  private static long completedCheckpoints(MiniCluster cluster, JobID id) throws Exception {
    var statistics = cluster.getExecutionGraph(id).get().getCheckpointStatsSnapshot();
    return requireNonNull(statistics).getCounts().getNumberOfCompletedCheckpoints();
  }

  /** Measures the whole JVM after a full collection, while the job's state is still open. */
  private static long liveHeapBytes(MiniCluster cluster, JobID id) throws Exception {
    // A snapshot that began while rows were changing holds their old copies until it is written.
    cluster.triggerCheckpoint(id).get();
    System.gc();
    // What was left by the collection: the present usage would count what threads took since.
    return ManagementFactory.getMemoryPoolMXBeans().stream()
        .filter(pool -> pool.getType() == MemoryType.HEAP)
        .mapToLong(pool -> pool.getCollectionUsage().getUsed())
        .sum();
  }
}

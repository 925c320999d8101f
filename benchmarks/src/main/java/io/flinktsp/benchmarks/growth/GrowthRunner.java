package io.flinktsp.benchmarks.growth;

import io.flinktsp.TransactionalOperator;
import io.flinktsp.api.Table;
import io.flinktsp.api.TransactionFunction;
import io.flinktsp.api.TspOptions;
import io.flinktsp.benchmarks.trial.ChildJvm;
import io.flinktsp.benchmarks.trial.HeapWatch;
import java.io.Serializable;
import java.lang.management.ManagementFactory;
import java.lang.management.ThreadMXBean;
import java.nio.file.Path;
import java.util.Arrays;
import java.util.Map;
import java.util.concurrent.Callable;
import java.util.concurrent.CompletableFuture;
import java.util.stream.Collectors;
import java.util.stream.LongStream;
import java.util.stream.Stream;
import java.util.stream.StreamSupport;
import org.apache.flink.api.common.JobID;
import org.apache.flink.api.common.JobStatus;
import org.apache.flink.api.common.eventtime.WatermarkStrategy;
import org.apache.flink.api.common.typeinfo.Types;
import org.apache.flink.configuration.Configuration;
import org.apache.flink.runtime.execution.ExecutionState;
import org.apache.flink.runtime.jobgraph.JobGraph;
import org.apache.flink.runtime.jobmaster.JobResult;
import org.apache.flink.runtime.minicluster.MiniCluster;
import org.apache.flink.streaming.api.datastream.DataStream;
import org.apache.flink.streaming.api.environment.StreamExecutionEnvironment;
import org.apache.flink.streaming.api.functions.sink.v2.DiscardingSink;

/** Measures one axis, in a JVM of its own. */
public final class GrowthRunner {
  static final int LARGE = 10;

  private final MiniCluster cluster;
  private final Configuration config;

  record Cost(long cpuNanos, long liveHeapBytes) implements Serializable {}

  record Figures(Cost small, Cost large) implements Serializable {}

  private GrowthRunner(MiniCluster cluster, Configuration config) {
    this.cluster = cluster;
    this.config = config;
  }

  /** Takes the file for the figures, the axis, and Flink's settings as KEY=VALUE. */
  public static void main(String[] args) {
    Path output = Path.of(args[0]);
    Axis axis = Axis.valueOf(args[1]);
    Configuration config = new Configuration();
    config.setString("parallelism.default", "1");
    config.setString("restart-strategy.type", "none");
    config.setString("execution.checkpointing.interval", "1 d");
    config.setString(
        "execution.checkpointing.dir", output.resolveSibling("checkpoints").toUri().toString());
    // Both sizes miss the cache. The step from hits to misses would pass for growth.
    config.set(TspOptions.CACHE_ROWS, 2_000);
    config.setString("taskmanager.memory.managed.size", "512 mb");
    config.setString("taskmanager.memory.network.min", "256 mb");
    config.setString("taskmanager.memory.network.max", "256 mb");
    Arrays.stream(args)
        .skip(2)
        .map(each -> each.split("=", 2))
        .forEach(pair -> config.setString(pair[0], pair[1]));
    ChildJvm.exitWith(
        output,
        () -> {
          try (MiniCluster cluster = ChildJvm.cluster(config, 1, config.get(TspOptions.SHARDS))) {
            cluster.start();
            GrowthRunner runner = new GrowthRunner(cluster, config);
            // Cold code would make the small job look costly, and so hide the growth.
            runner.measure(axis.at(3));
            runner.measure(axis.at(1));
            return new Figures(runner.measure(axis.at(1)), runner.measure(axis.at(LARGE)));
          }
        });
  }

  private Cost measure(Load load) throws Exception {
    Tally tally = new Tally();
    Tally.current = tally;
    JobID job = cluster.submitJob(graphOf(load)).get().getJobID();
    CompletableFuture<JobResult> result = cluster.requestJobResult(job);
    await(result, () -> isRunning(job));
    HeapWatch heap = new HeapWatch();
    long idleBytes = heap.collect();
    Map<Long, Long> before = cpuNanosByThread();

    tally.mayStart.complete(null);
    await(
        result,
        () ->
            tally.sourcesAtPeak.get() == load.functions().size()
                && tally.outcomes.sum() == load.outcomesAtPeak());
    cluster.triggerCheckpoint(job).get();
    long peakBytes = heap.collect();
    tally.mayRelease.complete(null);
    await(result, () -> tally.outcomes.sum() >= load.outcomes());

    long cpuNanos =
        cpuNanosByThread().entrySet().stream()
            .mapToLong(
                thread -> Math.max(0, thread.getValue() - before.getOrDefault(thread.getKey(), 0L)))
            .sum();
    cluster.cancelJob(job).get();
    result.get();
    if (tally.sum.sum() != load.sum()) {
      throw new IllegalStateException("The results add up to " + tally.sum + ", not " + load.sum());
    }
    return new Cost(cpuNanos, peakBytes - idleBytes);
  }

  private JobGraph graphOf(Load load) {
    StreamExecutionEnvironment env = new StreamExecutionEnvironment(new Configuration(config));
    var builder =
        TransactionalOperator.builder("growth").tables(load.tables().toArray(Table<?, ?>[]::new));
    for (int input = 0; input < load.functions().size(); input++) {
      builder = builder.input(streamOf(env, Share.of(load, input)), load.functions().get(input));
    }
    if (load.held()) {
      builder =
          builder.input(
              streamOf(env, Share.lagging(load)),
              TransactionFunction.named("lag", Long.class)
                  .preProcess((n, keys) -> {})
                  .procedure((n, tx) -> {}));
    }
    TransactionalOperator operator = builder.build();
    Stream.concat(load.functions().stream(), Stream.ofNullable(load.followUp()))
        .forEach(
            function ->
                operator
                    .outcomes(function)
                    .map(outcome -> Tally.current.add(outcome), Types.BOOLEAN)
                    .sinkTo(new DiscardingSink<>()));
    return env.getStreamGraph().getJobGraph();
  }

  private static DataStream<Long> streamOf(StreamExecutionEnvironment env, Share share) {
    return env.fromSource(share, WatermarkStrategy.noWatermarks(), "numbers");
  }

  private boolean isRunning(JobID job) throws Exception {
    return cluster.getJobStatus(job).get() == JobStatus.RUNNING
        && StreamSupport.stream(
                cluster.getExecutionGraph(job).get().getAllExecutionVertices().spliterator(), false)
            .allMatch(task -> task.getExecutionState() == ExecutionState.RUNNING);
  }

  private static void await(CompletableFuture<JobResult> result, Callable<Boolean> condition)
      throws Exception {
    while (!condition.call()) {
      if (result.isDone()) {
        result.get().toJobExecutionResult(GrowthRunner.class.getClassLoader());
        throw new IllegalStateException("The job ended before it was measured");
      }
      Thread.sleep(20);
    }
  }

  private static Map<Long, Long> cpuNanosByThread() {
    ThreadMXBean threads = ManagementFactory.getThreadMXBean();
    return LongStream.of(threads.getAllThreadIds())
        .boxed()
        .collect(Collectors.toMap(id -> id, threads::getThreadCpuTime));
  }
}

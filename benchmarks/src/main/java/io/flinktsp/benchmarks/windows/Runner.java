package io.flinktsp.benchmarks.windows;

import static java.util.Objects.requireNonNull;

import io.flinktsp.benchmarks.trial.ChildJvm;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import java.util.stream.LongStream;
import org.apache.flink.api.common.JobID;
import org.apache.flink.api.common.eventtime.WatermarkStrategy;
import org.apache.flink.configuration.Configuration;
import org.apache.flink.configuration.CoreOptions;
import org.apache.flink.runtime.jobmaster.JobResult;
import org.apache.flink.runtime.minicluster.MiniCluster;
import org.apache.flink.streaming.api.datastream.DataStream;
import org.apache.flink.streaming.api.environment.StreamExecutionEnvironment;
import org.apache.flink.util.InstantiationUtil;

/** Does some runs, one after the other, on one MiniCluster. */
public final class Runner {
  private final MiniCluster cluster;
  private final Configuration config;

  private Runner(MiniCluster cluster, Configuration config) {
    this.cluster = cluster;
    this.config = config;
  }

  /** Takes the file for the results, the file of serialized runs, and Flink settings. */
  public static void main(String[] args) {
    ChildJvm.exitWith(
        Path.of(args[0]),
        () -> {
          Path input = Path.of(args[1]);
          Configuration config = configuration(input.resolveSibling("checkpoints"));
          for (int i = 2; i < args.length; i += 2) {
            config.setString(args[i], args[i + 1]);
          }
          return runAll(
              InstantiationUtil.deserializeObject(
                  Files.readAllBytes(input), Runner.class.getClassLoader()),
              config);
        });
  }

  private static Configuration configuration(Path checkpoints) {
    return Configuration.fromMap(
        Map.of(
            "parallelism.default", String.valueOf(Runtime.getRuntime().availableProcessors()),
            "pipeline.object-reuse", "true",
            "restart-strategy.type", "none",
            "state.backend.type", "hashmap",
            "execution.checkpointing.interval", "1 s",
            "execution.checkpointing.dir", checkpoints.toUri().toString(),
            "taskmanager.memory.managed.size", "512 mb"));
  }

  private static Run.Result[] runAll(Run[] runs, Configuration config) throws Exception {
    try (MiniCluster cluster =
        ChildJvm.cluster(config, 1, config.get(CoreOptions.DEFAULT_PARALLELISM))) {
      cluster.start();
      Run.Result[] results = new Run.Result[runs.length];
      for (int i = 0; i < runs.length; i++) {
        Run run = runs[i];
        results[i] =
            new Runner(cluster, config).run(run, run.pipeline().parts(run.eventsPerWindow()));
      }
      return results;
    }
  }

  private <T> Run.Result run(Run run, Pipeline.Parts<T> parts) throws Exception {
    StreamExecutionEnvironment env = new StreamExecutionEnvironment(config);
    List<DataStream<T>> inputs = new ArrayList<>();
    for (int input = 0; input < parts.inputs(); input++) {
      var source =
          new EventSource<>(parts.generator(), input, parts.inputs(), run.eventsPerWindow());
      inputs.add(env.fromSource(source, WatermarkStrategy.noWatermarks(), "events", parts.type()));
    }
    DataStream<?> results = parts.job().apply(run.engine(), inputs);
    results.sinkTo(new ScoreSink<>()).setParallelism(results.getParallelism());
    Scoreboard board =
        Scoreboard.start(parts.inputs() * env.getParallelism(), results.getParallelism());

    JobID job = cluster.submitJob(env.getStreamGraph().getJobGraph()).get().getJobID();
    Stopwatch watch = new Stopwatch(board, cluster.requestJobResult(job));
    var unused = watch.windowsPerSecondOver(run.warmUp());
    List<Double> rates = new ArrayList<>();
    while (rates.size() < run.stretches()) {
      rates.add(watch.windowsPerSecondOver(run.stretch()) * run.eventsPerWindow());
    }
    var checkpoints =
        requireNonNull(cluster.getExecutionGraph(job).get().getCheckpointStatsSnapshot());
    cluster.cancelJob(job).get();
    cluster.requestJobResult(job).get();

    long[] expected = new long[EventSource.DIFFERENT_WINDOWS];
    Arrays.setAll(expected, window -> referenceDigest(parts, window, run.eventsPerWindow()));
    boolean matches =
        LongStream.range(0, watch.windows)
            .allMatch(window -> board.digest(window) == expected[(int) (window % expected.length)]);
    return new Run.Result(
        run,
        rates,
        matches,
        watch.windows,
        checkpoints.getCounts().getNumberOfCompletedCheckpoints());
  }

  private static <T> long referenceDigest(Pipeline.Parts<T> parts, long window, int events) {
    List<List<T>> inputs = new ArrayList<>();
    for (int input = 0; input < parts.inputs(); input++) {
      inputs.add(
          LongStream.iterate(input, i -> i < events, i -> i + parts.inputs())
              .mapToObj(i -> parts.generator().event(window * events + i))
              .toList());
    }
    return parts.resultsOfWindow().apply(inputs).mapToLong(Scoreboard::digestOf).sum();
  }

  /** Times whole windows at the sink, so that no work that is still queued counts as done. */
  private static final class Stopwatch {
    private final Scoreboard board;
    private final CompletableFuture<JobResult> ending;
    private long nanos = System.nanoTime();
    private long windows;

    Stopwatch(Scoreboard board, CompletableFuture<JobResult> ending) {
      this.board = board;
      this.ending = ending;
    }

    double windowsPerSecondOver(Duration least) throws Exception {
      long startNanos = nanos;
      long startWindows = windows;
      do {
        CompletableFuture<Long> closed = board.whenClosed(windows++);
        CompletableFuture.anyOf(closed, ending).get();
        if (!closed.isDone()) {
          ending.get().toJobExecutionResult(Runner.class.getClassLoader());
        }
        nanos = closed.get();
      } while (nanos - startNanos <= least.toNanos());
      return (windows - startWindows) * 1e9 / (nanos - startNanos);
    }
  }
}

package io.flinktsp.benchmarks.scale;

import static java.util.Objects.requireNonNull;

import io.flinktsp.benchmarks.trial.ChildJvm;
import io.flinktsp.examples.workloads.Digest;
import io.flinktsp.examples.workloads.Workload;
import java.io.Serializable;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.LongSummaryStatistics;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import java.util.stream.IntStream;
import org.apache.flink.api.common.eventtime.WatermarkStrategy;
import org.apache.flink.configuration.Configuration;
import org.apache.flink.core.execution.JobClient;
import org.apache.flink.streaming.api.datastream.DataStream;
import org.apache.flink.streaming.api.environment.StreamExecutionEnvironment;
import org.apache.flink.util.InstantiationUtil;

/** Measures one case on one number of shards, in a JVM of its own that is also the JobManager. */
public final class ScaleRunner {
  private static final int WATERMARKS_PER_LOOK = 15;
  private static final int LEAST_LOOKS = 4;
  private static final int MOST_LOOKS = 20;

  /** The JVMs are warm once they compile for less than this share of their other time. */
  private static final double CALM_SHARE = 0.15;

  /** For all shards together, so that each count of shards runs as many events. */
  private static final int MEASURED_WATERMARKS = 240;

  private static final int QUICK_WATERMARKS = 3;

  private final Traffic<?> traffic;
  private final int shards;
  private final String folder;
  private final Dials dials;
  private final TaskManagers cluster;
  private final CompletableFuture<?> job;

  /**
   * What a run has found.
   *
   * @param capacity events for each second of processor time in the busiest process
   * @param cpuMicros the processor time of all processes for one event
   * @param wallRate events a second with all processes at full speed, on this machine's cores
   * @param compilerShare the compilers' time during the measurement, against all other
   */
  record Figures(
      double capacity,
      double hopsPerWatermark,
      double cpuMicros,
      double wallRate,
      double compilerShare,
      long events,
      boolean matchesSerial)
      implements Serializable {}

  private record Stretch(int watermarks, long events, long nanos, long hops, List<CpuTime> times) {
    LongSummaryStatistics work() {
      return times.stream().mapToLong(CpuTime::workNanos).summaryStatistics();
    }

    double compilerShare() {
      return (double) times.stream().mapToLong(CpuTime::compilerNanos).sum()
          / (double) Math.max(1, work().getSum());
    }

    /**
     * Starved processes batch more and so look better. At this pace half of the machine is idle.
     */
    long relaxedNanosEach() {
      return 2 * work().getSum() / Runtime.getRuntime().availableProcessors() / watermarks;
    }
  }

  private ScaleRunner(Traffic<?> traffic, int shards, String folder, TaskManagers cluster)
      throws Exception {
    this.traffic = traffic;
    this.shards = shards;
    this.folder = folder;
    this.cluster = cluster;
    dials = new Dials(folder);
    job = submit(traffic).getJobExecutionResult();
  }

  /**
   * Takes the file for the result, the case, the shards, whether they are pinned, whether it is
   * quick, and flags.
   */
  public static void main(String[] args) {
    Path folder = requireNonNull(Path.of(args[0]).getParent());
    int shards = Integer.parseInt(args[2]);
    ChildJvm.exitWith(
        Path.of(args[0]),
        () -> {
          Traffic<?> traffic = ScaleCase.valueOf(args[1]).traffic(shards);
          try (TaskManagers cluster =
              new TaskManagers(
                  shards,
                  Boolean.parseBoolean(args[3]),
                  List.of(args).subList(5, args.length),
                  folder)) {
            return new ScaleRunner(traffic, shards, folder.toString(), cluster)
                .measure(Boolean.parseBoolean(args[4]));
          }
        });
  }

  private <E extends Workload.Event> JobClient submit(Traffic<E> typed) throws Exception {
    Configuration config = cluster.client();
    Map.of(
            "parallelism.default", Integer.toString(shards),
            "tsp.shards", Integer.toString(shards),
            "tsp.workers", "1",
            "pipeline.object-reuse", "true",
            "restart-strategy.type", "none",
            "execution.checkpointing.interval", "1 d",
            "execution.checkpointing.min-pause", "1 d",
            "execution.checkpointing.checkpoints-after-tasks-finish", "false")
        .forEach(config::setString);
    StreamExecutionEnvironment env = new StreamExecutionEnvironment(config);
    DataStream<E> events =
        env.fromSource(
            new TrafficSource<>(typed, folder),
            WatermarkStrategy.noWatermarks(),
            "events",
            typed.type());
    typed.outcomes(events).sinkTo(new DialSink<>(folder));
    return env.executeAsync("scale");
  }

  private Figures measure(boolean quick) throws Exception {
    int watermarks = quick ? QUICK_WATERMARKS : MEASURED_WATERMARKS / shards;
    long nanosEach = quick ? run(watermarks, 0).relaxedNanosEach() : warmUp();
    Stretch paced = run(watermarks, nanosEach);
    // This comes last, as the wall clock cannot leave the compilers out.
    Stretch full = run(watermarks, 0);
    dials.stop();
    job.get();
    Digest digest = new Digest();
    for (int shard = 0; shard < shards; shard++) {
      digest.merge(
          InstantiationUtil.deserializeObject(
              Files.readAllBytes(DialSink.digestOf(folder, shard)), getClass().getClassLoader()));
    }
    cluster.close();
    return new Figures(
        1e9 * (double) paced.events / (double) Math.max(1, paced.work().getMax()),
        (double) paced.hops / watermarks,
        (double) paced.work().getSum() / 1e3 / (double) paced.events,
        1e9 * (double) full.events / (double) full.nanos,
        paced.compilerShare(),
        sent(),
        digest.equals(traffic.replay(sent())));
  }

  /**
   * Returns the time for each watermark at which to measure. It runs at that pace and at full speed
   * in turn, as shards that wait take other paths, which would be compiled during the measurement.
   */
  private long warmUp() throws Exception {
    for (int looks = 1; ; looks++) {
      Stretch full = run(WATERMARKS_PER_LOOK, 0);
      Stretch paced = run(WATERMARKS_PER_LOOK, full.relaxedNanosEach());
      boolean isCalm = Math.max(full.compilerShare(), paced.compilerShare()) < CALM_SHARE;
      if ((isCalm && looks >= LEAST_LOOKS) || looks == MOST_LOOKS) {
        return paced.relaxedNanosEach();
      }
    }
  }

  private Stretch run(int watermarks, long nanosEach) throws Exception {
    long eventsBefore = sent();
    long hopsBefore = hops();
    List<CpuTime> before = cluster.times();
    long start = System.nanoTime();
    dials.allow(watermarks, nanosEach);
    while (IntStream.range(0, shards).anyMatch(shard -> dials.eventsOf(shard) < sent())) {
      if (job.isDone()) {
        job.get();
        throw new IllegalStateException("The job ended before it was measured");
      }
      Thread.sleep(5);
    }
    long nanos = System.nanoTime() - start;
    List<CpuTime> after = cluster.times();
    return new Stretch(
        watermarks,
        sent() - eventsBefore,
        nanos,
        hops() - hopsBefore,
        IntStream.range(0, shards).mapToObj(at -> after.get(at).minus(before.get(at))).toList());
  }

  private long sent() {
    return dials.allowed() * traffic.eventsPerShard() * shards;
  }

  private long hops() {
    return IntStream.range(0, shards).mapToLong(dials::hopsOf).max().orElseThrow();
  }
}

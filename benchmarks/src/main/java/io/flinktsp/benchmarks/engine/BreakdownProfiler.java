package io.flinktsp.benchmarks.engine;

import static java.util.Objects.requireNonNull;

import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.Arrays;
import java.util.EnumMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import jdk.jfr.Recording;
import jdk.jfr.consumer.RecordedEvent;
import jdk.jfr.consumer.RecordedFrame;
import jdk.jfr.consumer.RecordingFile;
import org.jspecify.annotations.Nullable;
import org.openjdk.jmh.infra.BenchmarkParams;
import org.openjdk.jmh.infra.IterationParams;
import org.openjdk.jmh.profile.InternalProfiler;
import org.openjdk.jmh.results.AggregationPolicy;
import org.openjdk.jmh.results.IterationResult;
import org.openjdk.jmh.results.ScalarResult;

/**
 * TStream's breakdown of where the time goes, from Flight Recorder's samples of running threads, so
 * that the code measured needs no clock in it. A parked thread is not sampled.
 */
public final class BreakdownProfiler implements InternalProfiler {
  /** TStream's parts, less remote memory access, which needs hardware counters and two sockets. */
  enum Part {
    /** Running a transaction: its function and its access to rows. */
    USEFUL("Worker.run"),
    /** Waiting for another thread, or looking for work. */
    SYNC(
        "Team.await",
        "ChainSchedule.idle",
        "ChainSchedule.takeOrSteal",
        "HelperGroup.awaitLeaving"),
    /** Keeping the order: locks, versions, partitions or chains. */
    LOCK("OrderedScheme.", "VersionScheme.", "PartitionScheme.", "ChainSchedule."),
    /** Pre-processing, ordering, finding rows and emitting. */
    OTHERS("Rig.runBatch");

    @SuppressWarnings("ImmutableEnumChecker") // List.of
    private final List<String> methods;

    Part(String... methods) {
      this.methods = List.of(methods);
    }
  }

  private @Nullable Recording recording;

  @Override
  public String getDescription() {
    return "Shares of useful work, synchronization, locking and all else";
  }

  @Override
  public void beforeIteration(BenchmarkParams benchmark, IterationParams iteration) {
    recording = new Recording();
    recording.enable("jdk.ExecutionSample").withPeriod(Duration.ofMillis(2));
    recording.start();
  }

  @Override
  public List<ScalarResult> afterIteration(
      BenchmarkParams benchmark, IterationParams iteration, IterationResult result) {
    Map<Part, Integer> counts = new EnumMap<>(Part.class);
    for (RecordedEvent sample : stop()) {
      partOf(sample).ifPresent(part -> counts.merge(part, 1, Integer::sum));
    }
    int total = Math.max(1, counts.values().stream().mapToInt(Integer::intValue).sum());
    return Arrays.stream(Part.values())
        .map(
            part ->
                new ScalarResult(
                    part.name(),
                    100.0 * counts.getOrDefault(part, 0) / total,
                    "%",
                    AggregationPolicy.AVG))
        .toList();
  }

  /** The innermost frame that is known decides. */
  private static Optional<Part> partOf(RecordedEvent sample) {
    for (RecordedFrame frame : sample.getStackTrace().getFrames()) {
      String type = frame.getMethod().getType().getName();
      String method = type.substring(type.lastIndexOf('.') + 1) + "." + frame.getMethod().getName();
      for (Part part : Part.values()) {
        if (part.methods.stream().anyMatch(method::startsWith)) {
          return Optional.of(part);
        }
      }
    }
    return Optional.empty();
  }

  private List<RecordedEvent> stop() {
    try (Recording finished = requireNonNull(recording)) {
      finished.stop();
      Path file = Files.createTempFile("breakdown", ".jfr");
      try {
        finished.dump(file);
        return RecordingFile.readAllEvents(file);
      } finally {
        Files.delete(file);
      }
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }
}

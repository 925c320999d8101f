package io.flinktsp.examples.faults;

import io.flinktsp.examples.processes.JobFiles;
import io.flinktsp.examples.processes.ProcessBroker;
import io.flinktsp.examples.processes.ProcessCluster;
import io.flinktsp.savepoint.CommandLog;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import java.util.concurrent.Callable;
import java.util.stream.Stream;

/** One history of {@link MixJob}, through any number of stops and clusters, and its check. */
class Run {
  private final Bed bed;
  private final Path folder;
  private final long numbers;
  private final boolean logs;

  /** The committed files whose payments have been counted. Such a file never changes. */
  private final Set<Path> counted = new HashSet<>();

  private long payments;

  /** Null if the job writes only files. */
  private Topic topic;

  private ProcessCluster cluster;
  private Layout layout;
  private String job;

  /** The savepoint or checkpoint from which the next start goes on, or null before the first. */
  private String snapshot;

  Run(Bed bed, long numbers, boolean logs) throws IOException {
    this.bed = bed;
    this.numbers = numbers;
    this.logs = logs;
    folder = Files.createTempDirectory(bed.folder(), "run");
  }

  /** Makes the job write a new topic as well as its files. Comes before the first start. */
  void writeTo(ProcessBroker broker) throws Exception {
    topic = Topic.create(broker, folder.getFileName().toString());
  }

  Topic topic() {
    return topic;
  }

  /** Returns the main class, the jar and the arguments, as Flink's client takes them. */
  List<Object> program() {
    List<Object> program =
        new ArrayList<>(
            List.of("--class", MixJob.class.getName(), bed.jar(), folder, numbers, logs));
    if (topic != null) {
      program.addAll(List.of(topic.broker().address(), topic.name()));
    }
    return program;
  }

  /** Starts the job, from its savepoint or checkpoint if it has run before. */
  void start(ProcessCluster on, Layout next) throws Exception {
    layout = next;
    List<Object> arguments =
        new ArrayList<>(
            List.of(
                "-Dtsp.shards=" + layout.shards(),
                "-Dtsp.cache.rows=64",
                "-Dparallelism.default=" + layout.parallelism(),
                "-Dstate.backend.type=" + layout.backend(),
                "-Dexecution.checkpointing.dir=" + folder.resolve("checkpoints").toUri()));
    if (snapshot != null) {
      arguments.addAll(List.of("--fromSavepoint", snapshot));
    }
    arguments.addAll(program());
    cluster = on;
    job = cluster.submit(arguments.toArray());
  }

  void stop() throws Exception {
    snapshot = cluster.stop(job, folder.resolve("savepoints"));
    cluster.awaitSuccess(job);
  }

  /** Ends the job with its JobManager, and finds its latest checkpoint as an operator would. */
  void killJobManager() throws Exception {
    cluster.killAndReplaceJobManager();
    try (Stream<Path> folders = Files.list(folder.resolve("checkpoints").resolve(job))) {
      snapshot =
          folders
              .filter(checkpoint -> Files.exists(checkpoint.resolve("_metadata")))
              .max(Comparator.comparingLong(Run::idOf))
              .orElseThrow(() -> new AssertionError("The job " + job + " left no checkpoint"))
              .toUri()
              .toString();
    }
  }

  void killBroker() throws Exception {
    topic.broker().killAndRestart();
  }

  Layout layout() {
    return layout;
  }

  ProcessCluster cluster() {
    return cluster;
  }

  /** Returns one of the files by which the job is steered. */
  Path flag(String name) {
    return folder.resolve(name);
  }

  /** Waits for two more checkpoints, of which the second has surely begun after this call. */
  void awaitProgress() throws Exception {
    long completed = cluster.checkpoints(job, "completed");
    await("two checkpoints", () -> cluster.checkpoints(job, "completed") >= completed + 2);
  }

  /** Does something, and waits for the job to fail over because of it. */
  void failOver(Callable<?> cause) throws Exception {
    long restored = cluster.checkpoints(job, "restored");
    cause.call();
    await("a restore", () -> cluster.checkpoints(job, "restored") > restored);
  }

  /** Does something, and waits for a checkpoint to expire because of it. */
  void expireCheckpoint(Callable<?> cause) throws Exception {
    long earlier = cluster.lastExpiredCheckpoint(job);
    cause.call();
    await("a checkpoint to expire", () -> cluster.lastExpiredCheckpoint(job) > earlier);
  }

  /** Returns about how much of the run is committed, from 0 to 1. */
  double progress() throws IOException {
    for (Path file : JobFiles.committedFiles(folder.resolve("output"))) {
      if (counted.add(file)) {
        payments +=
            Files.readAllLines(file).stream().filter(line -> line.startsWith("pay ")).count();
      }
    }
    return 2.0 * (double) payments / (double) numbers;
  }

  /** Lets the job run to its end, checks all that it wrote, and returns how many lines that is. */
  int finish() throws Exception {
    Files.write(flag(MixJob.HURRY), new byte[0]);
    cluster.awaitSuccess(job);
    List<String> lines = lines();
    History.check(lines);
    List<String> expected = Reference.linesOf(numbers);
    Lines.requireSame(expected, lines, folder.toString());
    if (topic != null) {
      Lines.requireSame(expected, topic.committedLines(), "the topic " + topic.name());
      topic.delete();
    }
    if (logs) {
      checkLog(lines);
    }
    return lines.size();
  }

  /** The log has each transaction once, in the order of time. */
  private void checkLog(List<String> lines) throws IOException {
    List<Long> timestamps = new ArrayList<>();
    CommandLog.at(folder.resolve("log").toString())
        .forEach(entry -> timestamps.add(entry.timestamp()));
    long outcomes =
        lines.stream()
            .filter(
                line ->
                    line.matches(
                        "(list|pay|sample|forward|count|lease|remind|bill|evict|toll|close|inspect) .*"))
            .count();
    if (timestamps.size() != outcomes
        || !timestamps.equals(timestamps.stream().sorted().toList())) {
      throw new AssertionError(
          "The log in %s has %d commands for %d outcomes, or is out of order"
              .formatted(folder, timestamps.size(), outcomes));
    }
  }

  private static long idOf(Path checkpoint) {
    return Long.parseLong(checkpoint.getFileName().toString().substring("chk-".length()));
  }

  private List<String> lines() throws IOException {
    return JobFiles.committedLines(folder.resolve("output"));
  }

  private void await(String what, Callable<Boolean> condition) throws Exception {
    cluster.await(job, what, condition);
  }
}

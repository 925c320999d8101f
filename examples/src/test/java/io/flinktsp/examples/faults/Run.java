package io.flinktsp.examples.faults;

import io.flinktsp.examples.processes.JobFiles;
import io.flinktsp.examples.processes.ProcessCluster;
import io.flinktsp.savepoint.CommandLog;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.Callable;

/** One history of {@link MixJob}, through any number of stops and clusters, and its check. */
final class Run {
  private final Bed bed;
  private final Path folder;
  private final long numbers;
  private final boolean logs;

  private ProcessCluster cluster;
  private String job;
  private String savepoint;

  Run(Bed bed, long numbers, boolean logs) throws IOException {
    this.bed = bed;
    this.numbers = numbers;
    this.logs = logs;
    folder = Files.createTempDirectory(bed.folder(), "run");
  }

  /** Starts the job, from its savepoint if it was stopped. */
  void start(ProcessCluster on, int shards, int parallelism, String backend) throws Exception {
    List<Object> arguments =
        new ArrayList<>(
            List.of(
                "-Dtsp.shards=" + shards,
                "-Dtsp.cache.rows=64",
                "-Dparallelism.default=" + parallelism,
                "-Dstate.backend.type=" + backend,
                "-Dexecution.checkpointing.dir=" + folder.resolve("checkpoints").toUri()));
    if (savepoint != null) {
      arguments.addAll(List.of("--fromSavepoint", savepoint));
    }
    arguments.addAll(List.of("--class", MixJob.class.getName(), bed.jar(), folder, numbers, logs));
    cluster = on;
    job = cluster.submit(arguments.toArray());
  }

  void stop() throws Exception {
    savepoint = cluster.stop(job, folder.resolve("savepoints"));
    cluster.awaitSuccess(job);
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

  void awaitExpiry() throws Exception {
    await("a checkpoint to expire", () -> cluster.expiredCheckpoints(job) > 0);
  }

  /** Returns about how much of the run is committed, from 0 to 1. */
  double progress() throws IOException {
    return (double) lines().stream().filter(line -> line.startsWith("pay ")).count()
        * 2
        / (double) numbers;
  }

  /** Lets the job run to its end, checks all that it wrote, and returns how many lines that is. */
  int finish() throws Exception {
    Files.write(flag(MixJob.HURRY), new byte[0]);
    cluster.awaitSuccess(job);
    List<String> lines = lines();
    History.check(lines);
    Map<String, Integer> surplus = new HashMap<>();
    lines.forEach(line -> surplus.merge(line, 1, Integer::sum));
    Reference.linesOf(numbers).forEach(line -> surplus.merge(line, -1, Integer::sum));
    surplus.values().removeIf(count -> count == 0);
    if (!surplus.isEmpty()) {
      throw new AssertionError(
          "%d lines in %s are too many or too few, such as %s"
              .formatted(surplus.size(), folder, surplus.entrySet().stream().limit(10).toList()));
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
        lines.stream().filter(line -> line.matches("(list|pay|sample|forward|count) .*")).count();
    if (timestamps.size() != outcomes
        || !timestamps.equals(timestamps.stream().sorted().toList())) {
      throw new AssertionError(
          "The log in %s has %d commands for %d outcomes, or is out of order"
              .formatted(folder, timestamps.size(), outcomes));
    }
  }

  private List<String> lines() throws IOException {
    return JobFiles.committedLines(folder.resolve("output"));
  }

  private void await(String what, Callable<Boolean> condition) throws Exception {
    cluster.await(job, what, condition);
  }
}

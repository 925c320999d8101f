package io.flinktsp.benchmarks.jobs;

import io.flinktsp.benchmarks.trial.Measurement;
import io.flinktsp.benchmarks.trial.Trial;
import io.flinktsp.benchmarks.trial.TrialRunner;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import org.apache.flink.util.FileUtils;
import org.apache.flink.util.InstantiationUtil;

/** Runs each trial in a fresh JVM with the same flags, and with a fresh Redis if it needs one. */
final class Launcher {
  /** How much longer than its warm-up and measurement a trial may take before it counts as hung. */
  private static final Duration GRACE = Duration.ofMinutes(5);

  private static final List<String> JVM_FLAGS =
      List.of(
          "-Xms2g",
          "-Xmx2g",
          "-XX:+UseG1GC",
          "-XX:+ExitOnOutOfMemoryError",
          "--add-opens=java.base/java.util=ALL-UNNAMED",
          "--add-opens=java.base/java.lang=ALL-UNNAMED");

  private final List<String> extraJvmArguments;

  Launcher(List<String> extraJvmArguments) {
    this.extraJvmArguments = extraJvmArguments;
  }

  Measurement run(Trial trial) throws IOException, InterruptedException {
    Path folder = Files.createTempDirectory("flink-tsp-benchmark");
    try {
      if (!trial.system().usesRedis()) {
        return run(trial, folder, 0);
      }
      try (RedisServer redis = RedisServer.start(RedisServer.find().orElseThrow(), folder)) {
        return run(trial, folder, redis.port());
      }
    } finally {
      FileUtils.deleteDirectoryQuietly(folder.toFile());
    }
  }

  private Measurement run(Trial trial, Path folder, int redisPort)
      throws IOException, InterruptedException {
    Path input = Files.write(folder.resolve("trial"), InstantiationUtil.serializeObject(trial));
    Path output = folder.resolve("measurement");
    List<String> command = new ArrayList<>();
    command.add(Path.of(System.getProperty("java.home"), "bin", "java").toString());
    command.addAll(JVM_FLAGS);
    command.add("-Djava.io.tmpdir=" + folder);
    for (String argument : extraJvmArguments) {
      command.add(
          argument
              .replace("{case}", trial.ledgerCase().toString())
              .replace("{system}", trial.system().toString()));
    }
    command.addAll(
        List.of("-cp", System.getProperty("java.class.path"), TrialRunner.class.getName()));
    command.addAll(List.of(input.toString(), output.toString(), String.valueOf(redisPort)));

    Duration limit = trial.warmUp().plus(trial.measured()).plus(GRACE);
    ProcessBuilder builder =
        new ProcessBuilder(command)
            .redirectOutput(ProcessBuilder.Redirect.INHERIT)
            .redirectError(ProcessBuilder.Redirect.INHERIT);
    try (Child jvm = new Child(builder)) {
      int status =
          jvm.await(limit)
              .orElseThrow(
                  () -> new IOException("its JVM still ran after " + limit.toSeconds() + " s"));
      if (status != 0) {
        throw new IOException("its JVM exited with status " + status);
      }
      return InstantiationUtil.deserializeObject(
          Files.readAllBytes(output), getClass().getClassLoader());
    } catch (ClassNotFoundException e) {
      throw new IOException("the benchmarks were rebuilt while they ran", e);
    }
  }
}

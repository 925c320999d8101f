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

  private static final long SLOWEST_FILL_PER_SECOND = 10_000;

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
    List<String> flags = new ArrayList<>();
    for (String argument : extraJvmArguments) {
      flags.add(
          argument
              .replace("{case}", trial.ledgerCase().toString())
              .replace("{system}", trial.system().toString()));
    }
    return new FreshJvm(trial.ledgerCase().heap(), flags, folder)
        .run(
            TrialRunner.class,
            List.of(input.toString(), String.valueOf(redisPort)),
            trial
                .warmUp()
                .plus(trial.measured())
                .plus(GRACE)
                .plusSeconds(trial.ledgerCase().fill() / SLOWEST_FILL_PER_SECOND),
            Measurement.class);
  }
}

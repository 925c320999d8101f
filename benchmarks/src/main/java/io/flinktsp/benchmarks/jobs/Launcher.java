package io.flinktsp.benchmarks.jobs;

import io.flinktsp.benchmarks.trial.Contender;
import io.flinktsp.benchmarks.trial.Measurement;
import io.flinktsp.benchmarks.trial.Trial;
import io.flinktsp.benchmarks.trial.TrialRunner;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import org.apache.flink.util.FileUtils;
import org.apache.flink.util.InstantiationUtil;
import org.jspecify.annotations.Nullable;

/** Runs each trial in a fresh JVM with the same flags, and with a fresh server if it needs one. */
final class Launcher {
  /** How much longer than its warm-up and measurement a trial may take before it counts as hung. */
  private static final Duration GRACE = Duration.ofMinutes(7);

  private static final Duration LARGE_FILL = Duration.ofMinutes(20);

  private final List<String> extraJvmArguments;

  Launcher(List<String> extraJvmArguments) {
    this.extraJvmArguments = extraJvmArguments;
  }

  Measurement run(Trial trial) throws IOException, InterruptedException {
    Path folder = Files.createTempDirectory("flink-tsp-benchmark");
    try (Server server = serverFor(trial.system(), folder)) {
      return run(trial, folder, server == null ? 0 : server.port());
    } finally {
      FileUtils.deleteDirectoryQuietly(folder.toFile());
    }
  }

  private Measurement run(Trial trial, Path folder, int port)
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
            List.of(input.toString(), String.valueOf(port)),
            trial
                .warmUp()
                .plus(trial.measured())
                .plus(GRACE)
                .plus(trial.ledgerCase().isLarge() ? LARGE_FILL : Duration.ZERO),
            Measurement.class);
  }

  /** Returns what to do about a system whose server is not installed. */
  static Optional<String> missingServerOf(Contender system) {
    if (system.usesRedis() && RedisServer.find().isEmpty()) {
      return Optional.of(RedisServer.HOW_TO_INSTALL);
    }
    return system == Contender.POSTGRES && PostgresServer.find().isEmpty()
        ? Optional.of(PostgresServer.HOW_TO_INSTALL)
        : Optional.empty();
  }

  private static @Nullable Server serverFor(Contender system, Path folder)
      throws IOException, InterruptedException {
    if (system.usesRedis()) {
      return RedisServer.start(RedisServer.find().orElseThrow(), folder);
    }
    return system == Contender.POSTGRES
        ? PostgresServer.start(PostgresServer.find().orElseThrow())
        : null;
  }
}

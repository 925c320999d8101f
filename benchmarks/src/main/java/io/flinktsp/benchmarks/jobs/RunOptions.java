package io.flinktsp.benchmarks.jobs;

import static java.util.Objects.requireNonNull;

import com.fasterxml.jackson.databind.ObjectMapper;
import io.flinktsp.benchmarks.trial.Case;
import io.flinktsp.benchmarks.trial.Contender;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine;
import picocli.CommandLine.Model.CommandSpec;
import picocli.CommandLine.Option;
import picocli.CommandLine.ParameterException;
import picocli.CommandLine.Spec;

/** The options that the whole-job benchmarks share. */
final class RunOptions {
  private static final int MAX_SECONDS = 3_600;

  private static final double WARM_UP_SECONDS = 30;

  @Spec(Spec.Target.MIXEE)
  @Nullable CommandSpec spec;

  @Option(names = "--case", paramLabel = "CASE", description = "Any of ${COMPLETION-CANDIDATES}.")
  Set<Case> cases = new LinkedHashSet<>();

  @Option(
      names = "--system",
      paramLabel = "SYSTEM",
      description = "Any of ${COMPLETION-CANDIDATES}.")
  Set<Contender> systems = new LinkedHashSet<>();

  @Option(names = "--json", paramLabel = "FILE", description = "Writes the figures to a file.")
  @Nullable Path json;

  @Option(names = "--charts", paramLabel = "DIR", description = "Draws charts into a folder.")
  @Nullable Path charts;

  @Option(names = "--repeats", paramLabel = "N", description = "Runs of each system (default: 3).")
  @Nullable Integer repeats;

  @Option(
      names = "--warm-up",
      paramLabel = "SECONDS",
      description = "The most to wait for the JVM to have done compiling (default: 30).")
  @Nullable Double warmUpSeconds;

  @Option(
      names = "--seconds",
      paramLabel = "SECONDS",
      description = "Measured (default: 3, or 6 for latency; ten times that on large and tpcc).")
  @Nullable Double seconds;

  @Option(
      names = "--quick",
      description =
          "Checks that all runs and is right, with figures that mean little: by default one run of a second on cheap.")
  boolean quick;

  @Option(
      names = "--jvm-arg",
      parameterConsumer = JvmArgument.class,
      paramLabel = "ARG",
      description = "An argument for each run's JVM, in which {case} and {system} are filled in.")
  List<String> jvmArguments = new ArrayList<>();

  @Option(names = "-D", paramLabel = "KEY=VALUE", description = "A Flink setting for each run.")
  Map<String, String> settings = new LinkedHashMap<>();

  private final double usualSeconds;

  /** Takes the default length of the measurement. */
  RunOptions(double usualSeconds) {
    this.usualSeconds = usualSeconds;
  }

  /** Refuses bad options now, rather than after minutes of measuring. */
  void check() throws IOException {
    require(repeats() >= 1, "--repeats must be at least 1, but is " + repeats);
    require(
        warmUpSeconds == null || (warmUpSeconds >= 0 && warmUpSeconds <= MAX_SECONDS),
        "--warm-up must be from 0 to %d, but is %s".formatted(MAX_SECONDS, warmUpSeconds));
    require(
        seconds == null || (seconds >= 0.01 && seconds <= MAX_SECONDS),
        "--seconds must be from 0.01 to %d, but is %s".formatted(MAX_SECONDS, seconds));
    if (charts != null) {
      require(
          !Files.isRegularFile(charts), "--charts needs a folder, but " + charts + " is a file");
      Files.createDirectories(charts);
    }
    if (json != null) {
      require(!Files.isDirectory(json), "--json needs a file, but " + json + " is a folder");
      Path folder = json.toAbsolutePath().getParent();
      if (folder != null && !Files.isDirectory(folder)) {
        Files.createDirectories(folder);
      }
    }
  }

  void require(boolean condition, String message) {
    if (!condition) {
      throw new ParameterException(commandLine(), message);
    }
  }

  CommandLine commandLine() {
    return requireNonNull(spec).commandLine();
  }

  List<String> jvmFlags() {
    return quick
        ? Stream.concat(Stream.of(FreshJvm.UNTOUCHED_HEAP), jvmArguments.stream()).toList()
        : jvmArguments;
  }

  int repeats() {
    return repeats != null ? repeats : quick ? 1 : 3;
  }

  Duration warmUp() {
    return duration(warmUpSeconds != null ? warmUpSeconds : quick ? 0.5 : WARM_UP_SECONDS);
  }

  Duration measured(Case ledgerCase) {
    return duration(
        seconds != null ? seconds : quick ? 1 : usualSeconds * ledgerCase.checkpointSeconds());
  }

  void writeJson(List<Map<String, Object>> rows) throws IOException {
    if (json != null) {
      Files.writeString(
          json,
          new ObjectMapper().writerWithDefaultPrettyPrinter().writeValueAsString(rows) + "\n");
    }
  }

  private static Duration duration(double seconds) {
    return Duration.ofMillis(Math.round(seconds * 1_000));
  }
}

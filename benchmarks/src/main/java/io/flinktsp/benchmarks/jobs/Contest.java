package io.flinktsp.benchmarks.jobs;

import io.flinktsp.benchmarks.trial.Case;
import io.flinktsp.benchmarks.trial.Contender;
import io.flinktsp.benchmarks.trial.Measurement;
import io.flinktsp.benchmarks.trial.Trial;
import io.flinktsp.examples.workloads.Cost;
import java.io.IOException;
import java.io.PrintWriter;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.EnumMap;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import picocli.CommandLine.ExitCode;

/** Runs the trials of one command, reports progress, and remembers what went wrong. */
final class Contest {
  private final RunOptions options;
  private final Map<String, String> settings;
  private final Launcher launcher;
  private final PrintWriter log;
  private final Map<Case, Cost> costs = new EnumMap<>(Case.class);
  private final Set<String> faults = new LinkedHashSet<>();
  private final Set<String> notes = new HashSet<>();

  /** Starts a contest in which the user's settings override {@code defaultSettings}. */
  Contest(RunOptions options, Map<String, String> defaultSettings) {
    this.options = options;
    this.settings = new LinkedHashMap<>(defaultSettings);
    this.settings.putAll(options.settings);
    this.launcher = new Launcher(options.jvmFlags());
    this.log = options.commandLine().getErr();
  }

  /**
   * A system to run.
   *
   * @param parallelisms those to try in the first repeat; the others use the best
   * @param rate the events to send each second, or 0 for as many as it takes
   */
  record Entrant(Contender system, List<Integer> parallelisms, double rate) {
    static Entrant flatOut(Contender system) {
      return new Entrant(system, system.parallelisms(), 0);
    }
  }

  /**
   * Runs the entrants in turn, over and over, so that a slow spell of the machine hits all alike.
   * One that fails is left out of the result.
   */
  List<Series> run(Case ledgerCase, List<Entrant> entrants, int repeats)
      throws InterruptedException {
    Map<Entrant, Series> results = new LinkedHashMap<>();
    List<Entrant> remaining = new ArrayList<>(entrants);
    remaining.removeIf(entrant -> isLeftOut(entrant.system, ledgerCase));
    for (int repeat = 0; repeat < repeats; repeat++) {
      for (Entrant entrant : List.copyOf(remaining)) {
        try {
          Series series = results.get(entrant);
          if (series == null) {
            results.put(entrant, firstRun(ledgerCase, entrant));
          } else {
            series.runs().add(runOnce(ledgerCase, entrant, series.parallelism()));
          }
        } catch (IOException e) {
          faults.add("%s failed on %s: %s".formatted(entrant.system, ledgerCase, e.getMessage()));
          remaining.remove(entrant);
          results.remove(entrant);
        }
      }
    }
    return List.copyOf(results.values());
  }

  /** Reports the faults, and returns the command's exit status. */
  int finish() {
    faults.forEach(fault -> log.println("error: " + fault));
    log.flush();
    return faults.isEmpty() ? ExitCode.OK : ExitCode.SOFTWARE;
  }

  private Series firstRun(Case ledgerCase, Entrant entrant)
      throws IOException, InterruptedException {
    List<Series> tries = new ArrayList<>();
    for (int parallelism : entrant.parallelisms) {
      Measurement run = runOnce(ledgerCase, entrant, parallelism);
      tries.add(new Series(ledgerCase, entrant.system, parallelism, new ArrayList<>(List.of(run))));
    }
    return tries.stream().max(Comparator.comparingDouble(Series::eventsPerSecond)).orElseThrow();
  }

  private Measurement runOnce(Case ledgerCase, Entrant entrant, int parallelism)
      throws IOException, InterruptedException {
    // Calibrated once, so that every system does the same number of steps.
    Cost cost = costs.computeIfAbsent(ledgerCase, key -> Cost.ofMicros(key.costMicros()));
    Measurement run =
        launcher.run(
            new Trial(
                ledgerCase,
                entrant.system,
                parallelism,
                cost,
                options.warmUp(),
                options.measured(ledgerCase),
                entrant.rate,
                settings));
    log.printf(
        Locale.ROOT,
        "%s, %s, parallelism %d: %,.0f events/s%n",
        ledgerCase,
        entrant.system,
        parallelism,
        run.eventsPerSecond());
    log.flush();
    if (entrant.system.mustMatchSerial() && !run.matchesSerial()) {
      faults.add("%s differs from the serial replay on %s".formatted(entrant.system, ledgerCase));
    }
    return run;
  }

  private boolean isLeftOut(Contender system, Case ledgerCase) {
    Optional<String> reason =
        ledgerCase.runsOn(system)
            ? Launcher.missingServerOf(system)
            : Optional.of(
                "%s is not written for %s, and is left out there.".formatted(system, ledgerCase));
    reason.filter(notes::add).ifPresent(log::println);
    log.flush();
    return reason.isPresent();
  }
}

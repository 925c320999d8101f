package io.flinktsp.benchmarks.answers;

import com.fasterxml.jackson.databind.ObjectMapper;
import io.flinktsp.benchmarks.jobs.FreshJvm;
import io.flinktsp.benchmarks.jobs.KafkaServer;
import io.flinktsp.benchmarks.jobs.PostgresServer;
import io.flinktsp.benchmarks.jobs.Server;
import io.flinktsp.benchmarks.trial.Latencies;
import java.io.IOException;
import java.io.PrintWriter;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.concurrent.Callable;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine;
import picocli.CommandLine.Command;
import picocli.CommandLine.ExitCode;
import picocli.CommandLine.Model.CommandSpec;
import picocli.CommandLine.Option;
import picocli.CommandLine.Spec;

/** Compares how soon a caller has a final answer. */
@Command(
    name = "answers",
    sortOptions = false,
    description =
        "Measures the time to a final answer at 1,000 requests a second, through a real broker.")
public final class AnswersCommand implements Callable<Integer> {
  private static final String ROW = "%-15s %9s %9s %9s %9s %12s %7s%n";

  @Spec CommandSpec spec = CommandSpec.create();

  @Option(
      names = "--system",
      paramLabel = "NAME",
      description = "One of ${COMPLETION-CANDIDATES}. Default: all.")
  List<Responder> systems = new ArrayList<>();

  @Option(
      names = "--checkpoint-interval",
      paramLabel = "SECONDS",
      description = "That of tsp, whose answers do not wait for it. Default: ${DEFAULT-VALUE}.")
  int checkpointSeconds = 10;

  @Option(
      names = "--quick",
      description = "Checks that each system runs and is right. Its figures mean little.")
  boolean quick;

  @Option(names = "--json", paramLabel = "FILE", description = "Also writes the figures to a file.")
  @Nullable Path json;

  @Override
  public Integer call() throws IOException, InterruptedException {
    CommandLine command = spec.commandLine();
    command.getOut().printf(ROW, "system", "p50 ms", "p99", "p99.9", "max", "top rate/s", "serial");
    List<Map<String, Object>> reports = new ArrayList<>();
    boolean allMatch = true;
    for (Responder system :
        systems.isEmpty() ? List.of(Responder.values()) : systems.stream().distinct().toList()) {
      if (system == Responder.POSTGRES && PostgresServer.find().isEmpty()) {
        command.getErr().println(PostgresServer.HOW_TO_INSTALL);
        continue;
      }
      // A server for each, or the first would warm it up for the others.
      try (Server server =
          system == Responder.POSTGRES
              ? PostgresServer.start(PostgresServer.find().orElseThrow())
              : new KafkaServer()) {
        AnswersRunner.Figures figures = run(system, server.port());
        allMatch &= figures.matchesSerial() || system == Responder.KAFKA_ECHO;
        reports.add(report(system, figures, command.getOut()));
      }
    }
    if (json != null) {
      new ObjectMapper().writerWithDefaultPrettyPrinter().writeValue(json.toFile(), reports);
    }
    return allMatch ? ExitCode.OK : ExitCode.SOFTWARE;
  }

  private AnswersRunner.Figures run(Responder system, int port)
      throws IOException, InterruptedException {
    return FreshJvm.inTemporaryFolder(
        "2g",
        AnswersRunner.class,
        List.of(
            system.name(),
            Integer.toString(port),
            quick ? "1" : "32",
            quick ? "1" : "30",
            Integer.toString(system == Responder.TSP ? checkpointSeconds : 1)),
        Duration.ofMinutes(15),
        AnswersRunner.Figures.class);
  }

  private static Map<String, Object> report(
      Responder system, AnswersRunner.Figures figures, PrintWriter out) {
    Map<String, Double> millis = Latencies.percentilesInMillis(figures.nanos());
    List<Object> cells = new ArrayList<>(List.of(system));
    millis.values().forEach(each -> cells.add(String.format(Locale.ROOT, "%.2f", each)));
    cells.add(String.format(Locale.ROOT, "%,d", figures.topRate()));
    cells.add(system == Responder.KAFKA_ECHO ? "-" : figures.matchesSerial() ? "yes" : "NO");
    out.printf(ROW, cells.toArray()).flush();

    Map<String, Object> fields = new LinkedHashMap<>();
    fields.put("case", "answers");
    fields.put("system", system);
    fields.put("eventsPerSecond", figures.doneRate());
    fields.put("matchesSerial", figures.matchesSerial());
    fields.put("offeredEventsPerSecond", AnswersRunner.RATE);
    fields.put("samples", figures.nanos().getTotalCount());
    fields.put("totalMillis", millis);
    fields.put("topEventsPerSecond", figures.topRate());
    return fields;
  }
}

package io.flinktsp.examples.faults;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.ObjectMapper;
import io.flinktsp.examples.processes.ClassArchives;
import io.flinktsp.examples.processes.JobFiles;
import io.flinktsp.examples.processes.ProcessBroker;
import io.flinktsp.examples.processes.ProcessCluster;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeSet;
import java.util.regex.MatchResult;
import java.util.regex.Pattern;
import org.apache.flink.metrics.reporter.MetricReporterFactory;
import org.apache.flink.util.FileUtils;

/**
 * Checks the dashboard and the alert rules against a Prometheus that scrapes {@link SymptomsJob}.
 */
public final class Monitoring {
  private static final Path FILES = Path.of("../monitoring");
  private static final Pattern METRIC = Pattern.compile("flink_\\w+");

  /** By alert, an operator that must raise it. The others take minutes or an outage to provoke. */
  private static final Map<String, String> EXPECTED =
      Map.ofEntries(
          Map.entry("TspWatermarkMissing", "stuck"),
          Map.entry("TspEventsHang", "stuck"),
          Map.entry("TspBacklogSpills", "stuck"),
          Map.entry("TspFrontierLags", "behind"),
          Map.entry("TspEventsLate", "behind"),
          Map.entry("TspTransactionsFail", "behind"),
          Map.entry("TspFrontierAhead", "ahead"),
          Map.entry("TspWorkersBusy", "busy"),
          Map.entry("TspHotRow", "busy"),
          Map.entry("TspCacheMisses", "busy"),
          Map.entry("TspShardsWait", "spread"),
          Map.entry("TspKafkaRecordsInParts", "outcomes"));

  private Monitoring() {}

  /** Takes the folder of a Flink distribution. */
  public static void main(String[] args) throws Exception {
    Path folder = Files.createTempDirectory("flink-tsp-monitoring");
    System.out.println("Working in " + folder);
    Bed bed = new Bed(folder, JobFiles.jarWith(folder, SymptomsJob.class));
    Path targets = Files.createDirectory(folder.resolve("targets"));
    // Over five minutes, the rates of so short a job would be too low.
    Path rules =
        Files.writeString(
            folder.resolve("alerts.yml"),
            Files.readString(FILES.resolve("alerts.yml")).replace("[5m]", "[10s]"));
    try (Prometheus prometheus = new Prometheus(folder, targets, rules);
        ProcessCluster cluster = cluster(folder, args[0], targets);
        ProcessBroker broker = bed.broker(args[0], ClassArchives.NONE)) {
      Topic topic = Topic.create(broker, "outcomes");
      String job =
          cluster.submit(
              "--class", SymptomsJob.class.getName(), bed.jar(), broker.address(), topic.name());
      List<String> faults = new ArrayList<>();
      Set<String> missing = new TreeSet<>(EXPECTED.keySet());
      try {
        cluster.await(
            job,
            "all series and alerts",
            () -> {
              faults.clear();
              checkDashboard(prometheus, faults);
              checkRules(prometheus, missing, faults);
              Thread.sleep(faults.isEmpty() ? 0 : 1000);
              return faults.isEmpty();
            });
      } finally {
        faults.forEach(System.err::println);
      }
    }
    System.out.printf(
        "Each panel has data, %d alerts were raised, and none for the healthy operator.%n",
        EXPECTED.size());
    FileUtils.deleteDirectory(folder.toFile());
  }

  private static void checkDashboard(Prometheus prometheus, List<String> faults)
      throws IOException {
    List<String> expressions =
        new ObjectMapper()
            .readTree(FILES.resolve("dashboard.json").toFile())
            .findValuesAsText("expr");
    if (expressions.isEmpty()) {
      faults.add("The dashboard has no queries");
    }
    for (String expression : expressions) {
      if (prometheus
          .query(expression.replace("$job", "symptoms").replace("$__rate_interval", "1m"))
          .isEmpty()) {
        faults.add("No data for " + expression);
      }
    }
  }

  /** Takes the expected alerts that are raised now out of those that are still missing. */
  private static void checkRules(Prometheus prometheus, Set<String> missing, List<String> faults)
      throws IOException {
    for (JsonNode rule : prometheus.rules()) {
      String name = rule.path("name").asText();
      if (!rule.path("health").asText().equals("ok")) {
        faults.add("Prometheus cannot evaluate " + rule);
      }
      for (String metric :
          METRIC.matcher(rule.path("query").asText()).results().map(MatchResult::group).toList()) {
        if (prometheus.query(metric).isEmpty()) {
          faults.add(name + " uses the unknown metric " + metric);
        }
      }
      for (JsonNode alert : rule.path("alerts")) {
        String operator = alert.at("/labels/operator_name").asText();
        if (operator.startsWith("healthy") || !EXPECTED.containsKey(name)) {
          faults.add(name + " is raised for " + operator);
        } else if (operator.contains(EXPECTED.get(name))) {
          missing.remove(name);
        }
      }
    }
    missing.forEach(name -> faults.add(name + " is not raised for " + EXPECTED.get(name)));
  }

  private static ProcessCluster cluster(Path folder, String distribution, Path targets)
      throws Exception {
    Path classes = folder.resolve("reporter");
    JobFiles.copyClasses(classes, LoopbackReporter.class);
    Files.writeString(
        Files.createDirectories(classes.resolve("META-INF/services"))
            .resolve(MetricReporterFactory.class.getName()),
        LoopbackReporter.class.getName());
    return new ProcessCluster(
        Files.createDirectory(folder.resolve("cluster")),
        List.of(
            "-cp",
            "%1$s/lib/*:%1$s/plugins/metrics-prometheus/*:%2$s".formatted(distribution, classes),
            Bed.logging()),
        ClassArchives.NONE,
        """
        execution.checkpointing.dir: '%s'
        metrics.reporter.prom.factory.class: %s
        metrics.reporter.prom.targets: '%s'
        """
            .formatted(
                folder.resolve("checkpoints").toUri(), LoopbackReporter.class.getName(), targets));
  }
}

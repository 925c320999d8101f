package io.flinktsp.examples.faults;

import io.flinktsp.examples.processes.ClassArchives;
import io.flinktsp.examples.processes.JobFiles;
import io.flinktsp.examples.processes.ProcessBroker;
import io.flinktsp.examples.processes.ProcessCluster;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.StringJoiner;
import org.apache.flink.util.FileUtils;

/**
 * The folder in which a check keeps its job jar, its clusters and its runs. A failure leaves it.
 */
record Bed(Path folder, Path jar) {
  static final int SLOTS = 4;

  private static final String SETTINGS =
      """
      taskmanager.numberOfTaskSlots: %d
      execution.checkpointing.tolerable-failed-checkpoints: 1000
      execution.checkpointing.incremental: true
      execution.checkpointing.externalized-checkpoint-retention: RETAIN_ON_CANCELLATION
      restart-strategy.fixed-delay.attempts: 1000
      restart-strategy.fixed-delay.delay: 500ms
      # A barrier waits behind the buffers of the aligned edges, which after an outage are all full.
      taskmanager.memory.segment-size: 4kb
      # With these, TaskManagers soon find a new JobManager and free the old one's slots.
      cluster.registration.error-delay: 500
      taskmanager.slot.timeout: 3s
      # What the JobManager remembers of old jobs would pass for a leak.
      jobstore.max-capacity: 5
      """
          .formatted(SLOTS / 2);

  static Bed make() throws Exception {
    Path folder = Files.createTempDirectory("flink-tsp-faults");
    System.out.println("Working in " + folder);
    return new Bed(
        folder,
        JobFiles.jarWith(
            folder, Mix.class, Leases.class, Tolls.class, MixJob.class, AnswersJob.class));
  }

  /** Starts a session cluster from a Flink distribution's folder. */
  ProcessCluster cluster(String distribution, Timeouts timeouts, ClassArchives archives)
      throws IOException {
    return new ProcessCluster(
        Files.createTempDirectory(folder, "cluster"),
        List.of(
            "-cp",
            distribution + "/lib/*",
            logging(),
            "--add-opens=java.base/java.util.concurrent=ALL-UNNAMED",
            "--add-opens=java.base/java.util.concurrent.atomic=ALL-UNNAMED",
            "--add-opens=java.base/java.time=ALL-UNNAMED",
            // With these, a collection leaves only what is live, and the heap adds no new pages.
            "-XX:SoftRefLRUPolicyMSPerMB=0",
            "-XX:MarkSweepDeadRatio=0",
            "-Xms512m",
            "-XX:+AlwaysPreTouch"),
        archives,
        SETTINGS
            + "heartbeat.timeout: %ds\n".formatted(timeouts.heartbeat().toSeconds())
            + "execution.checkpointing.timeout: %ds\n"
                .formatted(timeouts.checkpoint().toSeconds()));
  }

  /** Starts a Kafka broker, which borrows Log4j from a Flink distribution's folder. */
  ProcessBroker broker(String distribution, ClassArchives archives) throws Exception {
    StringJoiner classPath = new StringJoiner(":");
    try (var jars = Files.newDirectoryStream(Path.of(distribution, "lib"), "log4j-*.jar")) {
      jars.forEach(log4j -> classPath.add(log4j.toString()));
    }
    classPath.add(Files.readString(Path.of("target/broker.classpath")).strip());
    return new ProcessBroker(
        Files.createTempDirectory(folder, "broker"),
        List.of("-cp", classPath.toString(), "-Xms256m", logging()),
        archives);
  }

  void remove() throws IOException {
    FileUtils.deleteDirectory(folder.toFile());
  }

  static String logging() {
    return "-Dlog4j.configurationFile=" + Bed.class.getResource("log4j2.properties");
  }

  /** How long a TaskManager may be silent, and how long a checkpoint may take. */
  record Timeouts(Duration heartbeat, Duration checkpoint) {}
}

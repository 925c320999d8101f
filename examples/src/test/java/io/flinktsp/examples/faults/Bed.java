package io.flinktsp.examples.faults;

import io.flinktsp.examples.processes.JobFiles;
import io.flinktsp.examples.processes.ProcessCluster;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import org.apache.flink.util.FileUtils;

/**
 * The folder in which a check keeps its job jar, its clusters and its runs. A failure leaves it.
 */
record Bed(Path folder, Path jar) {
  static final int SLOTS = 4;
  static final int HEARTBEAT_TIMEOUT_SECONDS = 10;

  private static final String SETTINGS =
      """
      taskmanager.numberOfTaskSlots: %d
      heartbeat.timeout: %ds
      execution.checkpointing.tolerable-failed-checkpoints: 1000
      execution.checkpointing.incremental: true
      restart-strategy.fixed-delay.attempts: 1000
      # What the JobManager remembers of old jobs would pass for a leak.
      jobstore.max-capacity: 5
      """
          .formatted(SLOTS / 2, HEARTBEAT_TIMEOUT_SECONDS);

  static Bed make() throws Exception {
    Path folder = Files.createTempDirectory("flink-tsp-faults");
    System.out.println("Working in " + folder);
    return new Bed(folder, JobFiles.jarWith(folder, Mix.class, Leases.class, MixJob.class));
  }

  /** Starts a session cluster from a Flink distribution's folder. */
  ProcessCluster cluster(String distribution, Duration checkpointTimeout) throws IOException {
    return new ProcessCluster(
        Files.createTempDirectory(folder, "cluster"),
        List.of(
            "-cp",
            distribution + "/lib/*",
            "-Dlog4j.configurationFile=" + distribution + "/conf/log4j-console.properties",
            "-Dlog.file=" + folder.resolve("unused.log"),
            "--add-opens=java.base/java.util.concurrent=ALL-UNNAMED",
            "--add-opens=java.base/java.util.concurrent.atomic=ALL-UNNAMED",
            "--add-opens=java.base/java.time=ALL-UNNAMED",
            // With these, a collection leaves only what is live, and the heap adds no new pages.
            "-XX:SoftRefLRUPolicyMSPerMB=0",
            "-XX:MarkSweepDeadRatio=0",
            "-Xms512m",
            "-XX:+AlwaysPreTouch"),
        SETTINGS
            + "execution.checkpointing.timeout: %ds\n".formatted(checkpointTimeout.toSeconds()));
  }

  void remove() throws IOException {
    FileUtils.deleteDirectory(folder.toFile());
  }
}

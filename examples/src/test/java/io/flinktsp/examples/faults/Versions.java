package io.flinktsp.examples.faults;

import io.flinktsp.examples.processes.ClassArchives;
import io.flinktsp.examples.processes.ProcessCluster;
import java.time.Duration;

/** One jar, with a killed TaskManager and a rescale on each of three Flink distributions. */
public final class Versions {
  private static final long NUMBERS = 80_000;

  /**
   * A barrier waits for a whole watermark, which takes several shards seconds on a busy machine.
   */
  private static final Bed.Timeouts TIMEOUTS =
      new Bed.Timeouts(Duration.ofSeconds(10), Duration.ofMinutes(2));

  private Versions() {}

  /** Takes the folders of the oldest distribution, the one built against, and the newest. */
  public static void main(String[] args) throws Exception {
    Bed bed = Bed.make();
    Run alone = new Run(bed, NUMBERS, false);
    try (ProcessCluster cluster = bed.cluster(args[0], TIMEOUTS, ClassArchives.NONE)) {
      failAndRescale(alone, cluster);
      System.out.printf("%s wrote the right %d lines.%n", args[0], alone.finish());
    }
    Run upgraded = new Run(bed, NUMBERS, false);
    try (ProcessCluster cluster = bed.cluster(args[1], TIMEOUTS, ClassArchives.NONE)) {
      failAndRescale(upgraded, cluster);
      upgraded.stop();
    }
    try (ProcessCluster cluster = bed.cluster(args[2], TIMEOUTS, ClassArchives.NONE)) {
      failAndRescale(upgraded, cluster);
      System.out.printf(
          "%s and then %s wrote the right %d lines.%n", args[1], args[2], upgraded.finish());
    }
    bed.remove();
  }

  private static void failAndRescale(Run run, ProcessCluster cluster) throws Exception {
    run.start(cluster, new Layout(3, 2, "rocksdb"));
    run.awaitProgress();
    run.failOver(cluster::killAndReplaceTaskManager);
    run.awaitProgress();
    run.stop();
    run.start(cluster, new Layout(2, 3, "hashmap"));
    run.awaitProgress();
  }
}

package io.flinktsp.examples.faults;

import io.flinktsp.examples.processes.ProcessCluster;

/** One jar, with a killed TaskManager and a rescale on each of three Flink distributions. */
public final class Versions {
  private static final long NUMBERS = 80_000;

  private Versions() {}

  /** Takes the folders of the oldest distribution, the one built against, and the newest. */
  public static void main(String[] args) throws Exception {
    Bed bed = Bed.make();
    Run alone = new Run(bed, NUMBERS, false);
    try (ProcessCluster cluster = bed.cluster(args[0])) {
      failAndRescale(alone, cluster);
      System.out.printf("%s wrote the right %d lines.%n", args[0], alone.finish());
    }
    Run upgraded = new Run(bed, NUMBERS, false);
    try (ProcessCluster cluster = bed.cluster(args[1])) {
      failAndRescale(upgraded, cluster);
      upgraded.stop();
    }
    try (ProcessCluster cluster = bed.cluster(args[2])) {
      failAndRescale(upgraded, cluster);
      System.out.printf(
          "%s and then %s wrote the right %d lines.%n", args[1], args[2], upgraded.finish());
    }
    bed.remove();
  }

  private static void failAndRescale(Run run, ProcessCluster cluster) throws Exception {
    run.start(cluster, 3, 2, "rocksdb");
    run.awaitProgress();
    run.failOver(cluster::killAndReplaceTaskManager);
    run.awaitProgress();
    run.stop();
    run.start(cluster, 2, 3, "hashmap");
    run.awaitProgress();
  }
}

package io.flinktsp.examples.faults;

import io.flinktsp.examples.processes.ProcessCluster;
import java.nio.file.Files;
import java.time.Duration;
import java.util.ArrayList;
import java.util.EnumMap;
import java.util.List;
import java.util.Map;
import java.util.SplittableRandom;

/** Runs jobs under one fault after another, and then many jobs in a row on one cluster. */
public final class Campaign {
  /** Short, since one of the faults waits for a checkpoint to expire. */
  private static final Duration CHECKPOINT_TIMEOUT = Duration.ofSeconds(10);

  private static final long NUMBERS_UNDER_FAULTS = 100_000;
  private static final long NUMBERS_IN_A_ROW = 4_000;
  private static final List<Fault> FAULTS = List.of(Fault.values());

  /** No fault comes later in a run, which could then end before it has had its effect. */
  private static final double LATEST_FAULT = 0.7;

  private final Bed bed;
  private final String distribution;
  private final SplittableRandom random;

  private Campaign(Bed bed, String distribution, long seed) {
    this.bed = bed;
    this.distribution = distribution;
    random = new SplittableRandom(seed);
  }

  /** Takes a Flink distribution's folder, the numbers of faults and of jobs, and a seed. */
  public static void main(String[] args) throws Exception {
    Bed bed = Bed.make();
    Campaign campaign = new Campaign(bed, args[0], Long.parseLong(args[3]));
    campaign.inflict(Integer.parseInt(args[1]));
    campaign.submitInARow(Integer.parseInt(args[2]));
    bed.remove();
  }

  private void inflict(int faults) throws Exception {
    Map<Fault, Integer> counts = new EnumMap<>(Fault.class);
    try (ProcessCluster cluster = bed.cluster(distribution, CHECKPOINT_TIMEOUT)) {
      for (int done = 0; done < faults; ) {
        Run run = new Run(bed, NUMBERS_UNDER_FAULTS, true);
        Fault.start(run, cluster, random);
        run.awaitProgress();
        while (done < faults && run.progress() < LATEST_FAULT) {
          Thread.sleep(random.nextInt(1_000));
          Fault fault = FAULTS.get(random.nextInt(FAULTS.size()));
          System.out.printf("Fault %d: %s%n", ++done, fault);
          fault.inflict(run, random);
          run.awaitProgress();
          counts.merge(fault, 1, Integer::sum);
        }
        System.out.printf(
            "The run wrote the right %d lines, and one order explains them.%n", run.finish());
      }
    }
    System.out.println("Survived " + counts);
  }

  /** The first fifth of the jobs load classes and fill pools, so growth counts from there. */
  private void submitInARow(int jobs) throws Exception {
    try (ProcessCluster cluster = bed.cluster(distribution, CHECKPOINT_TIMEOUT)) {
      List<Footprint> warm = List.of();
      for (int job = 1; job <= jobs; job++) {
        Run run = new Run(bed, NUMBERS_IN_A_ROW, true);
        Files.createFile(run.flag(MixJob.HURRY));
        Fault.start(run, cluster, random);
        run.finish();
        if (job % Math.max(1, jobs / 5) == 0 || job == jobs) {
          List<Footprint> now = footprintsOf(cluster);
          System.out.printf("After job %d, the JobManager and the TaskManagers: %s%n", job, now);
          warm = warm.isEmpty() ? now : warm;
          for (int jvm = 0; jvm < now.size(); jvm++) {
            if (!now.get(jvm).isFlatSince(warm.get(jvm))) {
              throw new AssertionError(warm.get(jvm) + " grew to " + now.get(jvm));
            }
          }
        }
      }
    }
  }

  private static List<Footprint> footprintsOf(ProcessCluster cluster) throws Exception {
    List<Footprint> footprints = new ArrayList<>();
    for (Process jvm : cluster.processes()) {
      footprints.add(Footprint.of(jvm));
    }
    return footprints;
  }
}

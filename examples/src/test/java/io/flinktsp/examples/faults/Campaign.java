package io.flinktsp.examples.faults;

import io.flinktsp.examples.processes.ClassArchives;
import io.flinktsp.examples.processes.ProcessBroker;
import io.flinktsp.examples.processes.ProcessCluster;
import java.nio.file.Files;
import java.time.Duration;
import java.util.ArrayList;
import java.util.DoubleSummaryStatistics;
import java.util.EnumMap;
import java.util.List;
import java.util.Map;
import java.util.SplittableRandom;

/** Runs jobs under one fault after another, and then many jobs in a row on one cluster. */
public final class Campaign {
  /** Short, since a fault waits for each, but longer than a short pause and a slow savepoint. */
  private static final Bed.Timeouts TIMEOUTS =
      new Bed.Timeouts(Duration.ofSeconds(6), Duration.ofSeconds(10));

  private static final long NUMBERS_UNDER_FAULTS = 60_000;
  private static final long NUMBERS_WITHOUT_FAULTS = 4_000;

  /** No fault comes later in a run, which could then end before it has had its effect. */
  private static final double LATEST_FAULT = 0.8;

  private final Bed bed;
  private final String distribution;
  private final SplittableRandom random;
  private final long startNanos = System.nanoTime();

  /** The kinds of fault that have not yet come up in this round. */
  private final List<Fault> undrawn = new ArrayList<>();

  private Campaign(Bed bed, String distribution, long seed) {
    this.bed = bed;
    this.distribution = distribution;
    random = new SplittableRandom(seed);
  }

  /** Takes a Flink distribution's folder, the numbers of faults and of jobs, and a seed. */
  public static void main(String[] args) throws Exception {
    Bed bed = Bed.make();
    Campaign campaign = new Campaign(bed, args[0], Long.parseLong(args[3]));
    int faults = Integer.parseInt(args[1]);
    if (faults > 0) {
      campaign.inflict(faults);
    }
    int jobs = Integer.parseInt(args[2]);
    if (jobs > 0) {
      campaign.submitInARow(jobs);
    }
    bed.remove();
  }

  private void inflict(int faults) throws Exception {
    ClassArchives archives = ClassArchives.in(bed.folder());
    Map<Fault, DoubleSummaryStatistics> seconds = new EnumMap<>(Fault.class);
    try (ProcessBroker broker = bed.broker(distribution, archives)) {
      writeArchives(broker, archives);
      try (ProcessCluster cluster = bed.cluster(distribution, TIMEOUTS, archives)) {
        for (int done = 0; done < faults; ) {
          Run run = new Run(bed, NUMBERS_UNDER_FAULTS, true);
          run.writeTo(broker);
          run.start(cluster, Layout.draw(random));
          run.awaitProgress();
          while (done < faults && run.progress() < LATEST_FAULT) {
            Thread.sleep(random.nextInt(1_000));
            Fault fault = draw();
            double start = elapsedSeconds();
            report("Fault " + ++done + ": " + fault + " on " + run.layout());
            fault.inflict(run, random);
            run.awaitProgress();
            seconds
                .computeIfAbsent(fault, first -> new DoubleSummaryStatistics())
                .accept(elapsedSeconds() - start);
          }
          report("The run goes on to its end.");
          int lines = run.finish();
          report("The files and the topic have the right " + lines + " lines.");
        }
      }
    }
    seconds.forEach(
        (fault, times) ->
            System.out.printf(
                "Survived %s %d times, in %.1f s on average%n",
                fault, times.getCount(), times.getAverage()));
  }

  /** Runs a job without faults and lets each JVM exit, so that all later ones start sooner. */
  private void writeArchives(ProcessBroker broker, ClassArchives archives) throws Exception {
    try (ProcessCluster cluster = bed.cluster(distribution, TIMEOUTS, archives)) {
      Run run = new Run(bed, NUMBERS_WITHOUT_FAULTS, true);
      run.writeTo(broker);
      run.start(cluster, new Layout(Bed.SLOTS, Bed.SLOTS, "rocksdb"));
      run.finish();
      cluster.shutDown();
    }
    broker.stopAndRestart();
    report("A run without faults was right, and has left archives of its classes.");
  }

  /** Each round has every kind of fault once, in a new order. */
  private Fault draw() {
    if (undrawn.isEmpty()) {
      undrawn.addAll(List.of(Fault.values()));
    }
    return undrawn.remove(random.nextInt(undrawn.size()));
  }

  private double elapsedSeconds() {
    return (double) (System.nanoTime() - startNanos) / 1e9;
  }

  private void report(String message) {
    System.out.printf("%6.0f s  %s%n", elapsedSeconds(), message);
  }

  /** The first fifth of the jobs load classes and fill pools, so growth counts from there. */
  private void submitInARow(int jobs) throws Exception {
    try (ProcessCluster cluster = bed.cluster(distribution, TIMEOUTS, ClassArchives.NONE)) {
      List<Footprint> warm = List.of();
      for (int job = 1; job <= jobs; job++) {
        Run run = new Run(bed, NUMBERS_WITHOUT_FAULTS, true);
        Files.createFile(run.flag(MixJob.HURRY));
        run.start(cluster, Layout.draw(random));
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

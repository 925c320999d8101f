package io.flinktsp.examples.faults;

import io.flinktsp.examples.processes.ProcessCluster;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.SplittableRandom;

/** What can go wrong. Each waits until it has had its effect, where that can be seen. */
enum Fault {
  KILL,
  PAUSE,
  /** Long enough for the TaskManager to be given up. It then wakes with its old tasks running. */
  LONG_PAUSE,
  FAILED_CHECKPOINT,
  EXPIRED_CHECKPOINT,
  SLOW_SINK,
  RESCALE;

  void inflict(Run run, SplittableRandom random) throws Exception {
    switch (this) {
      case KILL -> run.failOver(run.cluster()::killAndReplaceTaskManager);
      case PAUSE -> pause(run, random, random.nextInt(500, 4_000));
      case LONG_PAUSE ->
          run.failOver(() -> pause(run, random, 1000 * (Bed.HEARTBEAT_TIMEOUT_SECONDS + 4)));
      case FAILED_CHECKPOINT ->
          run.failOver(() -> Files.createFile(run.flag(MixJob.FAIL_CHECKPOINT)));
      case EXPIRED_CHECKPOINT -> {
        Path flag = Files.createFile(run.flag(MixJob.STALL_CHECKPOINT));
        run.awaitExpiry();
        Files.delete(flag);
      }
      case SLOW_SINK -> {
        Path flag = Files.createFile(run.flag(MixJob.SLOW_SINK));
        Thread.sleep(random.nextInt(2_000, 5_000));
        // Half of the time, the records that have piled up are then in flight at a failure.
        if (random.nextBoolean()) {
          FAILED_CHECKPOINT.inflict(run, random);
        }
        Files.delete(flag);
      }
      case RESCALE -> {
        run.stop();
        start(run, run.cluster(), random);
      }
    }
  }

  /** Takes at least three slots, so that a fault of either TaskManager hits the job. */
  static void start(Run run, ProcessCluster cluster, SplittableRandom random) throws Exception {
    int shards = random.nextInt(1, Bed.SLOTS + 1);
    run.start(
        cluster,
        shards,
        random.nextInt(shards < 3 ? 3 : 1, Bed.SLOTS + 1),
        random.nextBoolean() ? "hashmap" : "rocksdb");
  }

  private static int pause(Run run, SplittableRandom random, int millis) throws Exception {
    Process taskManager = run.cluster().processes().get(random.nextInt(1, 3));
    signal("STOP", taskManager);
    Thread.sleep(millis);
    signal("CONT", taskManager);
    return millis;
  }

  private static void signal(String name, Process process)
      throws IOException, InterruptedException {
    if (new ProcessBuilder("sh", "-c", "kill -" + name + " " + process.pid()).start().waitFor()
        != 0) {
      throw new IOException("Could not send " + name + " to " + process);
    }
  }
}

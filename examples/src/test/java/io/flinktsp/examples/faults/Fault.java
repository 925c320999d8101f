package io.flinktsp.examples.faults;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.SplittableRandom;
import java.util.concurrent.Callable;

/** What can go wrong. Each waits until it has had its effect, where that can be seen. */
enum Fault {
  TASK_MANAGER_KILL,
  /** The job is then submitted again, from its latest retained checkpoint. */
  JOB_MANAGER_KILL,
  BROKER_KILL,
  PAUSE,
  JOB_MANAGER_PAUSE,
  BROKER_PAUSE,
  /** Long enough for the TaskManager to be given up. It then wakes with its old tasks running. */
  LONG_PAUSE,
  FAILED_CHECKPOINT,
  EXPIRED_CHECKPOINT,
  SLOW_SINK,
  RESCALE;

  void inflict(Run run, SplittableRandom random) throws Exception {
    switch (this) {
      case TASK_MANAGER_KILL -> run.failOver(run.cluster()::killAndReplaceTaskManager);
      case JOB_MANAGER_KILL -> {
        run.killJobManager();
        // Unlike a savepoint, a checkpoint is in its backend's own format.
        run.start(run.cluster(), Layout.draw(random).withBackend(run.layout().backend()));
      }
      case BROKER_KILL -> run.killBroker();
      case PAUSE -> pause(run, random, () -> random.nextInt(500, 4_000));
      case JOB_MANAGER_PAUSE ->
          pause(run.cluster().processes().get(0), () -> random.nextInt(500, 4_000));
      case BROKER_PAUSE -> pause(run.topic().broker().process(), () -> random.nextInt(500, 4_000));
      case LONG_PAUSE ->
          run.failOver(
              () ->
                  pause(
                      run,
                      random,
                      () -> {
                        run.cluster().awaitLossOfTaskManager();
                        return random.nextInt(500, 2_000);
                      }));
      case FAILED_CHECKPOINT ->
          run.failOver(() -> Files.createFile(run.flag(MixJob.FAIL_CHECKPOINT)));
      case EXPIRED_CHECKPOINT -> {
        Path flag = run.flag(MixJob.STALL_CHECKPOINT);
        run.expireCheckpoint(() -> Files.createFile(flag));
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
        run.start(run.cluster(), Layout.draw(random));
      }
    }
  }

  /** Stops a TaskManager, makes the call, and lets it go on so many milliseconds later. */
  private static int pause(Run run, SplittableRandom random, Callable<Integer> call)
      throws Exception {
    return pause(run.cluster().processes().get(random.nextInt(1, 3)), call);
  }

  private static int pause(Process process, Callable<Integer> call) throws Exception {
    signal("STOP", process);
    int millis = call.call();
    Thread.sleep(millis);
    signal("CONT", process);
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

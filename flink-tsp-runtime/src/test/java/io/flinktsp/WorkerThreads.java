package io.flinktsp;

import java.util.List;

/** Tells the coprocessor's threads by their name. */
public final class WorkerThreads {
  private WorkerThreads() {}

  public static boolean isCurrent() {
    return isWorker(Thread.currentThread());
  }

  public static List<Thread> alive() {
    return Thread.getAllStackTraces().keySet().stream().filter(WorkerThreads::isWorker).toList();
  }

  private static boolean isWorker(Thread thread) {
    return thread.getName().startsWith("tsp-worker");
  }
}

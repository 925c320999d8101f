package io.flinktsp.internal.shard;

import io.flinktsp.internal.coprocessor.Uninterruptibly;
import java.util.List;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.Executor;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;

/** The second thread of an {@link Overlap} in a job. It starts with its first task. */
public final class RunnerThread implements Executor, AutoCloseable {
  private final List<Thread> threads = new CopyOnWriteArrayList<>();
  private final ExecutorService executor = Executors.newSingleThreadExecutor(this::newThread);

  @Override
  public void execute(Runnable task) {
    executor.execute(task);
  }

  /** Interrupts the thread and waits for its end, after which the shard may be closed. */
  @Override
  public void close() {
    executor.shutdownNow();
    for (Thread thread : threads) {
      Uninterruptibly.await(thread::join);
    }
  }

  private Thread newThread(Runnable task) {
    Thread thread = new Thread(task, "tsp-runner");
    thread.setDaemon(true);
    threads.add(thread);
    return thread;
  }
}

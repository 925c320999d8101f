package io.flinktsp.internal.flink;

import io.flinktsp.internal.coprocessor.Uninterruptibly;
import io.flinktsp.internal.definition.Activity;
import io.flinktsp.internal.definition.Definition;
import io.flinktsp.internal.time.Board;
import io.flinktsp.internal.time.Report;
import io.flinktsp.internal.time.View;
import java.io.IOException;
import java.util.List;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.locks.LockSupport;
import org.apache.flink.runtime.taskexecutor.GlobalAggregateManager;
import org.apache.flink.util.function.ThrowingRunnable;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * A thread beside one router, shard or merger, for what the task thread cannot do because it must
 * not block or may be stuck: talking to the {@link Board}, and noticing a function that hangs.
 */
final class Monitor implements AutoCloseable {
  private static final Logger LOG = LoggerFactory.getLogger(Monitor.class);

  /** The pause between reports while nobody depends on them. At the start it is shorter. */
  static final long CALM_MILLIS = 1_000;

  private static final long RETRY_MILLIS = 200;

  private final Definition definition;
  private final GlobalAggregateManager board;
  private final List<Activity> activities;
  private final long urgentMillis;
  private final Thread thread = new Thread(this::watch, "tsp-monitor");

  private volatile @Nullable Report report;
  private volatile boolean waiting;
  private volatile View view = View.EMPTY;
  private volatile boolean closed;

  Monitor(
      Definition definition,
      GlobalAggregateManager board,
      List<Activity> activities,
      long urgentMillis) {
    this.definition = definition;
    this.board = board;
    this.activities = activities;
    this.urgentMillis = urgentMillis;
    thread.setDaemon(true);
  }

  void start() {
    thread.start();
  }

  /** Sets what to report from now on, and whether the sender's progress depends on the answers. */
  void post(Report newReport, boolean isWaiting) {
    boolean hurry = report == null || (isWaiting && !waiting);
    report = newReport;
    waiting = isWaiting;
    if (hurry) {
      LockSupport.unpark(thread);
    }
  }

  /** Reports before returning, for a task that is about to end. Others may be following it. */
  void postNow(Report last) throws InterruptedException {
    report = last;
    insist(definition, this::exchange);
  }

  /**
   * Repeats a call to the JobManager until it gets through. If the JobManager is really gone, Flink
   * cancels the task, which interrupts this.
   */
  static void insist(Definition definition, ThrowingRunnable<IOException> call)
      throws InterruptedException {
    while (true) {
      try {
        call.run();
        return;
      } catch (IOException e) {
        if (e.getCause() instanceof InterruptedException cancelled) {
          throw cancelled;
        }
        LOG.info("'{}' could not reach the JobManager, and tries again", definition.name(), e);
        Thread.sleep(RETRY_MILLIS);
      }
    }
  }

  View view() {
    return view;
  }

  @Override
  public void close() {
    closed = true;
    thread.interrupt();
    Uninterruptibly.await(thread::join);
  }

  private void watch() {
    long warnAfterMillis = definition.settings().warnAfterMillis();
    long calmMillis = urgentMillis;
    long nextReportNanos = System.nanoTime();
    while (!closed) {
      if (System.nanoTime() - nextReportNanos >= 0) {
        tryToExchange();
        nextReportNanos = System.nanoTime() + view.leastPauseNanos();
      }
      long now = TimeUnit.NANOSECONDS.toMillis(System.nanoTime());
      for (Activity activity : activities) {
        activity.check(now, warnAfterMillis).ifPresent(this::warn);
      }
      calmMillis = Math.min(CALM_MILLIS, calmMillis + calmMillis / 8 + 1);
      long pause = waiting || view.urgent() ? urgentMillis : calmMillis;
      long pauseNanos =
          Math.max(TimeUnit.MILLISECONDS.toNanos(pause), nextReportNanos - System.nanoTime());
      if (!closed) {
        LockSupport.parkNanos(Math.min(pauseNanos, TimeUnit.MILLISECONDS.toNanos(warnAfterMillis)));
      }
    }
  }

  private void tryToExchange() {
    try {
      exchange();
    } catch (IOException e) {
      // Flink fails the task itself if the JobManager is really gone.
      LOG.debug("'{}' could not reach the JobManager", definition.name(), e);
    }
  }

  /** Synchronized so that an older report cannot overtake the last. */
  private synchronized void exchange() throws IOException {
    Report current = report;
    if (current != null) {
      view = BoardAggregate.exchange(board, definition.name(), current);
    }
  }

  private void warn(Activity.Hang hang) {
    Throwable where = new Throwable("The stack of thread " + hang.thread().getName());
    where.setStackTrace(hang.thread().getStackTrace());
    LOG.warn(
        "A function has been working on one event for over {} ms, and holds up all that follow. {}",
        definition.settings().warnAfterMillis(),
        hang.description(),
        where);
  }
}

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
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * A thread beside one router or shard, for what the task thread cannot do because it must not block
 * or may be stuck: talking to the {@link Board}, and noticing a function that hangs.
 */
final class Monitor implements AutoCloseable {
  private static final Logger LOG = LoggerFactory.getLogger(Monitor.class);

  /** The pause between reports while nobody depends on them. At the start it is shorter. */
  private static final long CALM_MILLIS = 1_000;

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

  /** Reports before returning, for a task that is about to end. */
  void postNow(Report last) throws IOException {
    report = last;
    exchange();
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
    while (!closed) {
      try {
        exchange();
      } catch (IOException e) {
        // Flink fails the task itself if the JobManager is really gone.
        LOG.debug("'{}' could not reach the JobManager", definition.name(), e);
      }
      long now = TimeUnit.NANOSECONDS.toMillis(System.nanoTime());
      for (Activity activity : activities) {
        activity.check(now, warnAfterMillis).ifPresent(this::warn);
      }
      calmMillis = Math.min(CALM_MILLIS, calmMillis + calmMillis / 8 + 1);
      long pause = waiting || view.urgent() ? urgentMillis : calmMillis;
      if (!closed) {
        LockSupport.parkNanos(TimeUnit.MILLISECONDS.toNanos(Math.min(pause, warnAfterMillis)));
      }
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

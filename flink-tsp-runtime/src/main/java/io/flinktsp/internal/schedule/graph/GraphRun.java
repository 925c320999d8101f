package io.flinktsp.internal.schedule.graph;

import static java.util.Objects.requireNonNull;

import io.flinktsp.internal.coprocessor.Coprocessor;
import java.util.List;
import java.util.concurrent.atomic.LongAdder;
import org.jspecify.annotations.Nullable;

/**
 * Takes the workers through independent routes, each of which is a list of passes that follow one
 * another. A worker stays with a route while it has work there, and then tries them from the first.
 */
public final class GraphRun {
  private static final int SPINS_BEFORE_SLEEP = 2_000;

  /** Reading the clock for each unit would cost as much as exploring does. */
  private static final int UNITS_PER_TIMING = 16;

  private final Participants participants;
  private final List<List<Pass>> routes;
  private final Task task;
  private final IdleWait idleWait;
  private final LongAdder presentNanos = new LongAdder();
  private final LongAdder idleNanos = new LongAdder();
  private final LongAdder exploringNanos = new LongAdder();
  private volatile boolean abandoned;

  public GraphRun(Participants participants, List<List<Pass>> routes, Task task) {
    this.participants = participants;
    this.routes = routes;
    this.task = task;
    idleWait = new IdleWait(participants.count());
  }

  /** Returns when every task has run, or throws what one threw. */
  public void run(Coprocessor coprocessor) throws Exception {
    coprocessor.run(participants.count(), (worker, failed) -> new Member(worker).work());
  }

  /** Returns how long all workers together spent in tasks. */
  public long taskNanos() {
    return Math.max(0, presentNanos.sum() - idleNanos() - exploringNanos());
  }

  /** Returns how long they had nothing to take. */
  public long idleNanos() {
    return idleNanos.sum();
  }

  /** Returns about how long they spent on taking units and on telling that they were done. */
  public long exploringNanos() {
    return exploringNanos.sum();
  }

  /** Runs a vertex. */
  @FunctionalInterface
  public interface Task {
    void run(int worker, int task) throws Exception;
  }

  /** One worker's part. */
  private final class Member {
    private final int worker;

    // What was last found.
    private @Nullable Pass pass;
    private int unit = Dag.NONE;

    private int unitsRun;

    Member(int worker) {
      this.worker = worker;
    }

    void work() throws Exception {
      long start = System.nanoTime();
      participants.arrive(worker);
      try {
        while (awaitUnit()) {
          runWhileThereAreUnits(requireNonNull(pass));
        }
      } catch (Throwable e) {
        abandoned = true;
        idleWait.wakeAll();
        throw e;
      }
      presentNanos.add(System.nanoTime() - start);
    }

    /** Counts what it ran only at the end, which keeps the shared counter out of the busy path. */
    private void runWhileThereAreUnits(Pass current) throws Exception {
      int finished = 0;
      for (; unit != Dag.NONE && !abandoned; finished++) {
        current.units.run(worker, unit, task);
        boolean timed = ++unitsRun % UNITS_PER_TIMING == 0;
        long start = timed ? System.nanoTime() : 0;
        if (current.exploration.finish(worker, unit)) {
          idleWait.wakeAll();
        }
        unit = current.exploration.take(worker);
        if (timed) {
          exploringNanos.add(UNITS_PER_TIMING * (System.nanoTime() - start));
        }
      }
      if (current.unfinished.addAndGet(-finished) == 0) {
        idleWait.wakeAll();
      }
    }

    /** Returns false if no unit will come. */
    private boolean awaitUnit() throws InterruptedException {
      if (!look()) {
        long start = System.nanoTime();
        for (int spins = 1; !look(); spins++) {
          if (spins % SPINS_BEFORE_SLEEP == 0) {
            idleWait.sleepUnless(worker, this::look);
          } else {
            Thread.onSpinWait();
          }
        }
        idleNanos.add(System.nanoTime() - start);
      }
      return unit != Dag.NONE && !abandoned;
    }

    /** Tells whether the worker has a unit now, or all is over. */
    private boolean look() {
      boolean over = true;
      for (int route = 0; route < routes.size() && unit == Dag.NONE; route++) {
        pass = currentOf(routes.get(route));
        if (pass != null) {
          over = false;
          unit = pass.exploration.take(worker);
        }
      }
      return over || unit != Dag.NONE || abandoned;
    }

    private static @Nullable Pass currentOf(List<Pass> route) {
      for (int i = 0; i < route.size(); i++) {
        if (route.get(i).unfinished.get() > 0) {
          return route.get(i);
        }
      }
      return null;
    }
  }
}

package io.flinktsp.internal.schedule;

import io.flinktsp.api.TspOptions;
import io.flinktsp.internal.coprocessor.Coprocessor;
import io.flinktsp.internal.definition.Settings;
import io.flinktsp.internal.order.Wave;
import io.flinktsp.internal.store.Footprint;
import io.flinktsp.internal.txn.Worker;
import java.util.List;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.concurrent.atomic.AtomicLong;
import org.jspecify.annotations.Nullable;

/**
 * Schedules transactions that declare nothing, and leaves the long stretches between them to
 * another schedule.
 *
 * <p>Cheap ones run in the plain loop. Costly ones go in batches, by optimistic concurrency
 * control:
 *
 * <ol>
 *   <li>All workers run the batch's transactions on the state at its start, and commit nothing.
 *   <li>The shard's thread goes through them in order. It commits one whose rows are still as it
 *       saw them, and runs any other again.
 * </ol>
 *
 * <p>So a function sees either its own place in the order, or the state in which it would run had
 * the batch's earlier events never come. A timer would have fired even then, so no batch has one.
 */
public final class OptimisticSchedule implements Schedule {
  /** A shorter stretch of declared transactions is not worth a wave of its own. */
  private static final int LEAST_SHARED = 8;

  /** So many transactions are timed in the loop before each batch. */
  private static final int SAMPLE = 4;

  /** How many run in the loop before a batch is considered again. */
  private static final int LOOP_STRETCH = 256;

  private final List<Worker> workers;
  private final Worker own;
  private final Coprocessor coprocessor;
  private final Schedule others;
  private final boolean always;
  private final BatchSizer sizer;

  public OptimisticSchedule(
      Settings settings, List<Worker> workers, Coprocessor coprocessor, Schedule others) {
    this.workers = workers;
    this.coprocessor = coprocessor;
    this.others = others;
    own = workers.get(0);
    always = settings.schedule() == TspOptions.Schedule.GRAPH;
    sizer = new BatchSizer(workers.size());
  }

  @Override
  public void run(Wave wave) throws Exception {
    int from = 0;
    for (int start = 0, end; start < wave.size(); start = end + 1) {
      end = start;
      while (end < wave.size() && !declaresNothing(wave, end)) {
        end++;
      }
      if (end - start >= LEAST_SHARED) {
        runUndeclared(wave, from, start);
        Wave part = wave.part(start, end);
        others.run(part);
        wave.takeOutputs(part, start);
        from = end;
      }
    }
    runUndeclared(wave, from, wave.size());
  }

  @Override
  public ScheduleStatistics statistics() {
    return others.statistics();
  }

  @Override
  public void close() {
    others.close();
  }

  private void runUndeclared(Wave wave, int from, int to) throws Exception {
    while (from < to && !wave.held().isSpent()) {
      if (!always) {
        from = runInLoop(wave, from, Math.min(to, from + SAMPLE));
      }
      if (always || sizer.isWorthTrying()) {
        int end = from;
        while (end < Math.min(to, from + sizer.size()) && !isTimer(wave, end)) {
          end++;
        }
        from =
            end - from > 1
                ? runBatch(wave, from, end)
                : runInLoop(wave, from, Math.min(to, from + 1));
      } else {
        from = runInLoop(wave, from, Math.min(to, from + LOOP_STRETCH));
      }
    }
  }

  private int runInLoop(Wave wave, int from, int to) throws Exception {
    if (to > from) {
      long start = System.nanoTime();
      own.runAll(wave, from, to);
      long nanos = System.nanoTime() - start;
      sizer.countLoop(to - from, nanos);
      statistics().countSerial(nanos, to - from > SAMPLE);
    }
    return to;
  }

  private int runBatch(Wave wave, int from, int to) throws Exception {
    long start = System.nanoTime();
    Wave draft = wave.part(from, to);
    draft.countOutputsIn(wave.held().another());
    @Nullable Footprint[] footprints = new Footprint[draft.size()];
    long workNanos = runOptimistically(draft, footprints);
    long turnsStart = System.nanoTime();
    int redone = 0;
    for (int at = 0; at < draft.size() && !wave.held().isSpent(); at++) {
      Footprint footprint = footprints[at];
      if (footprint != null && footprint.commitIfValid()) {
        wave.setOutput(from + at, draft.status(at), draft.output(at));
      } else {
        own.run(wave, from + at);
        redone += declaresNothing(draft, at) ? 1 : 0;
      }
    }
    wave.held().offer(draft.held().take());
    long end = System.nanoTime();
    sizer.countBatch(draft.size(), redone, end - start);
    statistics().countOptimistic(draft.size(), redone, workNanos + end - turnsStart);
    return to;
  }

  /** Returns the time that all workers took. A function that declares its keys runs only once. */
  private long runOptimistically(Wave draft, @Nullable Footprint[] footprints) throws Exception {
    workers.forEach(Worker::openOverlays);
    AtomicInteger next = new AtomicInteger();
    AtomicLong nanos = new AtomicLong();
    coprocessor.run(
        workers.size(),
        (worker, failed) -> {
          long start = System.nanoTime();
          for (int at; (at = next.getAndIncrement()) < draft.size() && !failed.getAsBoolean(); ) {
            if (declaresNothing(draft, at)) {
              footprints[at] = workers.get(worker).runOptimistically(draft, at);
            }
          }
          nanos.addAndGet(System.nanoTime() - start);
        });
    return nanos.get();
  }

  private boolean declaresNothing(Wave wave, int position) {
    return own.declaresNothing(wave.bundle(position).input());
  }

  private static boolean isTimer(Wave wave, int position) {
    return wave.bundle(position).arrival(wave.index(position)).isFollowUp();
  }
}

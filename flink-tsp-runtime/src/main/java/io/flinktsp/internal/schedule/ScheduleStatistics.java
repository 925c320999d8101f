package io.flinktsp.internal.schedule;

import static java.util.Objects.requireNonNull;

import io.flinktsp.internal.schedule.graph.GraphRun;
import java.util.List;
import java.util.Map;
import java.util.concurrent.atomic.LongAdder;
import java.util.function.BiConsumer;
import java.util.function.LongSupplier;
import java.util.stream.Collectors;

/**
 * What a schedule has chosen, and where its time went. Times are summed over all workers. The
 * thread that runs the waves writes this, but for {@link #countTurn}, and metrics read it as best
 * they can.
 */
public final class ScheduleStatistics {
  private static final List<Strategy> SERIAL = List.of(Strategy.SERIAL);

  private final LongAdder abortNanos = new LongAdder();
  private final LongAdder splitTransactions = new LongAdder();
  private final LongAdder redoneOperations = new LongAdder();

  private final Map<Strategy, LongAdder> uses =
      Strategy.all().stream().collect(Collectors.toMap(plan -> plan, plan -> new LongAdder()));
  private List<Strategy> plans = SERIAL;
  private long changes;
  private long optimisticTransactions;
  private long redoneTransactions;
  private long work;
  private long criticalPaths;
  private long taskNanos;
  private long constructNanos;
  private long exploreNanos;
  private long syncNanos;

  /** Returns the plans of the last wave: the contended group's first, if there were two. */
  public String choice() {
    return plans.stream().map(Strategy::toString).collect(Collectors.joining(" + "));
  }

  /** Shows each plan's name, and what counts the waves or parts of waves that it has run. */
  public void forEachPlan(BiConsumer<String, LongSupplier> action) {
    uses.forEach((plan, count) -> action.accept(plan.toString(), count::sum));
  }

  /** Returns how many waves had another choice than the one before. */
  public long changes() {
    return changes;
  }

  /** Returns the accesses in all graphs so far. */
  public long work() {
    return work;
  }

  /** Returns how many of them lay on a critical path. No number of workers can hide those. */
  public long criticalPaths() {
    return criticalPaths;
  }

  /** Returns the time spent in functions and on rows, but for {@link #abortNanos}. */
  public long usefulNanos() {
    return Math.max(0, taskNanos - abortNanos());
  }

  /** Returns the time that the shard's own thread took to build graphs. */
  public long constructNanos() {
    return constructNanos;
  }

  /** Returns the time spent on finding what is ready. */
  public long exploreNanos() {
    return exploreNanos;
  }

  /** Returns the time that workers waited for each other. */
  public long syncNanos() {
    return syncNanos;
  }

  /** Returns the time spent on transactions that had to run operations again. */
  public long abortNanos() {
    return abortNanos.sum();
  }

  public long splitTransactions() {
    return splitTransactions.sum();
  }

  public long redoneOperations() {
    return redoneOperations.sum();
  }

  /** Returns how many transactions were in optimistic batches. */
  public long optimisticTransactions() {
    return optimisticTransactions;
  }

  /** Returns how many of those had to run again in their turns. */
  public long redoneTransactions() {
    return redoneTransactions;
  }

  void countOptimistic(int transactions, int redone, long nanos) {
    optimisticTransactions += transactions;
    redoneTransactions += redone;
    taskNanos += nanos;
    note(List.of(Strategy.OPTIMISTIC));
  }

  /** Counts time in the serial loop, which may have run a whole wave or only its beginning. */
  void countSerial(long nanos, boolean wholeWave) {
    taskNanos += nanos;
    if (wholeWave) {
      note(SERIAL);
    }
  }

  void countGraph(
      List<Strategy> chosen, int graphWork, int criticalPath, long buildNanos, GraphRun graphRun) {
    note(chosen.size() == 2 && chosen.get(0) == chosen.get(1) ? List.of(chosen.get(0)) : chosen);
    work += graphWork;
    criticalPaths += criticalPath;
    taskNanos += graphRun.taskNanos();
    constructNanos += buildNanos;
    exploreNanos += graphRun.exploringNanos();
    syncNanos += graphRun.idleNanos();
  }

  void countTurn(int redone, long nanos) {
    splitTransactions.increment();
    if (redone > 0) {
      redoneOperations.add(redone);
      abortNanos.add(nanos);
    }
  }

  private void note(List<Strategy> chosen) {
    chosen.forEach(plan -> requireNonNull(uses.get(plan)).increment());
    if (!chosen.equals(plans)) {
      plans = chosen;
      changes++;
    }
  }
}

package io.flinktsp.internal.shard;

import static java.util.Objects.requireNonNull;

import io.flinktsp.internal.definition.Flows;
import io.flinktsp.internal.definition.Serializers;
import io.flinktsp.internal.definition.Timestamps;
import io.flinktsp.internal.key.RowKey;
import io.flinktsp.internal.order.Arrival;
import io.flinktsp.internal.order.Backlog;
import io.flinktsp.internal.order.Bundle;
import io.flinktsp.internal.order.Wave;
import io.flinktsp.internal.route.Declarer;
import io.flinktsp.internal.store.HeapSizes;
import io.flinktsp.internal.store.SpillFile;
import io.flinktsp.internal.store.Spiller;
import io.flinktsp.internal.txn.Effects;
import io.flinktsp.internal.txn.TimerChange;
import io.flinktsp.internal.txn.Worker;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.OptionalLong;
import java.util.TreeMap;
import java.util.function.BiFunction;
import java.util.function.ObjLongConsumer;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/**
 * Takes what transactions schedule to the {@link Timers}, and makes bundles of the timers that are
 * due. Those are pre-processed only then, by the code that is running.
 *
 * <p>The backlog holds back what comes after the first pending timer. Once all before it has run, a
 * batch of timers joins the backlog, where nothing can cancel them any more. So the batch ends
 * before a timer with a name, unless nothing that could cancel it has yet to run. A deadline need
 * not wait like that, since its row shows whether it still holds.
 *
 * <p>A batch has either shared timers or those of partitions. The latter come after the former at
 * each timestamp, so their batch ends where a shared one could yet appear.
 */
final class FollowUps {
  private static final int MAX_BATCH = 1024;

  private final Worker worker;
  private final Declarers declarers;
  private final Timers timers;
  private final long leastExpiry;
  private final Flows flows;
  private final long leastSharedDelay;

  /** By function. */
  private final boolean[] schedules;

  private final List<Parent> parents = new ArrayList<>();
  private long batches;

  /** Follow-ups of one partition and timestamp may be in several batches, and go by this number. */
  private int partitionOrdinal;

  /** By function. Empty if the events may take any amount of heap. */
  private List<Spiller> spillers = List.of();

  private long batchBytes = Long.MAX_VALUE;

  /** Takes the records of the follow-ups whose pre-process throws, with their timestamps. */
  interface FailureSink extends ObjLongConsumer<Effects.Output> {}

  private record Parent(Bundle bundle, int index, List<TimerChange> changes) {}

  FollowUps(Declarers declarers, Worker worker, Timers timers, Flows flows, int functions) {
    this.declarers = declarers;
    this.worker = worker;
    this.timers = timers;
    leastExpiry = flows.leastExpiry();
    this.flows = flows;
    leastSharedDelay = flows.leastSharedDelay();
    schedules = new boolean[functions];
    for (int function = 0; function < functions; function++) {
      schedules[function] = flows.lookaheadOf(function) != Flows.ENDLESS;
    }
  }

  void spillTo(SpillFile file, Serializers serializers) {
    List<HeapSizes> sizes = serializers.eventHeapSizes();
    spillers =
        IntStream.range(0, sizes.size())
            .mapToObj(
                function -> new Spiller(file, sizes.get(function), serializers.events(function)))
            .toList();
    batchBytes = file.batchBytes();
  }

  Timers timers() {
    return timers;
  }

  /** Notes what a stretch of a wave has scheduled and cancelled. */
  void collect(Wave wave, int from, int to) {
    for (int position = from; position < to; position++) {
      if (wave.output(position) instanceof Effects effects && !effects.timers().isEmpty()) {
        if (!spillers.isEmpty()) {
          effects
              .timers()
              .replaceAll(
                  change ->
                      withEvent(change, (function, event) -> spillers.get(function).hold(event)));
        }
        parents.add(new Parent(wave.bundle(position), wave.index(position), effects.timers()));
      }
    }
  }

  /**
   * Applies all that was collected, and returns the follow-ups with no delay that need not be
   * stored. Call when all earlier transactions have run, since waves of several shards do not keep
   * the order.
   */
  List<Bundle> flush(Backlog backlog, FailureSink failures) throws Exception {
    if (parents.isEmpty()) {
      return List.of();
    }
    parents.sort((a, b) -> a.bundle.compare(a.index, b.bundle, b.index));
    Batch batch = new Batch(failures);
    // Without shared timers, those of partitions need no storing either.
    long earliest =
        nextTimestamp(backlog, leastSharedDelay == Flows.ENDLESS).orElse(Long.MAX_VALUE);
    for (Parent parent : parents) {
      long now = parent.bundle.timestamp(parent.index);
      for (TimerChange held : parent.changes) {
        TimerChange change = taken(held);
        if (change instanceof TimerChange.Schedule followUp
            && followUp.name() == null
            && followUp.timestamp() == now
            && now < earliest
            && (followUp.partition() == null || leastSharedDelay == Flows.ENDLESS)
            && !batch.isFull()
            && timers.queueOf(followUp.function()).fires(now, backlog)) {
          batch.addOrFail(
              followUp.function(),
              timers.queueOf(followUp.function()).slotKeyOf(followUp.partition()),
              followUp.event(),
              now);
        } else {
          earliest = Math.min(earliest, timers.apply(change));
        }
      }
    }
    parents.clear();
    hold(backlog);
    return batch.seal();
  }

  /** Applies all that was collected, and stores every follow-up. */
  void storeAll() throws Exception {
    for (Parent parent : parents) {
      for (TimerChange change : parent.changes) {
        timers.apply(taken(change));
      }
    }
    parents.clear();
  }

  /** Call when all that was released has run. Later follow-ups share no timestamp with those. */
  void restartOrdinals() {
    partitionOrdinal = 0;
  }

  /** Has the backlog wait at the first pending timer. */
  void hold(Backlog backlog) throws Exception {
    backlog.timers().set(nextTimestamp(backlog, false), nextTimestamp(backlog, true));
  }

  /**
   * Takes out the timers that can join the backlog. Call when one {@linkplain Backlog#isTimerNext
   * is next}, and all taken has run.
   */
  List<Bundle> takeDue(Backlog backlog, FailureSink failures) throws Exception {
    Batch batch = new Batch(failures);
    boolean inPartitions = backlog.timers().isInPartition();
    TimerQueue.Timer timer = requireNonNull(next(backlog, inPartitions));
    long upTo =
        Math.min(backlog.releasedUpTo(), endOfBatch(timer.timestamp(), inPartitions, backlog));
    boolean mayBeCancelled = false;
    for (int taken = 0;
        timer != null && timer.timestamp() <= upTo && taken < MAX_BATCH && !batch.isFull();
        taken++, timer = next(backlog, inPartitions)) {
      int function = timer.queue().function;
      if (timer.name() != null && (mayBeCancelled || backlog.hasUpTo(timer.timestamp()))) {
        break;
      }
      Object event = declarers.keep(function, timer.event());
      if (taken == 0 || !timer.isDeadline()) {
        batch.addOrFail(function, timer.partition(), event, timer.timestamp());
      } else if (batch.add(function, timer.partition(), event, timer.timestamp()) != null) {
        break; // Its failure counts only if the deadline still holds when it is the first.
      }
      timers.remove(timer);
      mayBeCancelled |= schedules[function];
    }
    timers.trim();
    hold(backlog);
    return batch.seal();
  }

  /** Takes out one timer, whatever comes before it. */
  List<Bundle> take(TimerQueue.Timer timer) throws Exception {
    Batch batch = new Batch((output, timestamp) -> {});
    batch.addOrFail(
        timer.queue().function,
        timer.partition(),
        declarers.keep(timer.queue().function, timer.event()),
        timer.timestamp());
    timers.remove(timer);
    return batch.seal();
  }

  private static TimerChange taken(TimerChange held) {
    return withEvent(held, (function, event) -> Spiller.take(event));
  }

  private static TimerChange withEvent(
      TimerChange change, BiFunction<Integer, Object, Object> replacement) {
    if (change instanceof TimerChange.Schedule timer) {
      Object event = replacement.apply(timer.function(), timer.event());
      if (event != timer.event()) {
        return new TimerChange.Schedule(
            timer.function(),
            timer.partition(),
            timer.name(),
            event,
            timer.bytes(),
            timer.timestamp());
      }
    }
    return change;
  }

  /**
   * What runs from now on may set deadlines, which come before all timers of their timestamp, and
   * shared timers.
   */
  private long endOfBatch(long first, boolean inPartitions, Backlog backlog) {
    if (inPartitions) {
      return Math.min(
          backlog.timers().clearForPartitions(),
          Timestamps.plus(
              first, leastSharedDelay == Flows.ENDLESS ? Long.MAX_VALUE : leastSharedDelay));
    }
    return leastExpiry == Flows.ENDLESS ? Long.MAX_VALUE : Timestamps.plus(first, leastExpiry - 1);
  }

  private TimerQueue.@Nullable Timer next(Backlog backlog, boolean inPartitions) throws Exception {
    return timers.first(
        timer ->
            timer.queue().isPartitioned == inPartitions
                && timer.queue().fires(timer.timestamp(), backlog));
  }

  private OptionalLong nextTimestamp(Backlog backlog, boolean inPartitions) throws Exception {
    TimerQueue.Timer next = next(backlog, inPartitions);
    return next == null ? OptionalLong.empty() : OptionalLong.of(next.timestamp());
  }

  /**
   * Follow-ups with their keys. Of those with one timestamp, the one that is added first runs
   * first.
   */
  private final class Batch {
    private final FailureSink failures;
    private final Arrival arrival = Arrival.ofFollowUps(batches++);
    private final Map<Integer, Bundle> bundles = new TreeMap<>();
    private int ordinal;
    private long bytes;

    Batch(FailureSink failures) {
      this.failures = failures;
    }

    boolean isFull() {
      return bytes > batchBytes;
    }

    /**
     * Returns what pre-process has thrown, if anything.
     *
     * @param stored the partition that the follow-up was scheduled in
     */
    @Nullable Exception add(int function, RowKey stored, Object event, long timestamp)
        throws InterruptedException {
      bytes += spillers.isEmpty() ? 0 : spillers.get(function).bytesOf(event);
      Bundle bundle = bundles.computeIfAbsent(function, input -> new Bundle(input, 1, 2));
      try {
        Declarer declarer = declarers.of(function);
        if (!declarer.declare(event, timestamp, bundle.keys())) {
          return null;
        }
        if (flows.isPartitioned(function)) {
          Arrival own = Arrival.ofFollowUpsIn(declarer.checkPartition(stored).code());
          bundle.add(
              timestamp, Long.MAX_VALUE, own, partitionOrdinal++, declarers.keep(function, event));
        } else {
          bundle.add(
              timestamp, Long.MAX_VALUE, arrival, ordinal++, declarers.keep(function, event));
        }
        return null;
      } catch (InterruptedException e) {
        throw e;
      } catch (Exception e) {
        return e;
      }
    }

    void addOrFail(int function, RowKey stored, Object event, long timestamp) throws Exception {
      Exception thrown = add(function, stored, event, timestamp);
      if (thrown != null) {
        worker
            .outputsOf(function, event, timestamp, thrown)
            .forEach(output -> failures.accept(output, timestamp));
      }
    }

    List<Bundle> seal() {
      return bundles.values().stream().map(Bundle::sorted).toList();
    }
  }
}

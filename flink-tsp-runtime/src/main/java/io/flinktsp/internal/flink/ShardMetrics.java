package io.flinktsp.internal.flink;

import io.flinktsp.api.Outcome;
import io.flinktsp.internal.definition.Definition;
import io.flinktsp.internal.key.RowKey;
import io.flinktsp.internal.order.Backlog;
import io.flinktsp.internal.schedule.ScheduleStatistics;
import io.flinktsp.internal.shard.Engine;
import io.flinktsp.internal.shard.ExchangeStatistics;
import io.flinktsp.internal.shard.HotKeys;
import io.flinktsp.internal.shard.Shard;
import io.flinktsp.internal.shard.ShardStatistics;
import io.flinktsp.internal.shard.Waits;
import io.flinktsp.internal.store.Catalog;
import java.util.Locale;
import java.util.function.BiConsumer;
import java.util.function.BiFunction;
import java.util.function.LongSupplier;
import java.util.function.Supplier;
import org.apache.flink.metrics.Counter;
import org.apache.flink.metrics.Gauge;
import org.apache.flink.metrics.MetricGroup;

/** Shows a shard's counts in Flink's metrics, under the group {@code tsp}. */
final class ShardMetrics {
  private final Definition definition;
  private final MetricGroup group;

  ShardMetrics(Definition definition, MetricGroup operator) {
    this.definition = definition;
    this.group = operator.addGroup("tsp");
  }

  void showWork(Shard shard, Engine engine) {
    ShardStatistics statistics = shard.statistics();
    forEachInput(
        (input, its) -> {
          for (Outcome.Status status : Outcome.Status.values()) {
            count(
                its,
                status.name().toLowerCase(Locale.ROOT),
                () -> statistics.outcomes(input, status));
          }
        });
    showSchedule(engine.statistics());
    count(group, "waves", statistics::waves);
    group.gauge("waveSize", statistics::recentWaveSize);
    group.gauge("waveMicros", statistics::recentWaveMicros);
    group.gauge("workers", engine::workers);
    group.gauge(
        "workerUse",
        new Share(() -> (statistics.waveNanos() + engine.helperNanos()) / engine.workers()));
    forEachTable(
        (table, its) -> {
          count(its, "cacheHits", shard.table(table)::hits);
          count(its, "cacheMisses", shard.table(table)::misses);
        });
  }

  private void showSchedule(ScheduleStatistics statistics) {
    MetricGroup schedule = group.addGroup("schedule");
    schedule.gauge("choice", statistics::choice);
    statistics.forEachPlan((plan, waves) -> count(group.addGroup("plan", plan), "waves", waves));
    count(schedule, "choiceChanges", statistics::changes);
    count(schedule, "graphAccesses", statistics::work);
    count(schedule, "criticalAccesses", statistics::criticalPaths);
    count(schedule, "splitTransactions", statistics::splitTransactions);
    count(schedule, "redoneOperations", statistics::redoneOperations);
    count(schedule, "optimisticTransactions", statistics::optimisticTransactions);
    count(schedule, "redoneTransactions", statistics::redoneTransactions);
    count(schedule, "usefulNanos", statistics::usefulNanos);
    count(schedule, "constructNanos", statistics::constructNanos);
    count(schedule, "exploreNanos", statistics::exploreNanos);
    count(schedule, "syncNanos", statistics::syncNanos);
    count(schedule, "abortNanos", statistics::abortNanos);
  }

  void showTime(Backlog backlog, Monitor monitor) {
    group.gauge("frontier", backlog::frontier);
    group.gauge("frontierLagMillis", () -> lagOf(backlog.frontier()));
    group.gauge(
        "slowestInput",
        () -> {
          int input = monitor.view().slowestInput();
          return input < 0 ? "" : definition.functions().get(input).name();
        });
    forEachInput(
        (input, its) -> its.gauge("slowest", () -> monitor.view().slowestInput() == input ? 1 : 0));
    group.gauge("unreleased", backlog::size);
    group.gauge("unreleasedBytes", backlog::bytes);
    group.gauge("unreleasedSpilled", backlog::storedSize);
  }

  void showTimers(LongSupplier pending) {
    group.gauge("pendingTimers", pending::getAsLong);
  }

  void showHandoffs(LongSupplier transactions) {
    count(group, "handedOver", transactions);
  }

  void showExchange(Supplier<ExchangeStatistics> statistics) {
    count(group, "localTransactions", () -> statistics.get().localTransactions());
    count(group, "loans", () -> statistics.get().loans());
    count(group, "fetches", () -> statistics.get().fetches());
    count(group, "hops", () -> statistics.get().hops());
  }

  /** The catalog is for this alone. Keys are shown only to those who have asked for hot ones. */
  void showWaits(Waits waits, Supplier<Catalog> catalogs) {
    forEachInput((input, its) -> count(its, "waitNanos", () -> waits.nanosOfInput(input)));
    forEachTable(
        (table, its) -> {
          count(its, "waitNanos", () -> waits.nanosOfTable(table));
          its.gauge("awaitedKeyShare", () -> waits.highestShare(table));
        });
    if (definition.settings().hotKeys() > 0) {
      Catalog catalog = catalogs.get();
      group.gauge(
          "awaitedKeys", () -> waits.describe(definition.settings().hotKeys(), namesIn(catalog)));
    }
  }

  /** The catalog is for this alone. */
  void showHotKeys(HotKeys hotKeys, Catalog catalog) {
    group.gauge(
        "hotKeys", () -> hotKeys.describe(definition.settings().hotKeys(), namesIn(catalog)));
    forEachTable((table, its) -> its.gauge("hottestKeyShare", () -> hotKeys.highestShare(table)));
  }

  private void forEachInput(BiConsumer<Integer, MetricGroup> action) {
    for (int input = 0; input < definition.functions().size(); input++) {
      action.accept(input, group.addGroup("input", definition.functions().get(input).name()));
    }
  }

  private void forEachTable(BiConsumer<Integer, MetricGroup> action) {
    for (int table = 0; table < definition.tables().size(); table++) {
      action.accept(table, group.addGroup("table", definition.tables().get(table).name()));
    }
  }

  private static BiFunction<Integer, RowKey, String> namesIn(Catalog catalog) {
    return (table, key) ->
        catalog.get(table).table().name() + "[" + catalog.get(table).textOfSlot(key) + "]";
  }

  /** Before the first watermark the lag has no value, which shows as -1. */
  private static long lagOf(long frontier) {
    long now = System.currentTimeMillis();
    return frontier < now - Long.MAX_VALUE ? -1 : Math.max(0, now - frontier);
  }

  private static void count(MetricGroup group, String name, LongSupplier count) {
    group.counter(name, new ReadOnlyCounter(count));
  }

  /** The share of recent time that a count of nanoseconds has grown by. */
  private static final class Share implements Gauge<Double> {
    private static final long MIN_WINDOW_NANOS = 1_000_000_000;

    private final LongSupplier busyNanos;
    private long windowStart = System.nanoTime();
    private long busyAtStart;
    private double share;

    Share(LongSupplier busyNanos) {
      this.busyNanos = busyNanos;
    }

    @Override
    public synchronized Double getValue() {
      long now = System.nanoTime();
      if (now - windowStart >= MIN_WINDOW_NANOS) {
        long busy = busyNanos.getAsLong();
        share = Math.min(1, (double) (busy - busyAtStart) / (double) (now - windowStart));
        windowStart = now;
        busyAtStart = busy;
      }
      return share;
    }
  }

  private record ReadOnlyCounter(LongSupplier count) implements Counter {
    @Override
    public long getCount() {
      return count.getAsLong();
    }

    @Override
    public void inc() {
      inc(1);
    }

    @Override
    public void inc(long n) {
      throw new UnsupportedOperationException("The shard keeps this count itself");
    }

    @Override
    public void dec() {
      inc(-1);
    }

    @Override
    public void dec(long n) {
      inc(-n);
    }
  }
}

package io.flinktsp.internal.shard;

import io.flinktsp.internal.coprocessor.Coprocessor;
import io.flinktsp.internal.definition.Activity;
import io.flinktsp.internal.definition.Definition;
import io.flinktsp.internal.definition.Flows;
import io.flinktsp.internal.definition.Serializers;
import io.flinktsp.internal.definition.Settings;
import io.flinktsp.internal.exchange.Limits;
import io.flinktsp.internal.order.Bundle;
import io.flinktsp.internal.order.DeclaredKeys;
import io.flinktsp.internal.order.Refusal;
import io.flinktsp.internal.order.Wave;
import io.flinktsp.internal.schedule.OptimisticSchedule;
import io.flinktsp.internal.schedule.Schedule;
import io.flinktsp.internal.schedule.ScheduleStatistics;
import io.flinktsp.internal.store.Catalog;
import io.flinktsp.internal.store.SpillFile;
import io.flinktsp.internal.store.Spiller;
import io.flinktsp.internal.store.TableStore;
import io.flinktsp.internal.txn.KeyPredictor;
import io.flinktsp.internal.txn.Worker;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.function.IntFunction;
import java.util.function.UnaryOperator;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.apache.flink.api.common.serialization.SerializerConfig;
import org.apache.flink.api.common.typeutils.TypeSerializer;
import org.apache.flink.util.IOUtils;
import org.jspecify.annotations.Nullable;

/** A shard's workers and their schedule. */
public final class Engine implements AutoCloseable {
  /** How many rows of a partition a borrower gets at first, unless the cache is smaller still. */
  private static final int FETCH_SIZE = 32;

  private final List<Worker> workers = new ArrayList<>();
  private final TableStore[] tables;
  private final Coprocessor coprocessor;
  private final Schedule schedule;
  private final Flows flows;
  private final Serializers serializers;
  private final Catalog catalog;
  private final int fetchSize;
  private final Declarers declarers;
  private final Restorer restorer;
  private final KeyPredictor predictor;
  private long batchBytes = Long.MAX_VALUE;

  /** Null if no function schedules. */
  private final @Nullable FollowUps followUps;

  /**
   * Makes the workers, each with its own copy of the definition. They are then {@linkplain #open
   * opened}.
   *
   * @param poolId shards with the same id share their helper threads
   */
  public Engine(
      Definition definition,
      SerializerConfig config,
      ClassLoader classLoader,
      String poolId,
      ShardStore store,
      ScheduleFactory schedules)
      throws Exception {
    tables = new TableStore[definition.tables().size()];
    for (int table = 0; table < tables.length; table++) {
      tables[table] = store.openTable(table);
    }
    predictor = new KeyPredictor(new Serializers(definition, config));
    for (int worker = definition.settings().workersHere(); worker > 0; worker--) {
      Definition copy = definition.copy(classLoader);
      workers.add(new Worker(copy, new Serializers(copy, config), tables, predictor));
    }
    flows = new Flows(definition);
    serializers = new Serializers(definition, config);
    catalog = serializers.catalog();
    fetchSize = Math.min(FETCH_SIZE, definition.settings().cacheRows());
    declarers = new Declarers(definition, config, classLoader);
    followUps =
        flows.hasFollowUps()
            ? new FollowUps(
                declarers,
                workers.get(0),
                new Timers(definition, flows, catalog, tables),
                flows,
                definition.functions().size())
            : null;
    restorer = new Restorer(catalog, tables, declarers, workers.get(0), store);
    coprocessor = definition.settings().joinPool(poolId, classLoader);
    for (TableStore cache : tables) {
      cache.shareLoads(coprocessor, workers.size());
    }
    Schedule chosen = schedules.create(definition.settings(), workers, coprocessor);
    boolean anyUndeclared =
        IntStream.range(0, definition.functions().size()).anyMatch(flows::declaresNothing);
    schedule =
        anyUndeclared
            ? new OptimisticSchedule(definition.settings(), workers, coprocessor, chosen)
            : chosen;
  }

  /**
   * Bounds the borrowed rows and the scheduled events. Takes, by table, the serializer of what is
   * held for a row.
   */
  void spillTo(SpillFile file, IntFunction<TypeSerializer<Object>> rows) {
    batchBytes = file.batchBytes();
    for (int table = 0; table < tables.length; table++) {
      if (!tables[table].isPacked()) {
        tables[table]
            .borrowed()
            .spillBy(new Spiller(file, serializers.rowSizes(table), rows.apply(table)));
      }
    }
    if (followUps != null) {
      followUps.spillTo(file, serializers);
    }
  }

  Limits limits() {
    return new Limits(fetchSize, batchBytes);
  }

  void open() throws Exception {
    for (Worker worker : workers) {
      worker.open();
    }
    if (followUps != null) {
      declarers.open();
    }
  }

  /** Returns how long threads other than the shard's own have worked on its waves. */
  public long helperNanos() {
    return coprocessor.helperNanos();
  }

  public ScheduleStatistics statistics() {
    return schedule.statistics();
  }

  public List<Activity> activities() {
    return Stream.concat(workers.stream().map(Worker::activity), Stream.of(declarers.activity()))
        .toList();
  }

  public int workers() {
    return workers.size();
  }

  Catalog catalog() {
    return catalog;
  }

  Flows flows() {
    return flows;
  }

  Declarers declarers() {
    return declarers;
  }

  List<UnaryOperator<Object>> eventCopiers() {
    return serializers.eventCopiers();
  }

  Restorer restorer() {
    return restorer;
  }

  TableStore[] tables() {
    return tables;
  }

  /** Looks for the slots of a bundle's keys, while another thread may be running waves. */
  void prepare(Bundle bundle) {
    bundle.keys().slotHints(tables);
    predictor.predict(bundle);
    DeclaredKeys predicted = bundle.predictedKeys();
    if (predicted != null) {
      predicted.slotHints(tables);
    }
  }

  void run(Wave wave) throws Exception {
    if (wave.isPaused()) {
      workers.get(0).resume(wave);
      return;
    }
    wave.findLateEvents();
    if (!wave.isTentative()) {
      schedule.run(wave);
      return;
    }
    expectUndo(true);
    try {
      workers.get(0).run(wave, 0);
    } finally {
      expectUndo(false);
    }
  }

  private void expectUndo(boolean expected) {
    for (TableStore table : tables) {
      table.expectUndo(expected);
    }
  }

  /** Returns null if no function schedules. */
  @Nullable FollowUps followUps() {
    return followUps;
  }

  /** See {@link Timers#pending}. */
  public long pendingTimers() {
    return followUps == null ? 0 : followUps.timers().pending();
  }

  Object outputOf(Refusal refusal) throws Exception {
    return workers.get(0).outputOf(refusal);
  }

  @Override
  public void close() throws Exception {
    coprocessor.close();
    schedule.close();
    IOUtils.closeAll(
        Stream.<Stream<? extends AutoCloseable>>of(
                workers.stream(), Stream.of(declarers), Arrays.stream(tables))
            .flatMap(parts -> parts)
            .toList());
  }

  /** Makes a schedule. Jobs use {@link Schedule#of}, and benchmarks bring their own. */
  @FunctionalInterface
  public interface ScheduleFactory {
    Schedule create(Settings settings, List<Worker> workers, Coprocessor coprocessor);
  }
}

package io.flinktsp.benchmarks.engine;

import io.flinktsp.api.Outcome;
import io.flinktsp.api.TspOptions;
import io.flinktsp.examples.workloads.Digest;
import io.flinktsp.examples.workloads.Workload;
import io.flinktsp.internal.definition.Definition;
import io.flinktsp.internal.definition.Serializers;
import io.flinktsp.internal.definition.Settings;
import io.flinktsp.internal.flink.FlinkKeyGroups;
import io.flinktsp.internal.order.Bundle;
import io.flinktsp.internal.order.ShardInput;
import io.flinktsp.internal.route.Router;
import io.flinktsp.internal.schedule.ScheduleStatistics;
import io.flinktsp.internal.shard.ShardDriver;
import io.flinktsp.internal.shard.ShardStore;
import io.flinktsp.internal.store.ResidentTable;
import io.flinktsp.internal.store.TableStore;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.List;
import java.util.Queue;
import java.util.stream.LongStream;
import org.apache.flink.api.common.ExecutionConfig;
import org.apache.flink.api.common.serialization.SerializerConfig;
import org.apache.flink.configuration.Configuration;
import org.apache.flink.util.IOUtils;
import org.jspecify.annotations.Nullable;

/** A router and a shard with no Flink around them, fed from events that were made beforehand. */
final class Rig<E extends Workload.Event> implements AutoCloseable {
  /** The events from one watermark to the next, unless the knobs say otherwise. */
  static final int BATCH = 10_240;

  private static final int BATCHES = 8;

  private final Workload<E> workload;
  private final int batch;
  private final List<E> events;
  private final Digest digest = new Digest();
  private final Queue<ShardInput> routed = new ArrayDeque<>();
  private final Router router;
  private final ShardDriver driver;
  private long sent;

  Rig(Workload<E> workload, Workload.Style style, Scheme scheme, int workers) throws Exception {
    this(workload, style, scheme, new Configuration().set(TspOptions.WORKERS, workers));
  }

  Rig(Workload<E> workload, Workload.Style style, Scheme scheme, Configuration options)
      throws Exception {
    this.workload = workload;
    batch = workload.knobs().punctuationInterval();
    events = LongStream.range(0, (long) batch * BATCHES).mapToObj(workload::event).toList();
    Definition definition =
        Definition.checked(
            "engine",
            List.copyOf(workload.tables()),
            List.of(workload.function(style)),
            Settings.of(options, options));
    SerializerConfig config = new ExecutionConfig().getSerializerConfig();
    Serializers serializers = new Serializers(definition, config);
    HeapStore store = new HeapStore(serializers);
    driver =
        ShardDriver.builder(definition, config, getClass().getClassLoader(), store)
            .schedules(scheme.factory(store.tables, workload.knobs()))
            .build(this::collect);
    router = new Router(definition, serializers, 0, 0, () -> 0, routed::add);
    driver.open();
    router.open();
    driver.stepWhilePossible();
  }

  /** Routes, runs and emits one batch. */
  void runBatch() throws Exception {
    int first = (int) (sent % events.size());
    for (int i = 0; i < batch; i++) {
      router.accept(events.get(first + i), sent + i);
    }
    sent += batch;
    router.advance(sent - 1);
    while (!routed.isEmpty()) {
      driver.accept(routed.remove());
    }
    driver.advance(sent - 1);
    driver.stepWhilePossible();
  }

  ScheduleStatistics scheduleStatistics() {
    return driver.engine().statistics();
  }

  /** Tells whether all outcomes so far are those of the workload's own serial implementation. */
  boolean matchesSerial() {
    Workload.Serial<E> serial = workload.serial();
    Digest expected = new Digest();
    for (long i = 0; i < sent; i++) {
      E event = events.get((int) (i % events.size()));
      expected.add(event.index(), serial.apply(event));
    }
    return expected.equals(digest);
  }

  @Override
  public void close() throws Exception {
    IOUtils.closeAll(router, driver);
  }

  @SuppressWarnings("unchecked") // The workload's function emits nothing else.
  private void collect(int input, Object record, long timestamp) {
    digest.add((Outcome<E, Long>) record);
  }

  /** The caches of the heap backend, which are never saved here. */
  private static final class HeapStore implements ShardStore {
    final List<TableStore> tables = new ArrayList<>();
    private final Serializers serializers;

    HeapStore(Serializers serializers) {
      this.serializers = serializers;
    }

    @Override
    public TableStore openTable(int table) {
      tables.add(
          new ResidentTable(serializers.slotContent(table), blocks -> {}, new FlinkKeyGroups(1)));
      return tables.get(table);
    }

    @Override
    public long restoreFrontier() {
      return Long.MIN_VALUE;
    }

    @Override
    public @Nullable Bundle nextRestored() {
      return null;
    }

    @Override
    public long put(Bundle bundle) {
      throw nothingStored();
    }

    @Override
    public Bundle get(int input, long number) {
      throw nothingStored();
    }

    @Override
    public void remove(int input, long number) {
      throw nothingStored();
    }

    @Override
    public void saveFrontier(long frontier) {
      throw nothingStored();
    }

    private static RuntimeException nothingStored() {
      return new UnsupportedOperationException("The engine benchmark neither spills nor saves");
    }
  }
}

package io.flinktsp.internal.shard;

import io.flinktsp.internal.bundle.Bundle;
import io.flinktsp.internal.bundle.Refusal;
import io.flinktsp.internal.coprocessor.Coprocessor;
import io.flinktsp.internal.definition.Activity;
import io.flinktsp.internal.definition.Definition;
import io.flinktsp.internal.definition.Flows;
import io.flinktsp.internal.definition.Serializers;
import io.flinktsp.internal.definition.Settings;
import io.flinktsp.internal.engine.Logbook;
import io.flinktsp.internal.engine.Schedule;
import io.flinktsp.internal.engine.Trail;
import io.flinktsp.internal.engine.Wave;
import io.flinktsp.internal.engine.Worker;
import io.flinktsp.internal.row.RowCache;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.function.ObjLongConsumer;
import java.util.stream.Stream;
import org.apache.flink.api.common.serialization.SerializerConfig;
import org.apache.flink.util.IOUtils;
import org.jspecify.annotations.Nullable;

/** A shard's workers and their schedule. */
public final class Engine implements AutoCloseable {
  private final List<Worker> workers = new ArrayList<>();
  private final RowCache[] caches;
  private final Coprocessor coprocessor;
  private final Schedule schedule;
  private final Flows flows;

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
    caches = new RowCache[definition.tables().size()];
    for (int table = 0; table < caches.length; table++) {
      caches[table] = store.openTable(table);
    }
    for (int seat = definition.settings().workersHere(); seat > 0; seat--) {
      Definition copy = definition.copy(classLoader);
      workers.add(new Worker(copy, new Serializers(copy, config), caches));
    }
    flows = new Flows(definition);
    Definition own = flows.hasFollowUps() ? definition.copy(classLoader) : null;
    followUps =
        own == null ? null : new FollowUps(own, new Serializers(own, config), workers.get(0));
    coprocessor = definition.settings().joinPool(poolId, classLoader);
    for (RowCache cache : caches) {
      cache.shareLoads(coprocessor, workers.size());
    }
    schedule = schedules.create(definition.settings(), workers, coprocessor);
  }

  void open() throws Exception {
    for (Worker worker : workers) {
      worker.open();
    }
    if (followUps != null) {
      followUps.open();
    }
  }

  /** Returns how long threads other than the shard's own have worked on its waves. */
  public long helperNanos() {
    return coprocessor.helperNanos();
  }

  public Logbook logbook() {
    return schedule.logbook();
  }

  public List<Activity> activities() {
    return Stream.concat(
            workers.stream().map(Worker::activity),
            followUps == null ? Stream.empty() : followUps.activities().stream())
        .toList();
  }

  public int workers() {
    return workers.size();
  }

  Flows flows() {
    return flows;
  }

  RowCache[] caches() {
    return caches;
  }

  void run(Wave wave) throws Exception {
    wave.findLateEvents();
    schedule.run(wave);
    if (followUps != null) {
      followUps.collect(wave);
    }
  }

  /** See {@link FollowUps#flush}. */
  List<Bundle> takeFollowUps(ObjLongConsumer<Trail.Output> failures) throws Exception {
    return followUps == null ? List.of() : followUps.flush(failures);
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
                workers.stream(), Stream.ofNullable(followUps), Arrays.stream(caches))
            .flatMap(parts -> parts)
            .toList());
  }

  /** Makes a schedule. Jobs use {@link Schedule#of}, and benchmarks bring their own. */
  @FunctionalInterface
  public interface ScheduleFactory {
    Schedule create(Settings settings, List<Worker> workers, Coprocessor coprocessor);
  }
}

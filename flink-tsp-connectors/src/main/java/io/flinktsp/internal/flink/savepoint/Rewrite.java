package io.flinktsp.internal.flink.savepoint;

import io.flinktsp.api.Table;
import io.flinktsp.internal.definition.Definition;
import io.flinktsp.internal.flink.FlinkKeyGroups;
import io.flinktsp.internal.flink.ShardStates;
import java.io.IOException;
import java.util.List;
import java.util.Set;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.apache.flink.api.common.typeinfo.Types;
import org.apache.flink.api.java.tuple.Tuple2;
import org.apache.flink.core.memory.ManagedMemoryUseCase;
import org.apache.flink.streaming.api.datastream.DataStream;
import org.apache.flink.streaming.api.datastream.SingleOutputStreamOperator;
import org.apache.flink.streaming.api.environment.StreamExecutionEnvironment;
import org.jspecify.annotations.Nullable;

/** The changes to a savepoint, or to nothing, and the job that makes them. Immutable. */
public final class Rewrite {
  private final Base base;
  private final List<Load<?, ?, ?>> loads;
  private final List<String> removed;
  private final @Nullable Long frontier;

  /**
   * What there is before any change. With files but nothing stored, the operator is new in them.
   */
  private record Base(
      StreamExecutionEnvironment env,
      String operator,
      int keyGroups,
      @Nullable SavepointFiles files,
      @Nullable StoredOperator stored) {}

  private Rewrite(
      Base base, List<Load<?, ?, ?>> loads, List<String> removed, @Nullable Long frontier) {
    this.base = base;
    this.loads = loads;
    this.removed = removed;
    this.frontier = frontier;
  }

  public static Rewrite of(StreamExecutionEnvironment env, StoredOperator stored) {
    Base base = new Base(env, stored.name(), stored.keyGroups(), stored.files(), stored);
    return new Rewrite(base, List.of(), List.of(), null);
  }

  public static Rewrite ofNew(
      StreamExecutionEnvironment env, String operator, @Nullable SavepointFiles beside) {
    if (operator.isBlank()) {
      throw new IllegalArgumentException("The name of an operator must not be blank");
    }
    if (beside != null && beside.shardOf(operator).isPresent()) {
      throw new IllegalArgumentException(
          "%s has '%s' already, whose state would be lost. Open it and rewrite it instead."
              .formatted(beside.folder(), operator));
    }
    int keyGroups = ShardStates.keyGroupsIn(env);
    return new Rewrite(
        new Base(env, operator, keyGroups, beside, null), List.of(), List.of(), null);
  }

  public Rewrite add(Load<?, ?, ?> load) {
    String name = load.table().name();
    if (isLoaded(name) || isKept(name)) {
      throw new IllegalArgumentException(
          "'%s' has a table '%s' already, whose rows would be lost. Use replace if that is meant."
              .formatted(base.operator, name));
    }
    Definition.checkTable(load.table());
    if (load.rows().getExecutionEnvironment() != base.env) {
      throw new IllegalArgumentException(
          "The rows of table '" + name + "' belong to another execution environment");
    }
    return new Rewrite(base, with(loads, load), removed, frontier);
  }

  public Rewrite replace(Load<?, ?, ?> load) {
    return drop(load.table().name()).add(load);
  }

  public Rewrite drop(String table) {
    if (isLoaded(table) || removed.contains(table)) {
      throw new IllegalArgumentException(
          "Table '" + table + "' was already added, replaced or dropped in this builder");
    }
    if (base.stored == null) {
      throw new IllegalArgumentException(
          "'%s' is new, so it has no table '%s' yet".formatted(base.operator, table));
    }
    base.stored.checkHas(table);
    return new Rewrite(base, loads, with(removed, table), frontier);
  }

  public Rewrite withFrontier(long timestamp) {
    return new Rewrite(base, loads, removed, timestamp);
  }

  public void writeTo(String path) throws IOException {
    write(path, null);
  }

  /** Writes the operator alone, as it is after a replay. */
  public void replayTo(String path, LogReplay replay) throws IOException {
    write(path, replay);
  }

  private void write(String path, @Nullable LogReplay replay) throws IOException {
    StreamExecutionEnvironment env = base.env;
    Backends.checkNoCheckpoints(env);
    if (base.files != null) {
      base.files.metadata().getOperatorStates().forEach(StateCopier::checkNothingInFlight);
    }
    RewritePlan plan = planFor(Target.unused(path, base.files), replay);
    int writers = replay != null ? 1 : Math.max(1, Math.min(env.getParallelism(), base.keyGroups));
    int keyGroups = base.keyGroups;
    SingleOutputStreamOperator<Tuple2<Integer, byte[]>> parts =
        encodedRows(plan)
            .partitionCustom(
                (Integer group, int count) -> new FlinkKeyGroups(keyGroups).shardOf(group, count),
                row -> row.f0)
            .transform(
                "Write " + base.operator,
                Load.ENCODED,
                new WriteOperator(plan, Backends.pick(env.getConfiguration(), base.stored)))
            .setParallelism(writers)
            .setMaxParallelism(keyGroups);
    parts
        .getTransformation()
        .declareManagedMemoryUseCaseAtSlotScope(ManagedMemoryUseCase.STATE_BACKEND);
    parts
        .global()
        .transform("Write " + path, Types.VOID, new PublishOperator(plan))
        .setParallelism(1);
  }

  private RewritePlan planFor(Target target, @Nullable LogReplay replay) {
    StreamExecutionEnvironment env = base.env;
    List<Table<?, ?>> written = loads.stream().<Table<?, ?>>map(Load::table).toList();
    return new RewritePlan(
        base.operator,
        base.keyGroups,
        base.files == null ? null : base.files.folder().toString(),
        written,
        Set.copyOf(removed),
        frontier,
        replay,
        target,
        TableCodec.settingsOf(env),
        env.getConfig().getSerializerConfig());
  }

  @SuppressWarnings("unchecked") // union takes generic varargs.
  private DataStream<Tuple2<Integer, byte[]>> encodedRows(RewritePlan plan) {
    return IntStream.range(0, loads.size())
        .mapToObj(index -> loads.get(index).encode(plan, index))
        .reduce((all, more) -> all.union(more))
        .orElseGet(
            () ->
                base.env.fromSequence(0, 0).flatMap((n, out) -> {}, Load.ENCODED).name("No rows"));
  }

  private boolean isLoaded(String table) {
    return loads.stream().anyMatch(load -> load.table().name().equals(table));
  }

  private boolean isKept(String table) {
    return base.stored != null && base.stored.tables().contains(table) && !removed.contains(table);
  }

  private static <T> List<T> with(List<T> list, T last) {
    return Stream.concat(list.stream(), Stream.of(last)).toList();
  }
}

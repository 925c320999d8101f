package io.flinktsp.internal.flink;

import static java.util.Objects.requireNonNull;

import io.flinktsp.api.Table;
import io.flinktsp.api.TransactionFunction;
import io.flinktsp.internal.definition.Definition;
import io.flinktsp.internal.definition.Flows;
import io.flinktsp.internal.definition.Serializers;
import io.flinktsp.internal.format.Header;
import io.flinktsp.internal.format.StoredBundle;
import io.flinktsp.internal.format.StoredBundleSerializer;
import io.flinktsp.internal.format.StoredBytes;
import io.flinktsp.internal.key.KeyBytes;
import io.flinktsp.internal.key.KeyCodec;
import io.flinktsp.internal.key.RowKey;
import io.flinktsp.internal.order.Arrival;
import io.flinktsp.internal.order.Bundle;
import io.flinktsp.internal.order.ReadPoint;
import io.flinktsp.internal.shard.ShardStore;
import io.flinktsp.internal.store.HiddenTables;
import io.flinktsp.internal.store.MovedRows;
import io.flinktsp.internal.store.TableStore;
import io.flinktsp.internal.upgrade.EventUpgrade;
import java.io.IOException;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Queue;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.apache.flink.api.common.state.MapState;
import org.apache.flink.api.common.state.ValueState;
import org.apache.flink.api.java.tuple.Tuple2;
import org.jspecify.annotations.Nullable;

/**
 * A shard's state in Flink. All of it is keyed, so that it rescales with the key groups. A shard
 * puts its header and bundles in its first group, and restores whatever it finds in any of its own.
 */
final class KeyedStore implements ShardStore {
  private final KeyedScope scope;
  private final Definition definition;
  private final Serializers serializers;
  private final List<String> tableNames;
  private final RestoredTables tables;
  private final MovingRows moving;
  private final List<StoredBundleSerializer> bundleSerializers;
  private final Map<Integer, EventUpgrade> eventUpgrades = new HashMap<>();
  private final ValueState<byte[]> header;
  private final List<MapState<Long, Object>> unreleased = new ArrayList<>();
  private final Queue<Found> restored = new ArrayDeque<>();
  private final long[] bundleCounts;
  private List<ReadPoint> reads = List.of();
  private List<String> waitingTimers = List.of();
  private long restoredFrontier = Long.MIN_VALUE;
  private long nextNumber;

  KeyedStore(KeyedScope scope, Definition definition, Serializers serializers, int slots)
      throws Exception {
    this.scope = scope;
    this.definition = definition;
    this.serializers = serializers;
    tableNames = definition.tableNames();
    moving = new MovingRows(scope, serializers);
    tables = new RestoredTables(scope, definition, serializers, moving, slots);
    bundleSerializers = serializers.events().stream().map(StoredBundleSerializer::new).toList();
    bundleCounts = new long[definition.functions().size()];
    header = scope.state(ShardStates.header());
    for (int input = 0; input < bundleCounts.length; input++) {
      unreleased.add(
          scope.state(ShardStates.unreleased(inputName(input), bundleSerializers.get(input))));
    }
  }

  @Override
  public TableStore openTable(int table) throws Exception {
    return tables.open(table);
  }

  @Override
  public void finishRestore(long frontier) throws Exception {
    // In arrival order, the frontier has gone on to the last restored event by now.
    tables.finish(restoredFrontier != Long.MIN_VALUE ? restoredFrontier : frontier);
  }

  @Override
  public @Nullable MovedRows nextMoved() throws Exception {
    return moving.take();
  }

  @Override
  public long restoreFrontier() throws Exception {
    List<String> withTimers = new ArrayList<>();
    for (int group : scope.ownGroups()) {
      scope.selectGroup(group);
      byte[] bytes = header.value();
      if (bytes == null) {
        continue;
      }
      header.clear();
      Header stored = Header.fromBytes(bytes);
      stored.waitingInputs().forEach(this::checkStillAttached);
      if (reads.isEmpty()) {
        reads = stored.pendingReads().stream().filter(this::canRun).toList();
      }
      withTimers.addAll(stored.waitingTimers());
      restoredFrontier =
          Math.max(
              restoredFrontier, stored.frontierAfter(definition.settings().time().frontierReset()));
      for (int input = 0; input < unreleased.size(); input++) {
        for (long number : unreleased.get(input).keys()) {
          restored.add(new Found(group, input, number, false));
          nextNumber = Math.max(nextNumber, number + 1);
        }
      }
    }
    restoredFrontier = toGoOnFrom(restoredFrontier);
    for (String function : withTimers) {
      keepTimersOf(function);
    }
    return restoredFrontier;
  }

  @Override
  public @Nullable Bundle nextRestored() throws Exception {
    Found next = restored.poll();
    if (next == null) {
      return null;
    }
    scope.selectGroup(next.group);
    Object stored = unreleased.get(next.input).get(next.number);
    unreleased.get(next.input).remove(next.number);
    return (next.isOurs
            ? bundleSerializers.get(next.input).bundleIn(stored)
            : StoredBundle.read(eventUpgradeOf(next.input), ((StoredBytes) stored).open()))
        .restore(next.input);
  }

  @Override
  public long put(Bundle bundle) throws Exception {
    own(bundle.input()).put(nextNumber, new StoredBundle(tableNames, bundle));
    bundleCounts[bundle.input()]++;
    return nextNumber++;
  }

  @Override
  public Bundle get(int input, long number) throws Exception {
    return bundleSerializers.get(input).bundleIn(own(input).get(number)).bundle();
  }

  @Override
  public void remove(int input, long number) throws Exception {
    own(input).remove(number);
    bundleCounts[input]--;
  }

  @Override
  public void saveFrontier(long frontier) throws Exception {
    tables.noteFrontier(frontier);
    List<String> waitingInputs =
        IntStream.range(0, bundleCounts.length)
            .filter(input -> bundleCounts[input] > 0)
            .mapToObj(this::inputName)
            .toList();
    scope.selectGroup(scope.ownGroups().getStartKeyGroup());
    header.update(
        new Header(
                toGoOnFrom(frontier),
                definition.settings().time().frontierReset(),
                waitingInputs,
                reads,
                waitingTimers)
            .toBytes());
  }

  @Override
  public List<ReadPoint> restoredReads() {
    return reads;
  }

  @Override
  public void saveReads(List<ReadPoint> reads) {
    this.reads = reads;
  }

  /** Their counters stay in the state, as the rows of any table that is removed do. */
  @Override
  public boolean hasHadTimers() {
    for (String state : ShardStates.namesOf(HiddenTables.TIMER_COUNTERS.name())) {
      try (Stream<RowKey> keys = scope.keysOf(state)) {
        if (keys.findAny().isPresent()) {
          return true;
        }
      }
    }
    return false;
  }

  @Override
  public void saveTimers(List<String> functions) {
    waitingTimers = functions;
  }

  /**
   * A function that nobody schedules any more has no tables for timers. Its last ones become
   * unreleased transactions.
   */
  private void keepTimersOf(String name) throws Exception {
    if (HiddenTables.isHidden(name)) {
      checkHasPartitionTimers(name);
      return;
    }
    int input = new Flows(definition).indexOf(name);
    if (input == Flows.NONE) {
      throw new IllegalStateException(
          "The restored state has pending timers of function '%s', which '%s' no longer has. Keep schedules() or cancels() for it until they have run."
              .formatted(name, definition.name()));
    }
    TransactionFunction<?, ?> function = definition.functions().get(input);
    Table<?, ?> timers = HiddenTables.sharedTimers(function);
    if (tableNames.contains(timers.name())) {
      return;
    }
    KeyCodec places = KeyCodec.of(timers);
    tables.drain(HiddenTables.sharedTimerNames(function), (key, place) -> {});
    tables.drain(
        timers,
        (key, timer) -> {
          Tuple2<?, ?> place =
              (Tuple2<?, ?>) places.decode(((KeyBytes) requireNonNull(key.body())).bytes());
          Bundle bundle = new Bundle(input, 1, 0);
          bundle.add(
              (Long) place.f0,
              Long.MAX_VALUE,
              Arrival.ofFollowUps((Long) place.f1),
              0,
              ((Tuple2<?, ?>) timer).f1);
          own(input).put(nextNumber, new StoredBundle(tableNames, bundle));
          restored.add(new Found(scope.ownGroups().getStartKeyGroup(), input, nextNumber++, true));
        });
  }

  private void checkHasPartitionTimers(String table) {
    if (!tableNames.contains(table)) {
      throw new IllegalStateException(
          "The restored state has pending timers of function '%s' in its partitions, which '%s' no longer has. Keep partitionedBy(), and schedules() or cancels() for it, until they have run."
              .formatted(HiddenTables.functionOfTimers(table).orElseThrow(), definition.name()));
    }
  }

  /**
   * In arrival order time goes on after a drain, and a new index, history or expiry action must
   * know from where. The drain's own time is best, since routers start before shards have restored.
   */
  private long toGoOnFrom(long frontier) {
    return frontier == Long.MAX_VALUE && definition.settings().time().byArrival()
        ? System.currentTimeMillis()
        : frontier;
  }

  /** A periodic read is nearly always pending, so refusing for it would let no job drop one. */
  private boolean canRun(ReadPoint point) {
    boolean known = definition.observers().indexOf(point.read()) >= 0;
    if (!known && !point.isPeriodic()) {
      throw new IllegalStateException(
          ("The restored state has unanswered requests of read '%s', which '%s' no longer has."
                  + " Keep the read until they have run.")
              .formatted(point.read(), definition.name()));
    }
    return known;
  }

  private MapState<Long, Object> own(int input) {
    scope.selectGroup(scope.ownGroups().getStartKeyGroup());
    return unreleased.get(input);
  }

  private EventUpgrade eventUpgradeOf(int input) throws IOException {
    EventUpgrade upgrade = eventUpgrades.get(input);
    if (upgrade == null) {
      upgrade =
          new EventUpgrade(
              bundleSerializers.get(input).restoredEventType(),
              definition.functions().get(input),
              serializers.config());
      eventUpgrades.put(input, upgrade);
    }
    return upgrade;
  }

  private void checkStillAttached(String input) {
    if (definition.functions().stream().noneMatch(function -> function.name().equals(input))) {
      throw new IllegalStateException(
          ("The restored state has unreleased transactions of function '%s', which '%s' no longer"
                  + " has. Keep its input attached until they have run.")
              .formatted(input, definition.name()));
    }
  }

  private String inputName(int input) {
    return definition.functions().get(input).name();
  }

  /** A restored bundle, which is ours if this job has written it. */
  private record Found(int group, int input, long number, boolean isOurs) {}
}

package io.flinktsp.internal.flink;

import io.flinktsp.internal.definition.Definition;
import io.flinktsp.internal.definition.Flows;
import io.flinktsp.internal.definition.Serializers;
import io.flinktsp.internal.format.Header;
import io.flinktsp.internal.format.StoredBundle;
import io.flinktsp.internal.format.StoredBundleSerializer;
import io.flinktsp.internal.format.StoredBytes;
import io.flinktsp.internal.order.Bundle;
import io.flinktsp.internal.order.ReadPoint;
import io.flinktsp.internal.shard.ShardStore;
import io.flinktsp.internal.store.Catalog;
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
import org.apache.flink.api.common.state.MapState;
import org.apache.flink.api.common.state.ValueState;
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
  private final Catalog catalog;
  private final MovingRows moving;
  private final List<StoredBundleSerializer> bundleSerializers;
  private final Map<Integer, EventUpgrade> eventUpgrades = new HashMap<>();
  private final ValueState<byte[]> header;
  private final List<MapState<Long, Object>> unreleased = new ArrayList<>();
  private final Queue<Found> restored = new ArrayDeque<>();
  private final long[] bundleCounts;
  private List<ReadPoint> reads = List.of();
  private long nextNumber;

  KeyedStore(KeyedScope scope, Definition definition, Serializers serializers) throws Exception {
    this.scope = scope;
    this.definition = definition;
    this.serializers = serializers;
    tableNames = definition.tableNames();
    catalog = serializers.catalog();
    moving = new MovingRows(scope, serializers);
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
    return new KeyedTables(scope, serializers, definition.settings().cacheRows())
        .restore(table, catalog.get(table), new Flows(definition).isHiddenTable(table), moving);
  }

  @Override
  public @Nullable MovedRows nextMoved() throws Exception {
    return moving.take();
  }

  @Override
  public long restoreFrontier() throws Exception {
    long frontier = Long.MIN_VALUE;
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
      frontier =
          Math.max(frontier, stored.frontierAfter(definition.settings().time().frontierReset()));
      for (int input = 0; input < unreleased.size(); input++) {
        for (long number : unreleased.get(input).keys()) {
          restored.add(new Found(group, input, number));
          nextNumber = Math.max(nextNumber, number + 1);
        }
      }
    }
    return frontier;
  }

  @Override
  public @Nullable Bundle nextRestored() throws Exception {
    Found next = restored.poll();
    if (next == null) {
      return null;
    }
    scope.selectGroup(next.group);
    StoredBytes stored = (StoredBytes) unreleased.get(next.input).get(next.number);
    unreleased.get(next.input).remove(next.number);
    return StoredBundle.read(eventUpgradeOf(next.input), stored.open())
        .restore(definition, next.input);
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
    List<String> waitingInputs =
        IntStream.range(0, bundleCounts.length)
            .filter(input -> bundleCounts[input] > 0)
            .mapToObj(this::inputName)
            .toList();
    scope.selectGroup(scope.ownGroups().getStartKeyGroup());
    header.update(
        new Header(frontier, definition.settings().time().frontierReset(), waitingInputs, reads)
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

  private record Found(int group, int input, long number) {}
}

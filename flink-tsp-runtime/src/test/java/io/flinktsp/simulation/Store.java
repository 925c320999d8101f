package io.flinktsp.simulation;

import static org.assertj.core.api.Assertions.assertThat;

import io.flinktsp.api.Table;
import io.flinktsp.internal.format.StoredBundle;
import io.flinktsp.internal.format.StoredBundleSerializer;
import io.flinktsp.internal.key.Placement;
import io.flinktsp.internal.key.RowKey;
import io.flinktsp.internal.memory.MemoryEntries;
import io.flinktsp.internal.memory.Wire;
import io.flinktsp.internal.order.Bundle;
import io.flinktsp.internal.order.LateEvent;
import io.flinktsp.internal.order.ReadPoint;
import io.flinktsp.internal.shard.ShardStore;
import io.flinktsp.internal.store.BoundTable;
import io.flinktsp.internal.store.DirectAccess;
import io.flinktsp.internal.store.HiddenTables;
import io.flinktsp.internal.store.MovedRows;
import io.flinktsp.internal.store.PageFormat;
import io.flinktsp.internal.store.ResidentTable;
import io.flinktsp.internal.store.Rows;
import io.flinktsp.internal.store.SlotContent;
import io.flinktsp.internal.store.TableStore;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Queue;
import java.util.TreeMap;

/** A shard's keyed state as bytes, which a restore deals out by key group as Flink does. */
final class Store implements ShardStore {
  final int self;
  final int shards;

  private final Wiring wiring;
  private final boolean resident;
  private final int firstGroup;
  // By table. A resident table has only its rows, and any other has entries and pages as on
  // RocksDB.
  private final Map<Row, byte[]> rows = new HashMap<>();
  private final List<MemoryEntries> entries = new ArrayList<>();
  private final List<MemoryEntries> pages = new ArrayList<>();
  private final List<Map.Entry<Row, byte[]>> restoredRows = new ArrayList<>();
  private final Queue<MovedRows> moving = new ArrayDeque<>();
  private final Queue<Unreleased> toRestore = new ArrayDeque<>();
  private final Map<Long, Unreleased> unreleased = new TreeMap<>();
  private List<ReadPoint> reads = List.of();
  private long nextNumber;
  private long frontier = Long.MIN_VALUE;

  /**
   * Takes this shard's share of the snapshots of any number of shards.
   *
   * @param resident whether to hold rows as on the heap backend, or else as on RocksDB
   */
  Store(Wiring wiring, int self, int shards, boolean resident, List<Snapshot> restored) {
    this.wiring = wiring;
    this.self = self;
    this.shards = shards;
    this.resident = resident;
    firstGroup = (self * wiring.keyGroups.count() + shards - 1) / shards;
    Placement placement = wiring.placement(shards);
    for (int table = 0; table < wiring.values.size(); table++) {
      entries.add(new MemoryEntries());
      pages.add(new MemoryEntries());
    }
    for (Snapshot snapshot : restored) {
      boolean hasItsFirstGroup = wiring.keyGroups.shardOf(snapshot.firstGroup, shards) == self;
      boolean takesRows = resident || snapshot.entries.isEmpty();
      snapshot.rows.forEach(
          (row, value) -> {
            Table<?, ?> table = wiring.table(row.table).table();
            boolean isOwn =
                placement.ownerOf(wiring.table(row.table).slotKeyOf(row.key).code()) == self;
            if (table.isCounter()
                ? hasItsFirstGroup
                : isOwn && (takesRows || table.isReference())) {
              restoredRows.add(Map.entry(row, value));
            }
          });
      if (!takesRows) {
        takeOwn(snapshot.entries, entries);
        takeOwn(snapshot.pages, pages);
      }
      if (hasItsFirstGroup) {
        frontier = Math.max(frontier, snapshot.frontier);
        toRestore.addAll(snapshot.unreleased);
        reads = snapshot.reads;
      }
    }
  }

  Snapshot snapshot() throws Exception {
    Map<Row, byte[]> all = new HashMap<>(rows);
    for (int table = 0; table < entries.size(); table++) {
      addRows(table, entries.get(table), all);
      addRows(table, pages.get(table), all);
    }
    return new Snapshot(
        firstGroup,
        frontier,
        all,
        resident ? List.of() : copyOf(entries),
        resident ? List.of() : copyOf(pages),
        List.copyOf(unreleased.values()),
        reads);
  }

  @Override
  public TableStore openTable(int table) throws Exception {
    SlotContent content = wiring.serializers.slotContent(table);
    Table<?, ?> described = wiring.table(table).table();
    TableStore store =
        resident || described.isReference() || described.isCounter()
            ? new ResidentTable(content, blocks -> replace(table, blocks), wiring.keyGroups)
            : TableStore.cached(
                content,
                entries.get(table),
                pages.get(table),
                wiring.keyGroups,
                wiring.values.get(table),
                wiring.serializers.cacheLimits(table, 1));
    DirectAccess access = new DirectAccess(wiring.table(table), store);
    for (Map.Entry<Row, byte[]> row : restoredRows) {
      if (row.getKey().table != table) {
        continue;
      }
      RowKey key = row.getKey().key;
      Object value = Wire.read(wiring.values.get(table), row.getValue());
      if (described.isReference()) {
        Rows one = new Rows(false, 1);
        one.set(one.add(key.code(), key.body()), value);
        moving.add(new MovedRows(table, one));
      } else {
        access.restore(key, value);
      }
    }
    return store;
  }

  @Override
  public MovedRows nextMoved() {
    return moving.poll();
  }

  @Override
  public long restoreFrontier() {
    return frontier;
  }

  @Override
  public Bundle nextRestored() {
    return toRestore.isEmpty() ? null : toRestore.remove().read(wiring);
  }

  @Override
  public long put(Bundle bundle) {
    StoredBundle stored = new StoredBundle(wiring.definition.tableNames(), bundle);
    byte[] bytes = Wire.write(wiring.storedBundles.get(bundle.input()), stored);
    unreleased.put(nextNumber, new Unreleased(bundle.input(), bytes));
    return nextNumber++;
  }

  @Override
  public Bundle get(int input, long number) {
    return unreleased.get(number).open(wiring).bundle();
  }

  @Override
  public void remove(int input, long number) {
    unreleased.remove(number);
  }

  @Override
  public void saveFrontier(long frontier) {
    this.frontier = frontier;
  }

  @Override
  public List<ReadPoint> restoredReads() {
    return reads;
  }

  @Override
  public void saveReads(List<ReadPoint> reads) {
    this.reads = reads;
  }

  private void replace(int table, List<Rows> blocks) throws Exception {
    rows.keySet().removeIf(row -> row.table == table);
    for (Rows block : blocks) {
      for (int slot = 0; slot < block.size(); slot++) {
        if (wiring.table(table).table().isReference()
            && wiring.placement(shards).ownerOf(block.code(slot)) != self) {
          continue;
        }
        wiring
            .table(table)
            .visit(
                block.key(slot),
                block.value(slot),
                (key, value) ->
                    rows.put(new Row(table, key), Wire.write(wiring.values.get(table), value))
                        == null);
      }
    }
  }

  /** A page that should have been deleted shows here, or as a row too many. */
  private void addRows(int table, MemoryEntries state, Map<Row, byte[]> all) throws Exception {
    BoundTable bound = wiring.table(table);
    for (Map.Entry<RowKey, byte[]> entry : state.entries().entrySet()) {
      assertThat(wiring.placement(shards).ownerOf(entry.getKey().code()))
          .as("the owner of an entry")
          .isEqualTo(self);
      if (bound.isOrdered()) {
        PageFormat.forEachRow(
            entry.getValue(),
            (key, value) ->
                assertThat(all.put(new Row(table, bound.rowKeyOfBytes(key)), value))
                    .as("a row in two pages")
                    .isNull());
      } else {
        all.put(new Row(table, entry.getKey()), entry.getValue());
      }
    }
  }

  private void takeOwn(List<MemoryEntries> from, List<MemoryEntries> to) {
    Placement placement = wiring.placement(shards);
    for (int table = 0; table < from.size(); table++) {
      for (Map.Entry<RowKey, byte[]> entry : from.get(table).entries().entrySet()) {
        if (placement.ownerOf(entry.getKey().code()) == self) {
          to.get(table).write(entry.getKey(), entry.getValue());
        }
      }
    }
  }

  private static List<MemoryEntries> copyOf(List<MemoryEntries> states) {
    return states.stream().map(state -> new MemoryEntries(new HashMap<>(state.entries()))).toList();
  }

  record Row(int table, RowKey key) {}

  /**
   * One shard's part of a checkpoint. All but the tables is kept in its first key group. The rows
   * are all that it has, whether or not they are also in entries and pages.
   */
  record Snapshot(
      int firstGroup,
      long frontier,
      Map<Row, byte[]> rows,
      List<MemoryEntries> entries,
      List<MemoryEntries> pages,
      List<Unreleased> unreleased,
      List<ReadPoint> reads) {
    boolean hasPendingTimers(Wiring wiring) {
      List<String> tables = wiring.definition.tableNames();
      return rows.keySet().stream()
          .anyMatch(row -> HiddenTables.functionOfTimers(tables.get(row.table)).isPresent());
    }

    /** Tells whether a partition of one of the workload's own tables has more than its root. */
    boolean hasSeveralPages(Workload workload) {
      return pages.stream()
          .limit(workload.tables.length)
          .anyMatch(table -> !table.entries().isEmpty());
    }

    List<Object> unreleasedEvents(Wiring wiring) {
      List<Object> events = new ArrayList<>();
      for (Unreleased stored : unreleased) {
        Bundle bundle = stored.read(wiring);
        for (int index = 0; index < bundle.size(); index++) {
          Object held = bundle.event(index);
          events.add(held instanceof LateEvent late ? late.event() : held);
        }
      }
      return events;
    }
  }

  @SuppressWarnings("ArrayRecordComponent") // Never compared.
  record Unreleased(int input, byte[] bytes) {
    Bundle read(Wiring wiring) {
      return open(wiring).restore(input);
    }

    StoredBundle open(Wiring wiring) {
      StoredBundleSerializer serializer = wiring.storedBundles.get(input);
      try {
        return serializer.bundleIn(Wire.read(serializer, bytes));
      } catch (IOException e) {
        throw new UncheckedIOException(e);
      }
    }
  }
}

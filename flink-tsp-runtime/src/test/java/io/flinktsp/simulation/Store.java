package io.flinktsp.simulation;

import io.flinktsp.internal.format.StoredBundle;
import io.flinktsp.internal.format.StoredBundleSerializer;
import io.flinktsp.internal.key.Placement;
import io.flinktsp.internal.key.RowKey;
import io.flinktsp.internal.memory.Wire;
import io.flinktsp.internal.order.Bundle;
import io.flinktsp.internal.order.LateEvent;
import io.flinktsp.internal.order.ReadPoint;
import io.flinktsp.internal.shard.ShardStore;
import io.flinktsp.internal.store.CachedTable;
import io.flinktsp.internal.store.ResidentTable;
import io.flinktsp.internal.store.RowState;
import io.flinktsp.internal.store.Rows;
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
import java.util.stream.IntStream;
import java.util.stream.Stream;

/** A shard's keyed state as bytes, which a restore deals out by key group as Flink does. */
final class Store implements ShardStore {
  final int self;
  final int shards;

  private final Wiring wiring;
  private final boolean resident;
  private final int firstGroup;
  private final Map<Row, byte[]> rows = new HashMap<>();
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
    for (Snapshot snapshot : restored) {
      snapshot.rows.forEach(
          (row, value) -> {
            if (placement.ownerOf(row.key.code()) == self) {
              rows.put(row, value);
            }
          });
      if (wiring.keyGroups.shardOf(snapshot.firstGroup, shards) == self) {
        frontier = Math.max(frontier, snapshot.frontier);
        toRestore.addAll(snapshot.unreleased);
        reads = snapshot.reads;
      }
    }
  }

  Snapshot snapshot() {
    return new Snapshot(
        firstGroup, frontier, new HashMap<>(rows), List.copyOf(unreleased.values()), reads);
  }

  @Override
  public TableStore openTable(int table) throws Exception {
    boolean packed = wiring.serializers.isPacked(table);
    RowState store = rowStore(table);
    if (!resident) {
      return new CachedTable(packed, store, wiring.definition.settings().cacheRows());
    }
    TableStore cache =
        new ResidentTable(packed, blocks -> replace(table, blocks, store), wiring.keyGroups);
    for (Row row : rows.keySet()) {
      if (row.table == table) {
        cache.write(cache.slot(row.key.code(), row.key.body()), store.read(row.key));
      }
    }
    return cache;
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

  private void replace(int table, List<Rows> blocks, RowState store) throws Exception {
    rows.keySet().removeIf(row -> row.table == table);
    for (Rows block : blocks) {
      for (int slot = 0; slot < block.size(); slot++) {
        store.write(block.key(slot), block.value(slot));
      }
    }
  }

  private RowState rowStore(int table) {
    return new RowState() {
      @Override
      public Object read(RowKey key) {
        byte[] bytes = rows.get(new Row(table, key));
        return bytes == null ? null : Wire.read(wiring.values.get(table), bytes);
      }

      @Override
      public void write(RowKey key, Object value) {
        if (value == null) {
          rows.remove(new Row(table, key));
        } else {
          rows.put(new Row(table, key), Wire.write(wiring.values.get(table), value));
        }
      }

      @Override
      public Stream<RowKey> keys() {
        return rows.keySet().stream()
            .filter(row -> row.table == table)
            .map(Row::key)
            .toList()
            .stream();
      }
    };
  }

  record Row(int table, RowKey key) {}

  /** One shard's part of a checkpoint. All but the rows is kept in its first key group. */
  record Snapshot(
      int firstGroup,
      long frontier,
      Map<Row, byte[]> rows,
      List<Unreleased> unreleased,
      List<ReadPoint> reads) {
    boolean hasFollowUps(Wiring wiring) {
      return unreleased.stream()
          .map(stored -> stored.read(wiring))
          .anyMatch(
              bundle ->
                  IntStream.range(0, bundle.size())
                      .anyMatch(index -> bundle.arrival(index).isFollowUp()));
    }

    List<Object> unreleasedEvents(Wiring wiring) {
      List<Object> events = new ArrayList<>();
      for (Unreleased stored : unreleased) {
        Bundle bundle = stored.read(wiring);
        for (int index = 0; index < bundle.size(); index++) {
          if (!bundle.arrival(index).isFollowUp()) {
            Object held = bundle.event(index);
            events.add(held instanceof LateEvent late ? late.event() : held);
          }
        }
      }
      return events;
    }
  }

  @SuppressWarnings("ArrayRecordComponent") // Never compared.
  record Unreleased(int input, byte[] bytes) {
    Bundle read(Wiring wiring) {
      return open(wiring).restore(wiring.definition, input);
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

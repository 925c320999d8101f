package io.flinktsp.internal.exchange;

import io.flinktsp.internal.definition.Flows;
import io.flinktsp.internal.key.KeyRange;
import io.flinktsp.internal.key.Placement;
import io.flinktsp.internal.key.RowKey;
import io.flinktsp.internal.order.Post;
import io.flinktsp.internal.store.OrderedRows;
import io.flinktsp.internal.store.RowFinder;
import io.flinktsp.internal.store.Spiller;
import io.flinktsp.internal.store.TableStore;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.function.Consumer;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/**
 * The rows that one transaction which declares nothing has found so far, on any shard. All shards
 * have lent it their turns, so nothing else changes them until it is {@linkplain #finish finished}.
 */
final class FoundRows implements RowFinder {
  private final int self;
  private final Placement placement;
  private final Flows flows;
  private final TableStore[] tables;
  private final Limits limits;
  private final Map<Name, Found> found = new LinkedHashMap<>();

  /** For a counter, the first shard whose part has not come. */
  private final Map<Name, Integer> nextParts = new HashMap<>();

  /** By table, a view of each other shard's rows. */
  private final Map<Integer, List<BorrowedPartition>> views = new HashMap<>();

  private record Name(int table, RowKey key) {
    // Not the record's own, which on Java 17 pin the job's class loader in a cache of the JDK.
    @Override
    public boolean equals(@Nullable Object other) {
      return other instanceof Name that && table == that.table && key.equals(that.key);
    }

    @Override
    public int hashCode() {
      return table + key.hashCode();
    }
  }

  /** A slot, and what it held before the transaction. */
  private record Found(TableStore store, int slot, @Nullable Object before) {
    boolean isChanged() {
      Object now = store.value(slot);
      return now != before && !(now instanceof Long && now.equals(before));
    }
  }

  FoundRows(int self, Placement placement, Flows flows, TableStore[] tables, Limits limits) {
    this.self = self;
    this.placement = placement;
    this.flows = flows;
    this.tables = tables;
    this.limits = limits;
  }

  @Override
  public int slotOf(int table, RowKey key) throws Exception {
    Name name = new Name(table, key);
    Found known = found.get(name);
    if (known != null) {
      return known.slot;
    }
    TableStore store = tables[table];
    int owner = flows.isEverywhere(table) ? self : placement.ownerOf(key.code());
    if (owner == self) {
      int slot = store.slot(key.code(), key.body());
      if (flows.isCounter(table)) {
        gatherParts(name, slot);
      }
      return keep(name, slot);
    }
    if (store.isOrdered()) {
      return borrow(name, partitionOn(owner, table, key));
    }
    throw missing(owner, name, row -> borrow(name, row));
  }

  @Override
  public Map<RowKey, @Nullable Object> fetched(int table) {
    Map<RowKey, @Nullable Object> values = new LinkedHashMap<>();
    found.forEach(
        (name, row) -> {
          if (name.table == table && row.slot < 0) {
            values.put(name.key, row.store.value(row.slot));
          }
        });
    return values;
  }

  @Override
  public List<OrderedRows> elsewhere(int table) {
    return flows.isEverywhere(table)
        ? List.of()
        : List.copyOf(
            views.computeIfAbsent(
                table,
                unused -> others().mapToObj(shard -> partitionOn(shard, table, null)).toList()));
  }

  /** Takes back all that the transaction, and those it has triggered, have committed. */
  void undo() {
    for (Found row : found.values()) {
      if (row.isChanged()) {
        row.store.write(row.slot, row.before);
      }
    }
  }

  /** Sends the other shards what was written to their rows, and lets go of those. */
  void finish(Post<LoopMessage> post) {
    found.forEach(
        (name, row) -> {
          if (row.slot < 0) {
            giveBack(name, row, post);
          } else if (flows.isEverywhere(name.table)
              && !flows.isCounter(name.table)
              && row.isChanged()) {
            others()
                .forEach(
                    shard ->
                        post.send(shard, written(name, Excerpt.of(row.store.value(row.slot)))));
          }
        });
    views.values().forEach(shards -> shards.forEach(view -> view.lent().release()));
  }

  private void giveBack(Name name, Found row, Post<LoopMessage> post) {
    int owner = placement.ownerOf(name.key.code());
    if (row.store.value(row.slot) instanceof BorrowedPartition partition) {
      Excerpt last =
          partition.giveBack(limits.batchBytes(), part -> post.send(owner, written(name, part)));
      if (!last.rows().isEmpty()) {
        post.send(owner, written(name, last));
      }
    } else if (row.isChanged()) {
      post.send(owner, written(name, Excerpt.of(row.store.value(row.slot))));
    }
    Spiller.release(row.store.borrowed().remove(row.slot));
  }

  /** Throws until this shard's part of a counter is the total. */
  private void gatherParts(Name name, int slot) {
    int next = nextParts.getOrDefault(name, 0);
    int shard = next == self ? next + 1 : next;
    if (shard < placement.shards()) {
      throw missing(
          shard,
          name,
          part -> {
            nextParts.put(name, shard + 1);
            if (part != null) {
              tables[name.table].add(slot, part);
            }
          });
    }
  }

  private int borrow(Name name, @Nullable Object held) {
    int slot = tables[name.table].borrowed().add();
    tables[name.table].write(slot, held);
    return keep(name, slot);
  }

  private int keep(Name name, int slot) {
    found.put(name, new Found(tables[name.table], slot, tables[name.table].value(slot)));
    return slot;
  }

  private BorrowedPartition partitionOn(int shard, int table, @Nullable RowKey key) {
    return new BorrowedPartition(
        new FetchedRows(shard, table, key, limits.fetchSize(), tables[table].borrowed()));
  }

  private IntStream others() {
    return IntStream.range(0, placement.shards()).filter(shard -> shard != self);
  }

  private static MissingRows missing(int owner, Name name, Consumer<@Nullable Object> receiver) {
    return new MissingRows(
        owner,
        new LoopMessage.Wanted(name.table, name.key, KeyRange.ALL, false, 1),
        answer -> receiver.accept(answer.rows().get(0).take()));
  }

  private static LoopMessage written(Name name, Excerpt rows) {
    return new LoopMessage.Written(name.table, name.key, rows);
  }
}

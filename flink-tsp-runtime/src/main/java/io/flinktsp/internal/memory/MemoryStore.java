package io.flinktsp.internal.memory;

import static java.util.Objects.requireNonNull;

import io.flinktsp.internal.definition.Definition;
import io.flinktsp.internal.definition.Serializers;
import io.flinktsp.internal.format.Header;
import io.flinktsp.internal.format.StoredBundle;
import io.flinktsp.internal.format.StoredBundleSerializer;
import io.flinktsp.internal.format.StoredValues;
import io.flinktsp.internal.key.KeyGroups;
import io.flinktsp.internal.order.Bundle;
import io.flinktsp.internal.order.ReadPoint;
import io.flinktsp.internal.shard.ShardStore;
import io.flinktsp.internal.store.TableStore;
import java.io.IOException;
import java.util.List;
import java.util.Map;
import java.util.NavigableMap;
import java.util.TreeMap;
import org.jspecify.annotations.Nullable;

/** A shard's state as bytes in memory. */
public final class MemoryStore implements ShardStore {

  private final Definition definition;
  private final Serializers serializers;
  private final List<MemoryEntries> entries;
  private final List<MemoryEntries> pages;
  private final List<StoredBundleSerializer> bundleSerializers;
  private final NavigableMap<Long, Stored> bundles = new TreeMap<>();
  private long nextNumber;
  private long firstNumberSinceRestore;
  private Header header = Header.NONE;
  private List<ReadPoint> reads = List.of();

  public MemoryStore(Definition definition, Serializers serializers) {
    this.definition = definition;
    this.serializers = serializers;
    entries = definition.tables().stream().map(table -> new MemoryEntries()).toList();
    pages = definition.tables().stream().map(table -> new MemoryEntries()).toList();
    bundleSerializers = serializers.events().stream().map(StoredBundleSerializer::new).toList();
  }

  @Override
  public TableStore openTable(int table) {
    return TableStore.cached(
        serializers.slotContent(table),
        entries.get(table),
        pages.get(table),
        new OneGroup(),
        StoredValues.of(serializers, table),
        serializers.cacheLimits(table, 1));
  }

  @Override
  public long restoreFrontier() {
    firstNumberSinceRestore = nextNumber;
    return header.frontierAfter(definition.settings().time().frontierReset());
  }

  @Override
  public @Nullable Bundle nextRestored() throws IOException {
    Map.Entry<Long, Stored> next = bundles.headMap(firstNumberSinceRestore, false).pollFirstEntry();
    if (next == null) {
      return null;
    }
    Stored stored = next.getValue();
    return read(stored).restore(stored.input);
  }

  @Override
  public long put(Bundle bundle) {
    StoredBundle stored = new StoredBundle(definition.tableNames(), bundle);
    byte[] bytes = Wire.write(bundleSerializers.get(bundle.input()), stored);
    bundles.put(nextNumber, new Stored(bundle.input(), bytes));
    return nextNumber++;
  }

  @Override
  public Bundle get(int input, long number) throws IOException {
    return read(requireNonNull(bundles.get(number))).bundle();
  }

  @Override
  public void remove(int input, long number) {
    bundles.remove(number);
  }

  @Override
  public void saveFrontier(long frontier) {
    header =
        new Header(
            frontier, definition.settings().time().frontierReset(), List.of(), reads, List.of());
  }

  @Override
  public List<ReadPoint> restoredReads() {
    return header.pendingReads();
  }

  @Override
  public void saveReads(List<ReadPoint> reads) {
    this.reads = reads;
  }

  private StoredBundle read(Stored stored) throws IOException {
    StoredBundleSerializer serializer = bundleSerializers.get(stored.input);
    return serializer.bundleIn(Wire.read(serializer, stored.bytes));
  }

  private static final class OneGroup implements KeyGroups {
    @Override
    public int count() {
      return 1;
    }

    @Override
    public int groupOf(long code) {
      return 0;
    }

    @Override
    public int shardOf(int group, int shards) {
      return 0;
    }
  }

  @SuppressWarnings("ArrayRecordComponent") // Never compared.
  private record Stored(int input, byte[] bytes) {}
}

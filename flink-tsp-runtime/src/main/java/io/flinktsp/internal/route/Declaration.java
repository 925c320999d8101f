package io.flinktsp.internal.route;

import io.flinktsp.api.Index;
import io.flinktsp.api.Keys;
import io.flinktsp.api.Table;
import io.flinktsp.api.TspOptions;
import io.flinktsp.internal.key.KeyComponents;
import io.flinktsp.internal.key.RowKey;
import io.flinktsp.internal.order.DeclaredKeys;
import io.flinktsp.internal.order.DeclaredRows;
import io.flinktsp.internal.order.KeyIndex;
import io.flinktsp.internal.store.BoundIndex;
import io.flinktsp.internal.store.BoundTable;
import io.flinktsp.internal.store.Catalog;
import io.flinktsp.internal.store.DerivedTables;
import org.jspecify.annotations.Nullable;

/**
 * Collects one event's keys after another's, without repeats, straight into the bundle being
 * filled.
 */
final class Declaration implements Keys {

  private final Catalog catalog;
  private final int maxKeys;

  @SuppressWarnings("NullAway.Init") // Set by open.
  private DeclaredKeys keys;

  private int firstKey;
  private @Nullable KeyIndex index;
  private long orderKey;
  private long timestamp;

  /** How many rows share the key of their partition with an earlier one. */
  private int furtherRows;

  private boolean skipped;
  private boolean closed;

  Declaration(Catalog catalog, int maxKeys) {
    this.maxKeys = maxKeys;
    this.catalog = catalog;
  }

  /** Starts on the next event. */
  void open(DeclaredKeys bundleKeys, long transactionTimestamp) {
    timestamp = transactionTimestamp;
    furtherRows = 0;
    if (keys != bundleKeys) {
      keys = bundleKeys; // Rarely, which spares the write barrier.
    }
    firstKey = keys.size();
    index = null;
    orderKey = 0;
    skipped = false;
    closed = false;
  }

  @Override
  public <K> Keys read(Table<K, ?> table, K key) {
    // To read a counter is to take the parts of all shards.
    return declare(table, key, table.isCounter());
  }

  @Override
  public <K> Keys add(Table<K, ?> counters, K key) {
    if (!counters.isCounter()) {
      throw new IllegalArgumentException(
          "Table '%s' was declared for adding, but lacks asCounter()".formatted(counters.name()));
    }
    return declare(counters, key, false);
  }

  @Override
  public <K> Keys write(Table<K, ?> table, K key) {
    return declare(table, key, true);
  }

  @Override
  public Keys readAll(Table<?, ?> table) {
    return declareAll(table, false);
  }

  @Override
  public Keys writeAll(Table<?, ?> table) {
    return declareAll(table, true);
  }

  @Override
  public Keys readPartition(Table<?, ?> table, @Nullable Object... components) {
    return declarePartition(table, components, false);
  }

  @Override
  public Keys writePartition(Table<?, ?> table, @Nullable Object... components) {
    return declarePartition(table, components, true);
  }

  @Override
  public <V> Keys readIndex(Table<?, V> table, Index<V> index) {
    BoundIndex bound = catalog.find(indexOf(table), index);
    if (bound.index().isLocal() && !table.isUnpartitioned()) {
      throw new IllegalArgumentException(
          "The %s is local, so it comes with declaring a partition".formatted(bound));
    }
    declare(bound.table(), KeyComponents.SINGLE_PARTITION.code(), null, false);
    return this;
  }

  @Override
  public long timestamp() {
    return timestamp;
  }

  @Override
  public Keys orderBy(long orderKey) {
    this.orderKey = orderKey;
    return this;
  }

  @Override
  public void skip() {
    skipped = true;
  }

  /** Adds the row that remembers the event's id, after all of the user's keys. */
  void addId(int table, String id) {
    catalog.get(table).checkLength(id);
    addHidden(table, RowKey.codeOf(id, id), id, true);
  }

  /**
   * Adds the partitions of indexes and history that go with the user's keys. They do not count
   * toward the limit.
   */
  void addDerived() {
    for (int key = firstKey, end = keys.size(); key < end; key++) {
      DerivedTables derived = catalog.derivedFrom(keys.table(key));
      if (derived == null) {
        continue;
      }
      boolean write = keys.isWrite(key);
      for (BoundIndex index : derived.indexes()) {
        if (index.index().isLocal() || catalog.get(keys.table(key)).table().isUnpartitioned()) {
          if (write || keys.opensAll(key)) {
            addHidden(index.table(), keys.code(key), keys.body(key), write);
          }
        } else if (write) {
          addHidden(index.table(), KeyComponents.SINGLE_PARTITION.code(), null, true);
        }
      }
      if (derived.history() != null) {
        addHidden(derived.history().table(), keys.code(key), keys.body(key), write);
      }
    }
  }

  /** Adds a partition of a hidden table, which does not count toward the limit. */
  void addPartition(int table, RowKey partition, boolean write) {
    keys.add(table, partition.code(), partition.body(), write);
  }

  DeclaredKeys keys() {
    return keys;
  }

  /** Returns where the event's keys begin among those of its bundle. */
  int firstKey() {
    return firstKey;
  }

  long orderKey() {
    return orderKey;
  }

  boolean isSkipped() {
    return skipped;
  }

  void close() {
    closed = true;
  }

  /** Takes the keys out of the bundle again. */
  void withdraw() {
    keys.truncate(firstKey);
    index = null;
  }

  /** Kept tiny, and unboxes first, so that it is inlined and a {@code Long} key is never boxed. */
  private Keys declare(Table<?, ?> table, Object key, boolean write) {
    if (key instanceof Long number) {
      declareNumber(number, table, write);
    } else if (table.isOrdered()) {
      declareInPartition(table, key, write);
    } else {
      declareObject(indexOf(table), key, write);
    }
    return this;
  }

  private void declareNumber(long key, Table<?, ?> table, boolean write) {
    if (table.isOrdered()) {
      declareInPartition(table, key, write);
    } else {
      declare(indexOf(table), key, null, write);
    }
  }

  private Keys declareAll(Table<?, ?> table, boolean write) {
    if (!table.isUnpartitioned()) {
      throw new IllegalArgumentException(
          "Table '%s' is partitioned, so it cannot be declared as a whole. Make it unpartitioned()."
              .formatted(table.name()));
    }
    open(indexOf(table), KeyComponents.SINGLE_PARTITION, write);
    return this;
  }

  private Keys declarePartition(
      Table<?, ?> table, @Nullable Object @Nullable [] components, boolean write) {
    int index = indexOf(table);
    if (!table.isOrdered()) {
      throw new IllegalArgumentException(
          "Table '%s' has no partitions to declare. Give it some with partitionedBy()."
              .formatted(table.name()));
    }
    RowKey partition =
        catalog.get(index).components().partitionNamed(KeyComponents.given(components));
    if (partition.body() != null) {
      catalog.get(index).checkLength(partition.body());
    }
    open(index, partition, write);
    return this;
  }

  private void open(int table, RowKey partition, boolean write) {
    int key = declare(table, partition.code(), partition.body(), write);
    DeclaredRows rows = keys.rows(key);
    if (write) {
      keys.setRows(key, null);
    } else if (rows != null) {
      rows.allowReadingAll();
    }
  }

  /**
   * The key is the partition's, which is what transactions conflict on, and is limited to its rows.
   */
  private void declareInPartition(Table<?, ?> table, Object key, boolean write) {
    if (table.isUnpartitioned()) {
      declareAll(table, write);
      return;
    }
    int index = indexOf(table);
    BoundTable bound = catalog.get(index);
    byte[] row = bound.encode(key);
    bound.checkLength(row);
    RowKey partition = bound.components().partitionOfKey(row);
    int known = find(index, partition.code(), partition.body());
    DeclaredRows rows = known < 0 ? null : keys.rows(known);
    if (known >= 0 && rows == null && (keys.isWrite(known) || !write)) {
      return;
    }
    int declared = declare(index, partition.code(), partition.body(), write);
    if (rows == null) {
      rows = new DeclaredRows();
      keys.setRows(declared, rows);
      if (known >= 0) {
        rows.allowReadingAll();
      }
    }
    if (rows.add(row, write) && known >= 0) {
      checkRoom();
      furtherRows++;
    }
  }

  private void declareObject(int table, Object key, boolean write) {
    BoundTable bound = catalog.get(table);
    Object body = bound.bodyOf(key);
    if (body != null) {
      bound.checkLength(body);
    }
    int declared = declare(table, RowKey.codeOf(key, body), body, write);
    if (body != null && bound.hasImmutableKeys()) {
      keys.noteObject(declared, key);
    }
  }

  /** Returns the key's place in the bundle. */
  private int declare(int table, long code, @Nullable Object body, boolean write) {
    int known = find(table, code, body);
    if (known < 0) {
      checkRoom();
      keys.add(table, code, body, write);
      return keys.size() - 1;
    }
    if (write) {
      keys.allowWrite(known);
    }
    return known;
  }

  private void addHidden(int table, long code, @Nullable Object body, boolean write) {
    int known = find(table, code, body);
    if (known < 0) {
      keys.add(table, code, body, write);
    } else if (write) {
      keys.allowWrite(known);
    }
  }

  private void checkRoom() {
    if (keys.size() - firstKey + furtherRows == maxKeys) {
      throw new IllegalArgumentException(
          "A transaction declares more keys than %s, which is %d"
              .formatted(TspOptions.MAX_KEYS.key(), maxKeys));
    }
  }

  private int indexOf(Table<?, ?> table) {
    if (closed) {
      throw new IllegalStateException("Keys can be declared only while pre-process runs");
    }
    return catalog.indexOf(table);
  }

  private int find(int table, long code, @Nullable Object body) {
    if (keys.size() - firstKey <= KeyIndex.SCAN_LIMIT) {
      return keys.scan(firstKey, keys.size(), table, code, body);
    }
    if (index == null) {
      index = new KeyIndex(keys, firstKey);
    }
    return index.find(keys.size(), table, code, body);
  }
}

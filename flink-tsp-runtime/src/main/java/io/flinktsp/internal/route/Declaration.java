package io.flinktsp.internal.route;

import io.flinktsp.api.Keys;
import io.flinktsp.api.Table;
import io.flinktsp.api.TspOptions;
import io.flinktsp.internal.key.KeyBytes;
import io.flinktsp.internal.key.RowKey;
import io.flinktsp.internal.order.DeclaredKeys;
import io.flinktsp.internal.order.KeyIndex;
import io.flinktsp.internal.store.Catalog;
import io.flinktsp.internal.store.SortedRows;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/**
 * Collects one event's keys after another's, without repeats, straight into the bundle being
 * filled.
 */
final class Declaration implements Keys {
  private static final int MAX_KEY_CHARS = 64 * 1024;

  /** The limit for a key that is encoded, which takes up to three bytes for a character. */
  private static final int MAX_KEY_BYTES = 4 * MAX_KEY_CHARS;

  private final Catalog catalog;
  private final int maxKeys;
  private final boolean anyWhole;

  @SuppressWarnings("NullAway.Init") // Set by open.
  private DeclaredKeys keys;

  private int firstKey;
  private @Nullable KeyIndex index;
  private long orderKey;
  private boolean skipped;
  private boolean closed;

  Declaration(Catalog catalog, int maxKeys) {
    this.maxKeys = maxKeys;
    this.catalog = catalog;
    anyWhole = IntStream.range(0, catalog.size()).anyMatch(table -> catalog.get(table).isWhole());
  }

  /** Starts on the next event. */
  void open(DeclaredKeys bundleKeys) {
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
    return declare(table, key, false);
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
    checkLength(table, id);
    long code = RowKey.codeOf(id, id);
    if (find(table, code, id) < 0) {
      keys.add(table, code, id, true);
    }
  }

  /** Adds a hidden table, which does not count toward the limit. */
  void addWhole(int table) {
    keys.add(table, SortedRows.WHOLE.code(), null, true);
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

  /** Kept tiny, so that it is inlined and a {@code Long} key is never boxed. */
  private Keys declare(Table<?, ?> table, Object key, boolean write) {
    if (anyWhole && table.isUnpartitioned()) {
      declareAll(table, write);
    } else if (key instanceof Long number) {
      long code = number;
      declare(indexOf(table), code, null, write);
    } else {
      declareObject(indexOf(table), key, write);
    }
    return this;
  }

  private Keys declareAll(Table<?, ?> table, boolean write) {
    if (!table.isUnpartitioned()) {
      throw new IllegalArgumentException(
          "Table '%s' is partitioned, so it cannot be declared as a whole. Make it unpartitioned()."
              .formatted(table.name()));
    }
    declare(indexOf(table), SortedRows.WHOLE.code(), null, write);
    return this;
  }

  private void declareObject(int table, Object key, boolean write) {
    Object body = catalog.get(table).bodyOf(key);
    if (body != null) {
      checkLength(table, body);
    }
    declare(table, RowKey.codeOf(key, body), body, write);
  }

  private void declare(int table, long code, @Nullable Object body, boolean write) {
    int known = find(table, code, body);
    if (known < 0) {
      if (keys.size() - firstKey == maxKeys) {
        throw new IllegalArgumentException(
            "A transaction declares more keys than %s, which is %d"
                .formatted(TspOptions.MAX_KEYS.key(), maxKeys));
      }
      keys.add(table, code, body, write);
    } else if (write) {
      keys.allowWrite(known);
    }
  }

  private int indexOf(Table<?, ?> table) {
    if (closed) {
      throw new IllegalStateException("Keys can be declared only while pre-process runs");
    }
    return catalog.indexOf(table);
  }

  private void checkLength(int table, Object body) {
    int length = body instanceof String text ? text.length() : ((KeyBytes) body).bytes().length;
    int limit = body instanceof String ? MAX_KEY_CHARS : MAX_KEY_BYTES;
    if (length > limit) {
      throw new IllegalArgumentException(
          "A key of table '%s' has the length %d, but the limit is %d"
              .formatted(catalog.get(table).table().name(), length, limit));
    }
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

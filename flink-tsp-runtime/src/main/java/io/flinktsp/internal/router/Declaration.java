package io.flinktsp.internal.router;

import io.flinktsp.api.Keys;
import io.flinktsp.api.Table;
import io.flinktsp.api.TspOptions;
import io.flinktsp.internal.bundle.DeclaredKeys;
import io.flinktsp.internal.bundle.KeyIndex;
import io.flinktsp.internal.row.Catalog;
import io.flinktsp.internal.row.KeyBytes;
import io.flinktsp.internal.row.RowKey;
import org.jspecify.annotations.Nullable;

/** Collects one event's keys after another's, without repeats, straight into the bundle being filled. */
final class Declaration implements Keys {
  /** The longest key, in characters or serialized bytes. */
  private static final int MAX_KEY_LENGTH = 64 * 1024;

  private final Catalog catalog;
  private final int maxKeys;
  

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
    }

/** Starts on the next event. */
void open(DeclaredKeys bundleKeys) {
 if (keys != bundleKeys) { keys = bundleKeys; // Rarely, which spares the write barrier.
 }
 firstKey = keys.size(); index = null; orderKey = 0; skipped = false; closed = false;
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
    keys.add(table, RowKey.codeOf(id, id), id, true);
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
  }

  private Keys declare(Table<?, ?> table, Object key, boolean write) {
    if (closed) {
      throw new IllegalStateException("Keys can be declared only while pre-process runs");
    }
    int tableIndex = catalog.indexOf(table);
    Object body = catalog.get(tableIndex).bodyOf(key);
    long code = RowKey.codeOf(key, body);
    int known = find(tableIndex, code, body);
    if (known < 0) {
      if (keys.size() - firstKey == maxKeys) {
        throw new IllegalArgumentException(
            "A transaction declares more keys than %s, which is %d"
                .formatted(TspOptions.MAX_KEYS.key(), maxKeys));
      }
      if (body != null) {
        checkLength(tableIndex, body);
      }
      keys.add(tableIndex, code, body, write);
    } else if (write) {
      keys.allowWrite(known);
    }
    return this;
  }

  private void checkLength(int table, Object body) {
    int length = body instanceof String text ? text.length() : ((KeyBytes) body).bytes().length;
    if (length > MAX_KEY_LENGTH) {
      throw new IllegalArgumentException(
          "A key of table '%s' has the length %d, but the limit is %d"
              .formatted(catalog.get(table).table().name(), length, MAX_KEY_LENGTH));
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

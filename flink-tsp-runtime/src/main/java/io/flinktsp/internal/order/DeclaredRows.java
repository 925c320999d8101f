package io.flinktsp.internal.order;

import io.flinktsp.internal.key.KeyRange;
import java.util.NavigableMap;
import java.util.Set;
import java.util.TreeMap;

/**
 * The single rows that a transaction has declared in one partition. Its router fills this, and
 * nobody changes it afterwards.
 */
public final class DeclaredRows {
  /** By encoded key, whether the row may be written. */
  private final NavigableMap<byte[], Boolean> rows = new TreeMap<>(KeyRange::compare);

  private boolean readsAll;

  /** Declares a row, and tells whether it is new. */
  public boolean add(byte[] key, boolean write) {
    int before = rows.size();
    rows.merge(key, write, Boolean::logicalOr);
    return rows.size() > before;
  }

  public void allowReadingAll() {
    readsAll = true;
  }

  /** Tells whether the whole partition is declared too, for reading. */
  public boolean readsAll() {
    return readsAll;
  }

  public boolean mayRead(byte[] key) {
    return readsAll || rows.containsKey(key);
  }

  public boolean mayWrite(byte[] key) {
    return rows.getOrDefault(key, false);
  }

  public Set<byte[]> keys() {
    return rows.keySet();
  }
}

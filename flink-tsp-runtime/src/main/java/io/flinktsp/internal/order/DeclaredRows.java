package io.flinktsp.internal.order;

import io.flinktsp.internal.key.KeyBytes;
import java.util.Arrays;
import java.util.HashMap;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/**
 * The single rows that a transaction has declared in one partition. Its router fills this, and
 * nobody changes it afterwards.
 */
public final class DeclaredRows {
  private byte[][] keys = new byte[2][];
  private boolean[] writes = new boolean[2];
  private int size;

  /** The place of each key. Null while a scan is faster. */
  private @Nullable Map<KeyBytes, Integer> places;

  private boolean readsAll;

  /** Declares a row by its encoded key, and tells whether it is new. */
  public boolean add(byte[] key, boolean write) {
    int known = find(key);
    if (known >= 0) {
      writes[known] |= write;
      return false;
    }
    if (size == keys.length) {
      keys = Arrays.copyOf(keys, 2 * size);
      writes = Arrays.copyOf(writes, 2 * size);
    }
    keys[size] = key;
    writes[size++] = write;
    if (size > KeyIndex.SCAN_LIMIT) {
      Map<KeyBytes, Integer> all = places == null ? new HashMap<>() : places;
      for (int row = all.size(); row < size; row++) {
        all.put(new KeyBytes(keys[row]), row);
      }
      places = all;
    }
    return true;
  }

  public void allowReadingAll() {
    readsAll = true;
  }

  /** Tells whether the whole partition is declared too, for reading. */
  public boolean readsAll() {
    return readsAll;
  }

  public boolean names(byte[] key) {
    return find(key) >= 0;
  }

  public boolean mayRead(byte[] key) {
    return readsAll || names(key);
  }

  public boolean mayWrite(byte[] key) {
    int row = find(key);
    return row >= 0 && writes[row];
  }

  public int size() {
    return size;
  }

  public byte[] key(int row) {
    return keys[row];
  }

  public boolean isWrite(int row) {
    return writes[row];
  }

  private int find(byte[] key) {
    if (places != null) {
      return places.getOrDefault(new KeyBytes(key), -1);
    }
    for (int row = 0; row < size; row++) {
      if (Arrays.equals(keys[row], key)) {
        return row;
      }
    }
    return -1;
  }
}

package io.flinktsp.internal.exchange;

import io.flinktsp.internal.definition.Flows;
import io.flinktsp.internal.key.Placement;
import io.flinktsp.internal.key.RowKey;
import io.flinktsp.internal.order.Bundle;
import io.flinktsp.internal.order.DeclaredKeys;
import io.flinktsp.internal.order.DeclaredRows;
import io.flinktsp.internal.order.Stub;
import io.flinktsp.internal.order.Wave;
import java.util.Arrays;
import org.jspecify.annotations.Nullable;

/**
 * Finds the transactions of a round that no other shard has to do with. All their rows are here,
 * and nothing before them on those rows is a stub or waits for one. So they can run first and in
 * their order, as on a single shard.
 *
 * <p>It marks rows by their hashes. A clash only sends a transaction the longer way.
 */
public final class LocalWork {
  /** So few bits are set that few transactions are taken for what they are not. */
  private static final int BITS_PER_ACCESS = 32;

  private static final int MOST_HASH_BITS = 22;

  // The marks of a row. A use that does not exclude others leaves only the first.
  private static final int USED = 1;
  private static final int USED_ALONE = 2;

  private final int self;
  private final Placement placement;
  private final Flows flows;

  /** Two bits for each hash. */
  private long[] marks = {};

  private int hashBits;

  public LocalWork(int self, Placement placement, Flows flows) {
    this.self = self;
    this.placement = placement;
    this.flows = flows;
  }

  /** Fills two waves with a stretch of a round, all of whose transactions declare their keys. */
  public void divide(Wave round, int from, int to, Wave local, Wave others) {
    reset(round.firstAccess(to) - round.firstAccess(from));
    local.reset(to - from);
    others.reset(to - from);
    for (int position = from; position < to; position++) {
      Bundle bundle = round.bundle(position);
      int index = round.index(position);
      if (!(bundle.event(index) instanceof Stub) && isLocal(bundle, index)) {
        local.add(bundle, index);
      } else if (bundle.endKey(index) > bundle.firstKey(index)) {
        others.add(bundle, index);
        for (int key = bundle.firstKey(index); key < bundle.endKey(index); key++) {
          mark(bundle.keys(), key);
        }
      }
    }
  }

  private boolean isLocal(Bundle bundle, int index) {
    DeclaredKeys keys = bundle.keys();
    for (int key = bundle.firstKey(index); key < bundle.endKey(index); key++) {
      int table = keys.table(key);
      boolean isHere =
          flows.isEverywhere(table)
              ? !keys.isWrite(key)
              : placement.ownerOf(keys.code(key)) == self;
      if (!isHere || isBlocked(keys, key)) {
        return false;
      }
    }
    return true;
  }

  private boolean isBlocked(DeclaredKeys keys, int key) {
    int found = marksOf(keys, key, null);
    if (found == 0 || (found & USED_ALONE) != 0 || !isShared(keys, key)) {
      return found != 0;
    }
    DeclaredRows rows = keys.rows(key);
    for (int row = 0; rows != null && row < rows.size(); row++) {
      if (marksOf(keys, key, rows.key(row)) != 0) {
        return true;
      }
    }
    return false;
  }

  private void mark(DeclaredKeys keys, int key) {
    set(placeOf(keys, key, null), isShared(keys, key) ? USED : USED | USED_ALONE);
    DeclaredRows rows = keys.rows(key);
    for (int row = 0; rows != null && row < rows.size(); row++) {
      set(placeOf(keys, key, rows.key(row)), USED);
    }
  }

  private boolean isShared(DeclaredKeys keys, int key) {
    return flows.isEverywhere(keys.table(key)) ? !keys.isWrite(key) : !keys.opensAll(key);
  }

  private int marksOf(DeclaredKeys keys, int key, byte @Nullable [] row) {
    int place = placeOf(keys, key, row);
    return (int) (marks[place / Long.SIZE] >>> place) & (USED | USED_ALONE);
  }

  private void set(int place, long bits) {
    marks[place / Long.SIZE] |= bits << place;
  }

  private int placeOf(DeclaredKeys keys, int key, byte @Nullable [] row) {
    return 2
        * (RowKey.hash(DeclaredKeys.hashOf(keys.table(key), keys.code(key), row))
            >>> (Integer.SIZE - hashBits));
  }

  private void reset(int accesses) {
    long wanted = (accesses + 1L) * BITS_PER_ACCESS;
    hashBits = Math.min(MOST_HASH_BITS, Long.SIZE - Long.numberOfLeadingZeros(wanted));
    int words = (2 << hashBits) / Long.SIZE;
    if (marks.length < words) {
      marks = new long[words];
    }
    Arrays.fill(marks, 0, words, 0);
  }
}

package io.flinktsp.internal.engine;

import io.flinktsp.internal.bundle.Bundle;
import io.flinktsp.internal.bundle.DeclaredKeys;
import io.flinktsp.internal.row.RowKey;
import java.util.Arrays;
import java.util.concurrent.atomic.AtomicIntegerArray;
import java.util.function.IntConsumer;

/**
 * A wave restructured by row. The accesses to one row form a chain, in which a write follows all
 * that came before it and a read follows the last write. A transaction is ready when it leads the
 * chain of each of its rows.
 *
 * <p>The task thread builds this. Workers then call {@link #follow} only.
 */
final class Chains {
  static final int NONE = -1;

  /** For each transaction, how many links still hold it back. */
  private AtomicIntegerArray holds = new AtomicIntegerArray(0);

  // The links out of each transaction, as linked lists.
  private int[] firstLink = {};
  private int[] nextLink = {};
  private int[] linkTarget = {};
  private int links;

  // The chains' ends while they are built, hashed by row. A row of 0 marks a free cell.
  private long[] rows = {};
  private int[] lastWriter = {};
  private int[] lastRead = {};
  private int cellBits;

  // The reads since a chain's last write, as linked lists of accesses.
  private int[] earlierRead = {};
  private int[] reader = {};

  /** Links the wave's transactions from {@code from} on, and reports those ready at once. */
  void build(Wave wave, int from, IntConsumer ready) {
    reset(wave);
    for (int position = from; position < wave.size(); position++) {
      Bundle bundle = wave.bundle(position);
      DeclaredKeys keys = bundle.keys();
      int index = wave.index(position);
      int access = wave.firstAccess(position);
      int linksBefore = links;
      firstLink[position] = NONE;
      for (int key = bundle.firstKey(index); key < bundle.endKey(index); key++, access++) {
        int chain = chainOf(keys.table(key), wave.slot(access));
        if (keys.isWrite(key)) {
          appendWrite(chain, position);
        } else {
          appendRead(chain, position, access);
        }
      }
      holds.setPlain(position, links - linksBefore);
      if (links == linksBefore) {
        ready.accept(position);
      }
    }
  }

  /**
   * Moves the chains past a transaction that has run. Returns the earliest transaction that this
   * makes ready, or NONE, and reports any others. The atomic count is what shows one worker's
   * writes to the next, so no row needs a lock.
   */
  int follow(int position, IntConsumer alsoReady) {
    int earliest = NONE;
    for (int link = firstLink[position]; link != NONE; link = nextLink[link]) {
      if (holds.decrementAndGet(linkTarget[link]) == 0) {
        if (earliest != NONE) {
          alsoReady.accept(earliest);
        }
        earliest = linkTarget[link]; // The list runs from late to early.
      }
    }
    return earliest;
  }

  private void appendWrite(int chain, int position) {
    if (lastRead[chain] == NONE) {
      link(lastWriter[chain], position);
    }
    for (int read = lastRead[chain]; read != NONE; read = earlierRead[read]) {
      link(reader[read], position);
    }
    lastWriter[chain] = position;
    lastRead[chain] = NONE;
  }

  private void appendRead(int chain, int position, int access) {
    link(lastWriter[chain], position);
    reader[access] = position;
    earlierRead[access] = lastRead[chain];
    lastRead[chain] = access;
  }

  private void link(int from, int to) {
    if (from != NONE) {
      linkTarget[links] = to;
      nextLink[links] = firstLink[from];
      firstLink[from] = links++;
    }
  }

  private int chainOf(int table, int slot) {
    long row = (long) (table + 1) << Integer.SIZE | Integer.toUnsignedLong(slot);
    int cell = RowKey.hash(row) >>> (Integer.SIZE - cellBits);
    while (rows[cell] != row) {
      if (rows[cell] == 0) {
        rows[cell] = row;
        lastWriter[cell] = NONE;
        lastRead[cell] = NONE;
      } else {
        cell = (cell + 1) & ((1 << cellBits) - 1);
      }
    }
    return cell;
  }

  private void reset(Wave wave) {
    links = 0;
    if (firstLink.length < wave.size()) {
      firstLink = new int[2 * wave.size()];
      holds = new AtomicIntegerArray(firstLink.length);
    }
    // Over twice as many cells as accesses. No access has more than two links.
    cellBits = Integer.SIZE + 1 - Integer.numberOfLeadingZeros(wave.accesses());
    int cells = 1 << cellBits;
    if (rows.length < cells) {
      rows = new long[cells];
      lastWriter = new int[cells];
      lastRead = new int[cells];
      nextLink = new int[cells];
      linkTarget = new int[cells];
      earlierRead = new int[cells / 2];
      reader = new int[cells / 2];
    }
    Arrays.fill(rows, 0, cells, 0);
  }
}

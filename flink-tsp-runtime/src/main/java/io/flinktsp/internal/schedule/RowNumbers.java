package io.flinktsp.internal.schedule;

import io.flinktsp.internal.key.RowKey;
import io.flinktsp.internal.order.DeclaredKeys;
import io.flinktsp.internal.order.Wave;
import io.flinktsp.internal.window.grouping.KpaGrouping;

/** Gives the rows that a wave's accesses go to the numbers from 0. */
final class RowNumbers {
  private final int[] rowOfAccess;
  private final long[] codes;
  private int count;

  private RowNumbers(Wave wave) {
    rowOfAccess = new int[wave.accesses()];
    codes = new long[wave.accesses()];
  }

  /** Takes the accesses of the transactions from {@code from} on. */
  static RowNumbers of(Wave wave, int from, KpaGrouping sorting) {
    int accesses = wave.accesses() - wave.firstAccess(from);
    boolean byKpa = sorting.isChosen(accesses);
    long start = System.nanoTime();
    RowNumbers numbers = byKpa ? bySorting(wave, from, sorting) : byHashing(wave, from);
    sorting.count(byKpa, accesses, System.nanoTime() - start);
    return numbers;
  }

  private static RowNumbers bySorting(Wave wave, int from, KpaGrouping sorting) {
    KpaGrouping.Pairs sorted =
        sorting.sort(
            kpa -> {
              for (int position = from; position < wave.size(); position++) {
                for (int access = wave.firstAccess(position);
                    access < wave.firstAccess(position + 1);
                    access++) {
                  kpa.add(
                      identityOf(wave.tableOf(position, access), wave.slot(access)),
                      (long) position << Integer.SIZE | access);
                }
              }
            });
    RowNumbers numbers = new RowNumbers(wave);
    for (int first = 0, end; first < sorted.size(); first = end) {
      end = sorted.endOfRun(first);
      int position = (int) (sorted.pointer(first) >>> Integer.SIZE);
      numbers.codes[numbers.count] =
          wave.bundle(position).keys().code(wave.keyOf(position, (int) sorted.pointer(first)));
      for (int at = first; at < end; at++) {
        numbers.rowOfAccess[(int) sorted.pointer(at)] = numbers.count;
      }
      numbers.count++;
    }
    return numbers;
  }

  private static RowNumbers byHashing(Wave wave, int from) {
    RowNumbers numbers = new RowNumbers(wave);
    // Open addressing, under half full. A cell holds a row's number plus one, so that 0 is free.
    int bits = Integer.SIZE + 1 - Integer.numberOfLeadingZeros(wave.accesses());
    int[] cells = new int[1 << bits];
    long[] identities = new long[wave.accesses()];
    for (int position = from; position < wave.size(); position++) {
      DeclaredKeys keys = wave.bundle(position).keys();
      int access = wave.firstAccess(position);
      for (int key = wave.keyOf(position, access);
          access < wave.firstAccess(position + 1);
          access++, key++) {
        long identity = identityOf(keys.table(key), wave.slot(access));
        int cell = RowKey.hash(identity) >>> (Integer.SIZE - bits);
        while (cells[cell] != 0 && identities[cells[cell] - 1] != identity) {
          cell = (cell + 1) & (cells.length - 1);
        }
        if (cells[cell] == 0) {
          identities[numbers.count] = identity;
          numbers.codes[numbers.count] = keys.code(key);
          cells[cell] = ++numbers.count;
        }
        numbers.rowOfAccess[access] = cells[cell] - 1;
      }
    }
    return numbers;
  }

  int count() {
    return count;
  }

  int of(int access) {
    return rowOfAccess[access];
  }

  long codeOf(int row) {
    return codes[row];
  }

  private static long identityOf(int table, int slot) {
    return (long) table << Integer.SIZE | Integer.toUnsignedLong(slot);
  }
}

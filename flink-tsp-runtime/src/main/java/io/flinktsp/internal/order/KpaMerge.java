package io.flinktsp.internal.order;

import io.flinktsp.internal.window.grouping.KpaGrouping;
import java.util.List;
import java.util.PriorityQueue;

/**
 * Merges sorted bundles into a wave by sorting their timestamps in one key pointer array, where a
 * heap would compare for each transaction. A pointer is only the number of a cursor, since each
 * bundle keeps its own order.
 */
final class KpaMerge {
  private KpaMerge() {}

  /** Adds the earliest transactions up to a timestamp. It may stop before the wave is full. */
  static void fill(
      Wave wave, int maxAccesses, List<Cursor> cursors, long upTo, KpaGrouping sorting) {
    long last = lastThatFits(cursors, upTo, wave.room());
    KpaGrouping.Pairs sorted =
        sorting.sort(
            kpa -> {
              for (int number = 0; number < cursors.size(); number++) {
                Cursor cursor = cursors.get(number);
                for (int index = cursor.index;
                    index < cursor.bundle.size() && cursor.bundle.timestamp(index) <= last;
                    index++) {
                  kpa.add(cursor.bundle.timestamp(index), number);
                }
              }
            });
    for (int from = 0, to; from < sorted.size() && wave.hasRoom(maxAccesses); from = to) {
      to = sorted.endOfRun(from);
      if (sorted.pointer(from) == sorted.pointer(to - 1)) {
        Cursor cursor = cursors.get((int) sorted.pointer(from));
        for (int at = from; at < to && wave.hasRoom(maxAccesses); at++) {
          wave.add(cursor.bundle, cursor.index++);
        }
      } else {
        breakTie(wave, maxAccesses, cursors, sorted, from, to);
      }
    }
  }

  private static void breakTie(
      Wave wave,
      int maxAccesses,
      List<Cursor> cursors,
      KpaGrouping.Pairs sorted,
      int from,
      int to) {
    PriorityQueue<Cursor> tied = new PriorityQueue<>();
    for (int at = from; at < to; at++) {
      if (at == from || sorted.pointer(at) != sorted.pointer(at - 1)) {
        tied.add(cursors.get((int) sorted.pointer(at)));
      }
    }
    while (!tied.isEmpty() && wave.hasRoom(maxAccesses)) {
      Cursor cursor = tied.remove();
      wave.add(cursor.bundle, cursor.index++);
      if (cursor.hasMore() && cursor.timestamp() == sorted.key(from)) {
        tied.add(cursor);
      }
    }
  }

  /** Returns the highest timestamp up to which all fits, or else the lowest there is. */
  private static long lastThatFits(List<Cursor> cursors, long upTo, int room) {
    long low = cursors.get(0).timestamp();
    long high = low;
    for (Cursor cursor : cursors) {
      high = Math.max(high, Math.min(upTo, cursor.bundle.timestamp(cursor.bundle.size() - 1)));
    }
    while (low < high) {
      long middle = high - ((high - low) >>> 1);
      long count = 0;
      for (Cursor cursor : cursors) {
        count += cursor.bundle.countUpTo(middle) - cursor.index;
      }
      if (count <= room) {
        low = middle;
      } else {
        high = middle - 1;
      }
    }
    return low;
  }
}

package io.flinktsp.internal.schedule;

import io.flinktsp.internal.key.RowKey;
import io.flinktsp.internal.order.Wave;
import io.flinktsp.internal.schedule.graph.Dag;
import io.flinktsp.internal.window.grouping.KpaGrouping;

/**
 * A wave restructured by row. The accesses to one row form a chain, in which a write follows all
 * that came before it and a read follows the last write. These are the temporal dependencies.
 * Immutable.
 */
final class Chains {
  private final Wave wave;
  private final int from;
  private final RowNumbers rows;
  private final int[] lengths;

  /** A vertex for each transaction, whose task is its position. */
  private final Dag transactions = new Dag();

  /** Takes the wave's transactions from {@code from} on. */
  Chains(Wave wave, int from, KpaGrouping sorting) {
    this.wave = wave;
    this.from = from;
    rows = RowNumbers.of(wave, from, sorting);
    lengths = new int[rows.count()];
    for (int access = wave.firstAccess(from); access < wave.accesses(); access++) {
      lengths[rows.of(access)]++;
    }
    link();
  }

  Wave wave() {
    return wave;
  }

  Dag transactions() {
    return transactions;
  }

  /** Returns the number of chains: one for each row, and one for each transaction that has none. */
  int count() {
    return rows.count() + transactions.size();
  }

  int chainOf(int access) {
    return rows.of(access);
  }

  int lengthOf(int chain) {
    return chain < lengths.length ? lengths[chain] : 1;
  }

  /** Returns a hash of the chain's key, which is the same in every wave. */
  int hashOf(int chain) {
    return RowKey.hash(chain < rows.count() ? rows.codeOf(chain) : chain);
  }

  /** All vertices and accesses are held plus one here, so that 0 is none. */
  private void link() {
    int[] lastWriter = new int[rows.count()];
    // The reads since each chain's last write, as linked lists.
    int[] lastRead = new int[rows.count()];
    int[] earlierRead = new int[wave.accesses() + 1];
    int[] reader = new int[wave.accesses() + 1];
    for (int position = from; position < wave.size(); position++) {
      int vertex = position - from;
      int longest = rows.count() + vertex;
      for (int access = wave.firstAccess(position);
          access < wave.firstAccess(position + 1);
          access++) {
        int row = rows.of(access);
        boolean writes = wave.isWrite(position, access);
        if (!writes || lastRead[row] == 0) {
          transactions.need(lastWriter[row] - 1);
        }
        if (writes) {
          for (int read = lastRead[row]; read != 0; read = earlierRead[read]) {
            transactions.need(reader[read] - 1);
          }
          lastWriter[row] = vertex + 1;
          lastRead[row] = 0;
        } else {
          reader[access + 1] = vertex + 1;
          earlierRead[access + 1] = lastRead[row];
          lastRead[row] = access + 1;
        }
        if (longest >= rows.count() || lengths[row] > lengths[longest]) {
          longest = row;
        }
      }
      transactions.add(position, longest);
    }
  }
}

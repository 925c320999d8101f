package io.flinktsp.internal.window.kpa;

import jdk.incubator.vector.LongVector;
import jdk.incubator.vector.VectorSpecies;

/**
 * A bitonic sorting network whose wires are whole vectors. No number ever changes its lane, so it
 * needs no shuffles, which are slow on Java 17, and it suits vectors of any width.
 */
final class BitonicNetwork implements Network {
  private static final VectorSpecies<Long> SPECIES = LongVector.SPECIES_PREFERRED;
  private static final int LANES = SPECIES.length();

  @Override
  public int lanes() {
    return LANES;
  }

  @Override
  public void sortColumns(long[] table, int offset, int rows) {
    int end = offset + rows * LANES;
    for (int run = LANES; run < rows * LANES; run *= 2) {
      fold(table, offset, end, run);
      for (int gap = run / 2; gap >= LANES; gap /= 2) {
        halve(table, offset, end, gap);
      }
    }
  }

  /** Compares each sorted run with its neighbour's mirror image, which leaves two bitonic runs. */
  private static void fold(long[] table, int offset, int end, int run) {
    for (int start = offset; start < end; start += 2 * run) {
      for (int step = 0; step < run; step += LANES) {
        order(table, start + step, start + 2 * run - LANES - step);
      }
    }
  }

  private static void halve(long[] table, int offset, int end, int gap) {
    for (int start = offset; start < end; start += 2 * gap) {
      for (int low = start; low < start + gap; low += LANES) {
        order(table, low, low + gap);
      }
    }
  }

  private static void order(long[] table, int low, int high) {
    LongVector first = LongVector.fromArray(SPECIES, table, low);
    LongVector second = LongVector.fromArray(SPECIES, table, high);
    first.min(second).intoArray(table, low);
    first.max(second).intoArray(table, high);
  }
}

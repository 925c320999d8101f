package io.flinktsp.internal.window.kpa;

/**
 * The merge of two sorted runs of pairs, of which any part can be made on its own. On equal keys
 * the left run goes first.
 */
record Merge(long left, int leftSize, long right, int rightSize, long to) {
  /** Returns the merge of two adjacent runs to the same indexes elsewhere. */
  static Merge ofNeighbours(long runs, int from, int middle, int end, long to) {
    return new Merge(
        Pairs.at(runs, from),
        middle - from,
        Pairs.at(runs, middle),
        end - middle,
        Pairs.at(to, from));
  }

  int size() {
    return leftSize + rightSize;
  }

  /** Writes the merged pairs from {@code from} to before {@code end}. */
  void write(int from, int end) {
    int l = takenFromLeft(from);
    int r = from - l;
    int leftEnd = takenFromLeft(end);
    int rightEnd = end - leftEnd;
    int at = from;
    while (l < leftEnd && r < rightEnd) {
      // Arithmetic in place of a branch, which would go either way at random.
      int takesRight = Pairs.key(right, r) < Pairs.key(left, l) ? 1 : 0;
      long leftPair = Pairs.at(left, l);
      long pair = leftPair + ((Pairs.at(right, r) - leftPair) & -takesRight);
      Pairs.put(to, at++, Pairs.key(pair, 0), Pairs.pointer(pair, 0));
      r += takesRight;
      l += 1 - takesRight;
    }
    Pairs.copy(Pairs.at(left, l), Pairs.at(to, at), leftEnd - l);
    Pairs.copy(Pairs.at(right, r), Pairs.at(to, at), rightEnd - r);
  }

  /** Returns how many of the first so many merged pairs come from the left. */
  private int takenFromLeft(int merged) {
    int low = Math.max(0, merged - rightSize);
    int high = Math.min(merged, leftSize);
    while (low < high) {
      int middle = (low + high) >>> 1;
      if (Pairs.key(left, middle) <= Pairs.key(right, merged - middle - 1)) {
        low = middle + 1;
      } else {
        high = middle;
      }
    }
    return low;
  }
}

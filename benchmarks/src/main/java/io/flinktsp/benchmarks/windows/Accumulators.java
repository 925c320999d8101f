package io.flinktsp.benchmarks.windows;

import io.flinktsp.examples.windows.Pipelines;
import java.util.Arrays;
import org.apache.flink.api.common.functions.AggregateFunction;
import org.apache.flink.api.java.tuple.Tuple2;

/** Incremental aggregates for Flink's windows, each in one array of primitives. */
final class Accumulators {
  private Accumulators() {}

  /** Its result is the array itself. Tumbling windows never merge. */
  abstract static class InArray<T> implements AggregateFunction<T, long[], long[]> {
    private static final long serialVersionUID = 1L;

    @Override
    public long[] getResult(long[] accumulator) {
      return accumulator;
    }

    @Override
    public long[] merge(long[] first, long[] second) {
      throw new UnsupportedOperationException();
    }
  }

  /** Holds the count. */
  static final class Count extends InArray<Long> {
    private static final long serialVersionUID = 1L;

    @Override
    public long[] createAccumulator() {
      return new long[1];
    }

    @Override
    public long[] add(Long event, long[] count) {
      count[0]++;
      return count;
    }
  }

  /** Holds the count and the sum. */
  static final class Totals extends InArray<Tuple2<Long, Long>> {
    private static final long serialVersionUID = 1L;

    static double mean(long[] totals) {
      return (double) totals[1] / totals[0];
    }

    @Override
    public long[] createAccumulator() {
      return new long[2];
    }

    @Override
    public long[] add(Tuple2<Long, Long> pair, long[] totals) {
      totals[0]++;
      totals[1] += pair.f1;
      return totals;
    }
  }

  /** Holds the count and then the largest values, descending. */
  static final class Top extends InArray<Tuple2<Long, Long>> {
    private static final long serialVersionUID = 1L;

    @Override
    public long[] createAccumulator() {
      return new long[1 + Pipelines.K];
    }

    @Override
    public long[] add(Tuple2<Long, Long> pair, long[] top) {
      long value = pair.f1;
      if (top[0] < Pipelines.K) {
        top[0]++;
      } else if (value <= top[Pipelines.K]) {
        return top;
      }
      int at = (int) top[0];
      for (; at > 1 && top[at - 1] < value; at--) {
        top[at] = top[at - 1];
      }
      top[at] = value;
      return top;
    }
  }

  /** Holds the count and then every value. */
  static final class All extends InArray<Tuple2<Long, Long>> {
    private static final long serialVersionUID = 1L;

    @Override
    public long[] createAccumulator() {
      return new long[32];
    }

    @Override
    public long[] add(Tuple2<Long, Long> pair, long[] values) {
      long[] room =
          values[0] + 1 < values.length ? values : Arrays.copyOf(values, 2 * values.length);
      room[(int) ++room[0]] = pair.f1;
      return room;
    }
  }

  /** Holds the count and then a hash set of each value + 1, so that 0 is free. None is negative. */
  static final class Distinct extends InArray<Tuple2<Long, Long>> {
    private static final long serialVersionUID = 1L;

    @Override
    public long[] createAccumulator() {
      return new long[1 + 32];
    }

    @Override
    public long[] add(Tuple2<Long, Long> pair, long[] set) {
      insert(pair.f1 + 1, set);
      if (4 * set[0] < 3L * set.length) {
        return set;
      }
      long[] larger = new long[2 * set.length - 1];
      for (int cell = 1; cell < set.length; cell++) {
        if (set[cell] != 0) {
          insert(set[cell], larger);
        }
      }
      return larger;
    }

    private static void insert(long entry, long[] set) {
      int mask = set.length - 2;
      int cell = (int) ((entry * 0x9E37_79B9_7F4A_7C15L) >>> Integer.SIZE) & mask;
      while (set[1 + cell] != 0 && set[1 + cell] != entry) {
        cell = (cell + 1) & mask;
      }
      if (set[1 + cell] == 0) {
        set[1 + cell] = entry;
        set[0]++;
      }
    }
  }
}

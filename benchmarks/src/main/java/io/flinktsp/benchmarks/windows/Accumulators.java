package io.flinktsp.benchmarks.windows;

import io.flinktsp.examples.windows.Pipelines;
import java.util.Arrays;
import org.apache.flink.api.common.functions.AggregateFunction;
import org.apache.flink.api.java.tuple.Tuple2;

/** Incremental aggregates for Flink's windows, each in one array of primitives. */
final class Accumulators {
  private Accumulators() {}

  /** Its result is the array itself. */
  abstract static class InArray<T> implements AggregateFunction<T, long[], long[]> {
    private static final long serialVersionUID = 1L;

    @Override
    public long[] getResult(long[] accumulator) {
      return accumulator;
    }

    @Override
    public long[] merge(long[] first, long[] second) {
      Arrays.setAll(first, at -> first[at] + second[at]);
      return first;
    }
  }

  /** Holds values of the pairs behind a count, and merges by adding those of the other. */
  abstract static class OfValues extends InArray<Tuple2<Long, Long>> {
    private static final long serialVersionUID = 1L;

    abstract long[] add(long value, long[] accumulator);

    @Override
    public long[] add(Tuple2<Long, Long> pair, long[] accumulator) {
      return add((long) pair.f1, accumulator);
    }

    @Override
    public long[] merge(long[] first, long[] second) {
      for (int at = 1; at <= second[0]; at++) {
        first = add(second[at], first);
      }
      return first;
    }
  }

  /** Merges what a {@link Combiner} has sent. */
  static final class Partials extends InArray<Tuple2<Long, long[]>> {
    private static final long serialVersionUID = 1L;

    private final InArray<?> accumulator;

    Partials(InArray<?> accumulator) {
      this.accumulator = accumulator;
    }

    @Override
    public long[] createAccumulator() {
      return new long[0];
    }

    @Override
    public long[] add(Tuple2<Long, long[]> partial, long[] all) {
      return all.length == 0 ? partial.f1.clone() : accumulator.merge(all, partial.f1);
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
  static final class Top extends OfValues {
    private static final long serialVersionUID = 1L;

    @Override
    public long[] createAccumulator() {
      return new long[1 + Pipelines.K];
    }

    @Override
    long[] add(long value, long[] top) {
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
  static final class All extends OfValues {
    private static final long serialVersionUID = 1L;

    @Override
    public long[] createAccumulator() {
      return new long[32];
    }

    @Override
    long[] add(long value, long[] values) {
      long[] room =
          values[0] + 1 < values.length ? values : Arrays.copyOf(values, 2 * values.length);
      room[(int) ++room[0]] = value;
      return room;
    }
  }

  /** Holds the count and then a hash set of each value + 1, so that 0 is free. None is negative. */
  static final class Distinct extends OfValues {
    private static final long serialVersionUID = 1L;

    @Override
    public long[] createAccumulator() {
      return new long[1 + 32];
    }

    @Override
    long[] add(long value, long[] set) {
      insert(value + 1, set);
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

    @Override
    public long[] merge(long[] first, long[] second) {
      for (int cell = 1; cell < second.length; cell++) {
        first = second[cell] == 0 ? first : add(second[cell] - 1, first);
      }
      return first;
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

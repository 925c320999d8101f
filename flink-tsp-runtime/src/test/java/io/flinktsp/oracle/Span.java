package io.flinktsp.oracle;

import io.flinktsp.api.Range;
import io.flinktsp.api.Transaction;
import io.flinktsp.oracle.Program.Instruction;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Comparator;
import java.util.List;
import java.util.SplittableRandom;
import java.util.stream.Stream;

/**
 * The range that an instruction reads, which follows from its key and its argument. The engine is
 * told it through {@link Range}, and the serial executor filters and sorts lists of components.
 *
 * @param prefix the leading components of the instruction's key
 */
record Span(List<Object> prefix, List<Bound> bounds, boolean descending, long limit) {
  private static final long NO_LIMIT = Long.MAX_VALUE;

  private enum Side {
    AT_LEAST,
    GREATER_THAN,
    AT_MOST,
    LESS_THAN
  }

  /**
   * A key's components from the end of the prefix up to {@code end}, or if that is 0 the whole key.
   */
  private record Bound(Side side, int key, int end) {}

  static Span of(Instruction step) {
    ModelTable<?, ?> model = ModelTable.at(step.table());
    SplittableRandom random = new SplittableRandom(step.argument());
    List<Object> components = model.components(step.key());
    int size = components.size();
    int least = model.partitionSize();
    int length = random.nextInt(4) > 0 ? least : random.nextInt(least, size + 1);
    if (step.verb() == Program.Verb.RANGE_ACROSS) {
      length = random.nextInt(Math.max(1, least));
    }
    List<Bound> bounds = new ArrayList<>();
    for (int left = new int[] {0, 0, 1, 1, 2, 3}[random.nextInt(6)]; left > 0; left--) {
      // Most bounds are in the partition, and some are above all of its rows.
      int key = random.nextInt(Math.min(model.maxKeys(), step.key() + 9));
      if (least > 0 && random.nextInt(8) > 0) {
        key += model.firstInPartition(step.key()) - model.firstInPartition(key);
      }
      int end = length == size || random.nextInt(3) == 0 ? 0 : random.nextInt(length, size) + 1;
      bounds.add(new Bound(List.of(Side.values()).get(random.nextInt(4)), key, end));
    }
    return new Span(
        components.subList(0, length),
        bounds,
        random.nextBoolean(),
        random.nextBoolean() ? NO_LIMIT : random.nextInt(8));
  }

  <K, V> Range<K, V> in(Transaction tx, ModelTable<K, V> model) {
    Range<K, V> range = tx.range(model.table(), prefix.toArray());
    for (Bound bound : bounds) {
      Object[] at =
          bound.end == 0
              ? new Object[] {model.key(bound.key)}
              : partOf(model, bound.key, bound).toArray();
      range =
          switch (bound.side) {
            case AT_LEAST -> range.atLeast(at);
            case GREATER_THAN -> range.greaterThan(at);
            case AT_MOST -> range.atMost(at);
            case LESS_THAN -> range.lessThan(at);
          };
    }
    range = limit == NO_LIMIT ? range : range.limit(limit);
    return descending ? range.descending() : range;
  }

  /** Takes the keys of all rows that exist, and returns those of the range in its order. */
  List<Integer> select(Stream<Integer> keys, ModelTable<?, ?> model) {
    Comparator<Integer> order = Comparator.comparing(model::components, Span::compare);
    return keys.filter(key -> compare(model.components(key), prefix) == 0)
        .filter(key -> bounds.stream().allMatch(bound -> holds(bound, key, model)))
        .sorted(descending ? order.reversed() : order)
        .limit(limit)
        .toList();
  }

  private boolean holds(Bound bound, int key, ModelTable<?, ?> model) {
    int sign = compare(partOf(model, key, bound), partOf(model, bound.key, bound));
    return switch (bound.side) {
      case AT_LEAST -> sign >= 0;
      case GREATER_THAN -> sign > 0;
      case AT_MOST -> sign <= 0;
      case LESS_THAN -> sign < 0;
    };
  }

  private List<Object> partOf(ModelTable<?, ?> model, int key, Bound bound) {
    List<Object> components = model.components(key);
    return bound.end == 0 ? components : components.subList(prefix.size(), bound.end);
  }

  /** Compares as many components as both have. */
  @SuppressWarnings("unchecked") // Both are of one table, whose components are comparable.
  private static int compare(List<Object> first, List<Object> second) {
    int sign = 0;
    for (int at = 0; sign == 0 && at < Math.min(first.size(), second.size()); at++) {
      sign =
          first.get(at) instanceof byte[] bytes
              ? Arrays.compare(bytes, (byte[]) second.get(at))
              : ((Comparable<Object>) first.get(at)).compareTo(second.get(at));
    }
    return sign;
  }
}

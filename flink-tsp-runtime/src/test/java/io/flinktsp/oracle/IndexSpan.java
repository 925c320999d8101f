package io.flinktsp.oracle;

import io.flinktsp.api.Index;
import io.flinktsp.api.Range;
import io.flinktsp.api.Transaction;
import io.flinktsp.oracle.Program.Instruction;
import io.flinktsp.oracle.Program.Verb;
import io.flinktsp.oracle.Span.Side;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.SplittableRandom;

/**
 * The range of an index that an instruction reads, which follows from its key and its argument. To
 * the serial executor an entry is a list: the partition if the index is local, the indexed value,
 * and the row's key.
 *
 * @param prefix as the engine is given it, where a value may be whole or in components
 */
record IndexSpan(
    Instruction step, List<Object> prefix, List<Bound> bounds, boolean descending, long limit) {
  /** Holds what follows the prefix. */
  private record Bound(Side side, List<Object> parts) {}

  static IndexSpan of(Instruction step) {
    SplittableRandom random = new SplittableRandom(step.argument());
    List<Object> prefix = partitionOf(step, step.key());
    boolean hasValue = step.verb() == Verb.LOOKUP || random.nextInt(3) == 0;
    if (hasValue) {
      prefix.addAll(anyValue(step, random));
    }
    if (step.verb() == Verb.LOOKUP) {
      return new IndexSpan(step, prefix, List.of(), false, 1);
    }
    ModelTable<?, ?> model = ModelTable.at(step.table());
    List<Bound> bounds = new ArrayList<>();
    for (int left = new int[] {0, 0, 1, 2}[random.nextInt(4)]; left > 0; left--) {
      List<Object> parts = new ArrayList<>(hasValue ? List.of() : anyValue(step, random));
      if (hasValue || random.nextBoolean()) {
        parts.add(model.key(model.keyUpTo(step.key(), random.nextLong())));
      }
      bounds.add(new Bound(List.of(Side.values()).get(random.nextInt(4)), parts));
    }
    long limit = random.nextBoolean() ? Long.MAX_VALUE : random.nextInt(6);
    return new IndexSpan(step, prefix, bounds, random.nextBoolean(), limit);
  }

  /** Returns the index that an instruction uses or declares, of a table that has indexes. */
  static <V> Index<V> indexOf(Instruction step, ModelTable<?, V> model) {
    return model.table().indexes().get(step.argument() % 2);
  }

  static Index<?> indexOf(Instruction step) {
    return indexOf(step, ModelTable.at(step.table()));
  }

  <K, V> Optional<K> lookUp(Transaction tx, ModelTable<K, V> model) {
    return tx.lookup(model.table(), indexOf(step, model), prefix.toArray());
  }

  <K, V> Range<K, V> in(Transaction tx, ModelTable<K, V> model) {
    Range<K, V> range = tx.rangeBy(model.table(), indexOf(step, model), prefix.toArray());
    for (Bound bound : bounds) {
      range = bound.side.narrow(range, bound.parts.toArray());
    }
    range = limit == Long.MAX_VALUE ? range : range.limit(limit);
    return descending ? range.descending() : range;
  }

  /** Takes the numbers of all rows that exist, and returns the keys of the range in its order. */
  List<Integer> select(Map<Integer, Long> rows) {
    Comparator<Integer> order =
        Comparator.comparing(key -> entryOf(key, rows.get(key)), Span::compare);
    return rows.keySet().stream()
        .filter(key -> valueOf(step, rows.get(key)) != null && holds(entryOf(key, rows.get(key))))
        .sorted(descending ? order.reversed() : order)
        .limit(limit)
        .toList();
  }

  private boolean holds(List<Object> entry) {
    List<Object> start = flat(prefix);
    List<Object> rest = entry.subList(start.size(), entry.size());
    return Span.compare(entry, start) == 0
        && bounds.stream()
            .allMatch(bound -> bound.side.holds(Span.compare(rest, flat(bound.parts))));
  }

  private List<Object> entryOf(int key, long number) {
    List<Object> entry = partitionOf(step, key);
    entry.add(valueOf(step, number));
    entry.add(ModelTable.at(step.table()).key(key));
    return flat(entry);
  }

  private static List<Object> partitionOf(Instruction step, int key) {
    ModelTable<?, ?> model = ModelTable.at(step.table());
    return new ArrayList<>(
        model.components(key).subList(0, indexOf(step).isLocal() ? model.partitionSize() : 0));
  }

  private static Object valueOf(Instruction step, long number) {
    return indexOf(step).isUnique() ? IndexedTables.labelOf(number) : IndexedTables.groupOf(number);
  }

  private static List<Object> anyValue(Instruction step, SplittableRandom random) {
    Object value = null;
    while (value == null) {
      value = valueOf(step, random.nextInt(Program.VALUES));
    }
    return random.nextBoolean() ? List.of(value) : flat(List.of(value));
  }

  private static List<Object> flat(List<Object> parts) {
    return parts.stream()
        .flatMap(
            part ->
                (part instanceof ModelTable.Composite whole ? whole.components() : List.of(part))
                    .stream())
        .toList();
  }
}

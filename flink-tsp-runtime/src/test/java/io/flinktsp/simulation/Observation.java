package io.flinktsp.simulation;

import io.flinktsp.api.ConsistentRead;
import io.flinktsp.internal.definition.Definition;
import io.flinktsp.oracle.Census;
import io.flinktsp.oracle.ModelTable;
import io.flinktsp.oracle.SharedTables;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.IntStream;

/**
 * What looks at a seed's tables. The scan runs on request, and the fold periodically.
 *
 * @param watched the indexes in {@link ModelTable#at} of the tables with a change stream
 * @param period 0 for no fold
 */
record Observation(
    Census census, List<Integer> watched, int mergers, boolean requests, int period) {
  static final Observation NONE = new Observation(new Census(List.of()), List.of(), 1, false, 0);

  /**
   * In arrival order, a restore with follow-ups, indexes or history leaves reads pending that no
   * serial run could place.
   */
  static Observation draw(Dice dice, int[] tables, boolean reads) {
    if (dice.oneIn(2)) {
      return NONE;
    }
    List<Integer> all = IntStream.of(tables).boxed().toList();
    return new Observation(
        new Census(all),
        all.stream().filter(table -> !dice.oneIn(4) && !SharedTables.isCounter(table)).toList(),
        dice.among(1, 1, 2, 3),
        reads && !dice.oneIn(3),
        reads ? dice.among(0, 1, 4, 25) : 0);
  }

  /** The scan's stream, if any, follows those of the tables, and the fold's is the last. */
  Definition addTo(Definition definition) {
    List<ConsistentRead<?>> requested = requests ? List.of(census.scan()) : List.of();
    List<ConsistentRead<?>> reads = new ArrayList<>(requested);
    if (period > 0) {
      reads.add(census.fold().every(Duration.ofMillis(period)));
    }
    return definition.observedBy(List.of(ModelTable.tables(watched)), reads, requested, null);
  }

  int streams() {
    return watched.size() + (requests ? 1 : 0) + (period > 0 ? 1 : 0);
  }
}

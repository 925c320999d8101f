package io.flinktsp.internal.store;

import static java.util.Objects.requireNonNullElse;
import static org.assertj.core.api.Assertions.assertThat;

import io.flinktsp.internal.flink.FlinkKeyGroups;
import io.flinktsp.internal.key.RowKey;
import java.util.ArrayList;
import java.util.List;
import java.util.NavigableMap;
import java.util.Random;
import java.util.TreeMap;
import org.junit.jupiter.api.Test;

class SortedRowsTest {
  @Test
  void behavesLikeASortedMapAndLeavesOldVersionsAlone() {
    Random random = new Random(1);
    NavigableMap<Long, Object> model = new TreeMap<>();
    SortedRows rows = SortedRows.EMPTY;
    for (int step = 0; step < 5_000; step++) {
      SortedRows before = rows;
      List<Object> old = List.copyOf(model.values());
      long key = random.nextInt(-100, 100);
      Object value = random.nextInt(5) < 2 ? null : step;
      model.compute(key, (same, previous) -> value);
      rows = rows.with(keyOf(key), value);
      long from = random.nextInt(-110, 110);

      assertThat(rows.get(keyOf(from))).isEqualTo(model.get(from));
      assertThat(rows.size()).isEqualTo(model.size());
      assertThat(valuesOf(before.all())).isEqualTo(old);
      assertThat(valuesOf(rows.range(keyOf(from), keyOf(from + 20))))
          .isEqualTo(List.copyOf(model.subMap(from, from + 20).values()));
    }
  }

  @Test
  void growsByLevelsAndShrinksToNothing() {
    Random random = new Random(2);
    NavigableMap<String, Object> model = new TreeMap<>();
    SortedRows rows = SortedRows.EMPTY;
    for (int step = 0; step < 40_000; step++) {
      String key = "k" + random.nextInt(20_000);
      // Each round grows, and then deletes runs of neighbours so that whole nodes go.
      Object value = step % 20_000 < 9_000 ? step : null;
      if (value == null && !model.isEmpty()) {
        key = requireNonNullElse(model.ceilingKey(step % 3 == 0 ? key : "k3"), model.firstKey());
      }
      model.compute(key, (same, previous) -> value);
      rows = rows.with(RowKey.withBody(key), value);

      String from = "k" + random.nextInt(20_000);
      assertThat(rows.size()).isEqualTo(model.size());
      assertThat(rows.get(RowKey.withBody(from))).isEqualTo(model.get(from));
      if (step % 100 == 0) {
        List<Object> shown = new ArrayList<>();
        rows.forEach(row -> shown.add(row.value()));
        assertThat(shown).isEqualTo(List.copyOf(model.values()));
        assertThat(valuesOf(rows.range(RowKey.withBody(from), null)))
            .isEqualTo(List.copyOf(model.tailMap(from).values()));
      }
    }
    assertThat(rows.all()).isEmpty();
  }

  /** A tree that did not balance would overflow the stack. */
  @Test
  void servesAsALongQueue() {
    SortedRows rows = SortedRows.EMPTY;
    for (long key = 0; key < 300_000; key++) {
      rows = rows.with(keyOf(key), key);
      rows = key % 3 == 0 ? rows.with(rows.first().key(), null) : rows;
    }
    assertThat(List.of(rows.first().value(), rows.last().value()))
        .containsExactly(100_000L, 299_999L);
  }

  @Test
  void aWholeTableIsInTheFirstKeyGroupOfAnyNumber() {
    for (int groups = 1; groups <= 1 << 15; groups++) {
      assertThat(new FlinkKeyGroups(groups).groupOf(SortedRows.WHOLE.code())).isZero();
    }
  }

  private static RowKey keyOf(long key) {
    return new RowKey(key, null);
  }

  private static List<Object> valuesOf(Iterable<SortedRows.Row> rows) {
    List<Object> values = new ArrayList<>();
    rows.forEach(row -> values.add(row.value()));
    return values;
  }
}

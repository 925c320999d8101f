package io.flinktsp.internal.window.kpa;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.flinktsp.internal.window.kpa.Samples.Pair;
import io.flinktsp.internal.window.kpa.Samples.Row;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.Set;
import java.util.function.BiConsumer;
import java.util.function.ToLongFunction;
import java.util.stream.Collectors;
import java.util.stream.LongStream;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;

/** Holds each primitive to the same work on a list. */
class KpaTest {
  private static final RecordLayout PLAIN = new RecordLayout(2, false);

  private final Allocator allocator = new PlainAllocator(1 << 22);
  private final KpaSorter sorter = new KpaSorter(allocator);
  private final Random random = new Random(2);
  private RecordLayout layout = PLAIN;

  @AfterEach
  void nothingIsLeft() {
    sorter.close();
    assertThat(allocator.usedBytes()).isZero();
  }

  @Test
  void extractPointsAtEachRecordInOrder() {
    forAll(
        (kpa, rows) -> {
          assertThat(Samples.rowsOf(kpa, layout)).isEqualTo(rows);
          assertThat(keysOf(kpa)).isEqualTo(rows.stream().map(Row::first).toList());
        });
  }

  @Test
  void materializeCopiesRecordsInTheOrderOfThePairs() {
    forAll(
        (kpa, rows) -> {
          sorter.sort(kpa);
          RecordBundle copy = kpa.materialize(layout, Impact.LOW);
          byte[] bytes = new byte[copy.bytes()];
          copy.copyTo(bytes, 0);
          copy.release();

          assertThat(bytes).isEqualTo(Samples.bytesOf(layout, sorted(rows)));
        });
  }

  @Test
  void keySwapLoadsAnotherColumnAndKeepsTheOrder() {
    forAll(
        (kpa, rows) -> {
          sorter.sort(kpa);
          kpa.swapKey(1);

          assertThat(keysOf(kpa)).isEqualTo(sorted(rows).stream().map(Row::second).toList());
        });
  }

  @Test
  void selectKeepsWhatPasses() {
    forAll(
        (kpa, rows) -> {
          kpa.select(key -> key % 3 != 0);

          assertThat(Samples.rowsOf(kpa, layout))
              .isEqualTo(rows.stream().filter(row -> row.first() % 3 != 0).toList());
        });
  }

  @Test
  void partitionsOutliveTheirSourceAndHoldTheirRanges() {
    forAll(
        (kpa, rows) -> {
          List<Kpa> parts = kpa.partition(-2, 0, 7, 1L << 32);
          kpa.close();

          for (int part = 0; part < 5; part++) {
            int passed = part;
            assertThat(Samples.rowsOf(parts.get(part), layout))
                .isEqualTo(
                    rows.stream()
                        .filter(
                            row ->
                                LongStream.of(-2, 0, 7, 1L << 32)
                                        .filter(bound -> bound <= row.first())
                                        .count()
                                    == passed)
                        .toList());
            parts.get(part).close();
          }
        });
  }

  @Test
  void reducesByKeyAndOverAll() {
    forAll(
        (kpa, rows) -> {
          sorter.sort(kpa);
          Map<Long, Long> sums = new HashMap<>();
          kpa.reduceByKey((key, from, to) -> sums.put(key, kpa.reduce(from, to, 1, 0, Long::sum)));

          assertThat(sums)
              .isEqualTo(
                  rows.stream().collect(Collectors.toMap(Row::first, Row::second, Long::sum)));
          assertThat(kpa.reduce(1, 0, Long::sum))
              .isEqualTo(rows.stream().mapToLong(Row::second).sum());
        });
  }

  @Test
  void joinFindsWhatNestedLoopsFind() {
    for (ToLongFunction<Random> keys : Samples.KEYS) {
      for (int round = 0; round < 9; round++) {
        List<Pair> left = Samples.pairs(random, keys, round / 3 * 33);
        List<Pair> right = Samples.pairs(random, keys, round % 3 * 32);
        Set<List<Long>> expected = new HashSet<>();
        for (Pair l : left) {
          right.stream()
              .filter(r -> r.key() == l.key())
              .forEach(r -> expected.add(List.of(l.pointer(), r.pointer())));
        }
        List<List<Long>> found = new ArrayList<>();
        try (Kpa l = Samples.kpaOf(allocator, left);
            Kpa r = Samples.kpaOf(allocator, right)) {
          sorter.sort(l);
          sorter.sort(r);
          l.join(
              r,
              (leftFrom, leftTo, rightFrom, rightTo) -> {
                for (int i = leftFrom; i < leftTo; i++) {
                  for (int j = rightFrom; j < rightTo; j++) {
                    found.add(List.of(l.pointer(i), r.pointer(j)));
                  }
                }
              });
        }

        assertThat(found).hasSize(expected.size());
        assertThat(new HashSet<>(found)).isEqualTo(expected);
      }
    }
  }

  @Test
  void aBundleLivesUntilItsLastKpaCloses() {
    RecordBundle bundle = Samples.bundleOf(allocator, PLAIN, List.of(new Row(1, 2, "")));
    Kpa first = new Kpa(allocator, Impact.HIGH);
    Kpa merged = new Kpa(allocator, Impact.URGENT);
    first.extract(bundle, 0);
    sorter.merge(List.of(first), merged);
    bundle.release();
    first.close();

    assertThat(merged.reduce(1, 0, Long::sum)).isEqualTo(2);
    merged.close();
    assertThatThrownBy(() -> first.extract(bundle, 0)).hasMessage("The bundle is freed");
  }

  @Test
  void aSpentBudgetLeavesTheKpaAsItWas() {
    try (Allocator small = new PlainAllocator(1500)) {
      List<Pair> pairs = Samples.pairs(random, Random::nextLong, 64);
      Kpa kpa = Samples.kpaOf(small, pairs);

      assertThatThrownBy(() -> kpa.add(1, 1)).isInstanceOf(BudgetSpentException.class);
      assertThatThrownBy(() -> kpa.partition(0)).isInstanceOf(BudgetSpentException.class);
      assertThat(Samples.pairsOf(kpa)).isEqualTo(pairs);
      assertThat(small.usedBytes()).isEqualTo(1024);
    }
  }

  @Test
  void refusesWhatWouldReadStrayMemory() {
    RecordLayout tailed = new RecordLayout(2, true);
    byte[] bytes = Samples.bytesOf(tailed, List.of(new Row(1, 2, "abc")));
    RecordBundle bundle = new RecordBundle(allocator, tailed, 64, Impact.LOW);
    try (Kpa kpa = Samples.kpaOf(allocator, List.of(new Pair(1, 12345)))) {
      assertThatThrownBy(() -> bundle.append(bytes, 0, bytes.length - 1))
          .hasMessageContaining("whole");
      assertThatThrownBy(() -> kpa.extract(bundle, 2))
          .isInstanceOf(IndexOutOfBoundsException.class);
      assertThatThrownBy(() -> kpa.key(1)).isInstanceOf(IndexOutOfBoundsException.class);
      assertThatThrownBy(() -> kpa.swapKey(0)).hasMessageContaining("point at no record");
    }
    bundle.release();
  }

  /** Gives the check a KPA over two bundles that it alone keeps alive. */
  private void forAll(BiConsumer<Kpa, List<Row>> check) {
    for (ToLongFunction<Random> keys : Samples.KEYS) {
      for (int size : new int[] {0, 1, 2, 63, 64, 65, 300}) {
        layout = new RecordLayout(2, random.nextBoolean());
        List<Row> rows = new ArrayList<>();
        for (int i = 0; i < size; i++) {
          String tail = layout.hasTail() ? "t".repeat(random.nextInt(3)) + i : "";
          rows.add(new Row(keys.applyAsLong(random), random.nextLong(), tail));
        }
        try (Kpa kpa = new Kpa(allocator, Impact.HIGH)) {
          for (List<Row> half : List.of(rows.subList(0, size / 2), rows.subList(size / 2, size))) {
            RecordBundle bundle = Samples.bundleOf(allocator, layout, half);
            kpa.extract(bundle, 0);
            bundle.release();
          }
          check.accept(kpa, rows);
        }
      }
    }
  }

  private static List<Row> sorted(List<Row> rows) {
    return rows.stream().sorted(Comparator.comparingLong(Row::first)).toList();
  }

  private static List<Long> keysOf(Kpa kpa) {
    return Samples.pairsOf(kpa).stream().map(Pair::key).toList();
  }
}

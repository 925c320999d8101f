package io.flinktsp.internal.window;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import java.io.IOException;
import java.io.UncheckedIOException;
import java.math.BigInteger;
import java.util.ArrayList;
import java.util.Collections;
import java.util.Comparator;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.function.Function;
import org.apache.flink.api.common.typeinfo.TypeInformation;
import org.apache.flink.api.common.typeinfo.Types;
import org.apache.flink.api.java.tuple.Tuple2;
import org.apache.flink.api.java.tuple.Tuple3;
import org.apache.flink.core.memory.DataOutputSerializer;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;

/** Holds bundlers and stores to windows that keep a list of events each. */
class WindowStoreTest {
  /** A key's number, a value and a side. */
  private static final TypeInformation<Tuple3<Long, Long, Integer>> EVENTS =
      Types.TUPLE(Types.LONG, Types.LONG, Types.INT);

  private static final List<String> COLLIDING = collidingStrings();
  private static final long ROOMY = 1 << 26;

  enum Kind {
    SUM(Aggregate.sum(), sorted -> sorted.stream().mapToLong(v -> v).sum()),
    AVERAGE(
        Aggregate.average(),
        sorted ->
            sorted.stream().map(BigInteger::valueOf).reduce(BigInteger::add).get().doubleValue()
                / sorted.size()),
    LEAST(Aggregate.percentile(0), sorted -> sorted.get(0)),
    MEDIAN(Aggregate.percentile(50), sorted -> sorted.get((sorted.size() - 1) / 2)),
    P90(Aggregate.percentile(90), sorted -> sorted.get((9 * sorted.size() + 9) / 10 - 1)),
    TOP(
        Aggregate.top(3),
        sorted -> sorted.stream().sorted(Comparator.reverseOrder()).limit(3).toList()),
    UNIQUE(Aggregate.uniqueCount(), sorted -> sorted.stream().distinct().count()),
    JOIN(null, null);

    @SuppressWarnings("ImmutableEnumChecker")
    final Aggregate<?> aggregate;

    @SuppressWarnings("ImmutableEnumChecker")
    final Function<List<Long>, Object> reference;

    Kind(Aggregate<?> aggregate, Function<List<Long>, Object> reference) {
      this.aggregate = aggregate;
      this.reference = reference;
    }
  }

  @ParameterizedTest
  @EnumSource
  void matchesListsOfEventsAcrossRestoresAndRescaling(Kind kind) throws Exception {
    for (int seed = 0; seed < 24; seed += 4) {
      play(seed, kind, Types.LONG, number -> number * 0x1234_5678_9ABC_DEF1L);
      play(seed + 1, kind, Types.INT, number -> (int) (number - 3));
      play(
          seed + 2, kind, Types.STRING, number -> COLLIDING.get((int) (number % COLLIDING.size())));
      play(
          seed + 3,
          kind,
          Types.TUPLE(Types.STRING, Types.LONG),
          n -> Tuple2.of("k" + n % 2, n / 2));
    }
  }

  @Test
  void spillsWhatExceedsTheBudgetAndLosesNothing() throws Exception {
    var rig = rig(Kind.MEDIAN, new Grid(100, 100, 0), Types.LONG, key -> key, 128, 1 << 16);
    rig.probe();
    for (long i = 0; i < 50_500; i++) {
      rig.add(0, Tuple3.of(i % 500, i / 500, 0), 7);
      assertThat(rig.usedBytes()).isLessThanOrEqualTo(1 << 15);
    }
    rig.advance(99);

    assertThat(rig.stores().get(0).spilledBytes()).isGreaterThan(700_000);
    assertThat(rig.results).hasSize(500).allMatch(result -> result.endsWith(" 50"));
  }

  @Test
  void saysWhatToRaiseWhenOneSliceCannotBeSorted() throws Exception {
    var rig = rig(Kind.MEDIAN, new Grid(100, 100, 0), Types.LONG, key -> key, 128, 1 << 16);
    for (long i = 0; i < 10_000; i++) {
      rig.add(0, Tuple3.of(1L, i, 0), 7);
    }

    assertThatThrownBy(() -> rig.advance(99))
        .hasMessageContaining("taskmanager.memory.managed.size");
  }

  @ParameterizedTest
  @EnumSource(names = {"SUM", "TOP", "UNIQUE"})
  void theStateOfAnAggregateDoesNotGrowWithItsEvents(Kind kind) throws Exception {
    var rig = rig(kind, new Grid(100, 100, 0), Types.LONG, key -> key, 1, 1 << 16);
    for (long i = 0; i < 50_000; i++) {
      rig.add(0, Tuple3.of(i % 4, i % 7, 0), 7);
      if (i % 50 == 0 && i > 25_000) {
        rig.save();
        assertThat(rig.segments.values().stream().mapToInt(rows -> rows.length).sum())
            .isLessThan(2_500);
      }
    }
  }

  @Test
  void aSumMayOverflowOnTheWayButNotAtTheEnd() throws Exception {
    var rig = rig(Kind.SUM, new Grid(10, 10, 0), Types.LONG, key -> key, 4, ROOMY);
    rig.probe();
    for (long value : new long[] {Long.MAX_VALUE, Long.MAX_VALUE, Long.MIN_VALUE, Long.MIN_VALUE}) {
      rig.add(0, Tuple3.of(1L, value, 0), 0);
      rig.add(0, Tuple3.of(1L, Long.MAX_VALUE, 0), 10);
    }
    rig.advance(9);

    assertThat(rig.results).containsExactly("0 10 1 -2");
    assertThatThrownBy(() -> rig.advance(19)).hasMessageContaining("36893488147419103228");
  }

  @Test
  void slicesRestoredAtDifferentFrontiersCloseEachWindowOnce() throws Exception {
    var rig = rig(Kind.SUM, new Grid(20, 10, 0), Types.LONG, key -> key, 2, ROOMY);
    rig.start(2);
    rig.add(0, Tuple3.of(0L, 5L, 0), 5);
    rig.add(0, Tuple3.of(1L, 6L, 0), 5);
    rig.save();
    rig.stores().get(1).advance(9);
    rig.save();
    rig.start(1);
    rig.advance(Long.MAX_VALUE);

    assertThat(rig.results).containsExactly("-10 10 1 6", "-10 10 0 5", "0 20 0 5", "0 20 1 6");
  }

  @Test
  void refusesEventsThatNoWindowCanHold() {
    var rig =
        rig(Kind.SUM, new Grid(10, 10, 0), Types.LONG, key -> key == 0 ? null : key, 4, ROOMY);

    assertThatThrownBy(() -> rig.add(0, Tuple3.of(1L, 1L, 0), Long.MIN_VALUE))
        .hasMessageContaining("has no timestamp");
    assertThatThrownBy(() -> rig.add(0, Tuple3.of(1L, 1L, 0), Long.MAX_VALUE))
        .hasMessageContaining("windows reach from");
    assertThatThrownBy(() -> rig.add(0, Tuple3.of(0L, 1L, 0), 1))
        .hasMessageContaining("returned null");
  }

  private <K> void play(int seed, Kind kind, TypeInformation<K> type, Function<Long, K> keyOf)
      throws Exception {
    Random random = new Random(seed * 31L + kind.name().length());
    long slide = 1L + random.nextInt(30);
    long size = random.nextBoolean() ? slide : slide + random.nextLong(50);
    long offset = random.nextInt(100) - 50L;
    int keys = 1 + random.nextInt(20);
    var rig = rig(kind, new Grid(size, slide, offset), type, keyOf, 5, ROOMY);
    Map<List<Object>, List<Tuple3<Long, Long, Integer>>> windows = new HashMap<>();
    List<Object> late = new ArrayList<>();
    long watermark = Long.MIN_VALUE;
    for (int step = 0; step < 1500; step++) {
      long now = step / 8L - 100;
      int dice = random.nextInt(200);
      if (dice < 6) {
        watermark = Math.max(watermark, now - random.nextInt(20));
        rig.advance(watermark);
      } else if (dice < 9) {
        rig.save();
        if (dice == 6) {
          rig.start(1 + random.nextInt(5));
        }
      } else if (dice < 13) {
        rig.probe();
      } else {
        long timestamp = now + random.nextInt(10) - (dice < 30 ? random.nextInt(120) : 0);
        int side = kind == Kind.JOIN ? random.nextInt(2) : 0;
        var event = Tuple3.of((long) random.nextInt(keys), valueFor(kind, random), side);
        rig.add(side, event, timestamp);
        boolean counts = false;
        for (long start = timestamp - size + 1; start <= timestamp; start++) {
          if (Math.floorMod(start - offset, slide) == 0 && start + size - 1 > watermark) {
            List<Object> window = List.of(start, start + size, keyOf.apply(event.f0));
            windows.computeIfAbsent(window, unused -> new ArrayList<>()).add(event);
            counts = true;
          }
        }
        if (!counts) {
          late.add(event);
        }
      }
    }
    rig.advance(Long.MAX_VALUE);

    List<String> expected = new ArrayList<>();
    windows.forEach((window, events) -> expect(kind, window, events, expected));
    assertThat(sorted(rig.results)).as("seed %d", seed).isNotEmpty().isEqualTo(sorted(expected));
    assertThat(sorted(rig.late)).isEqualTo(sorted(late));
    assertThat(rig.segments).isEmpty();
    assertThat(rig.usedBytes()).isZero();
  }

  private static long valueFor(Kind kind, Random random) {
    return switch (kind == Kind.SUM ? 0 : random.nextInt(4)) {
      case 0 -> random.nextInt(9) - 4;
      case 1 -> Long.MAX_VALUE;
      case 2 -> Long.MIN_VALUE;
      default -> random.nextLong();
    };
  }

  private static void expect(
      Kind kind, List<Object> window, List<Tuple3<Long, Long, Integer>> events, List<String> out) {
    if (kind != Kind.JOIN) {
      Object value = kind.reference.apply(events.stream().map(event -> event.f1).sorted().toList());
      out.add(window.get(0) + " " + window.get(1) + " " + window.get(2) + " " + value);
      return;
    }
    for (var left : events) {
      events.stream()
          .filter(right -> left.f2 == 0 && right.f2 == 1)
          .forEach(right -> out.add(window.get(1) + " " + left + " " + right));
    }
  }

  private static <K> Rig<Tuple3<Long, Long, Integer>, K, String> rig(
      Kind kind,
      Grid grid,
      TypeInformation<K> type,
      Function<Long, K> keyOf,
      int slices,
      long budget) {
    Computation<K, String> computation =
        kind == Kind.JOIN
            ? new Join<>((end, left, right, out) -> out.accept(end + " " + left + " " + right))
            : new Aggregation<>(
                kind.aggregate,
                (start, end, key, value) -> start + " " + end + " " + key + " " + value);
    List<TypeInformation<?>> sides = Collections.nCopies(kind == Kind.JOIN ? 2 : 1, EVENTS);
    return new Rig<>(
        new WindowSpec<>("test", grid, type, sides, computation, slices),
        new Input<>(EVENTS, event -> keyOf.apply(event.f0), event -> event.f1),
        budget);
  }

  private static List<String> sorted(List<?> items) {
    return items.stream().map(String::valueOf).sorted().toList();
  }

  /** Returns five pairs of strings that have the same code. */
  private static List<String> collidingStrings() {
    KeyCoder<String> coder = new KeyCoder<>(Types.STRING, "test");
    Map<Long, String> seen = new HashMap<>();
    List<String> colliding = new ArrayList<>();
    for (Random random = new Random(3); colliding.size() < 10; ) {
      String text = Long.toHexString(random.nextLong() | Long.MIN_VALUE).substring(5);
      try {
        String earlier = seen.put(coder.encode(text, new DataOutputSerializer(16)), text);
        if (earlier != null && !earlier.equals(text)) {
          colliding.addAll(List.of(earlier, text));
        }
      } catch (IOException e) {
        throw new UncheckedIOException(e);
      }
    }
    return colliding;
  }
}

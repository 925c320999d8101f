package io.flinktsp.internal.window;

import static org.assertj.core.api.Assertions.assertThat;

import io.flinktsp.internal.key.KeyCodec;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Collections;
import java.util.Deque;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Random;
import org.apache.flink.api.common.typeinfo.TypeInformation;
import org.apache.flink.api.common.typeinfo.Types;
import org.apache.flink.api.java.tuple.Tuple2;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;

/** Windows whose keys got new bytes at a restore give the results of those that ran on. */
class RegroupingTest {
  private static final int SLICES = 7;
  private static final Grid GRID = new Grid(30, 10, 0);
  private static final TypeInformation<Tuple2<Integer, Long>> EVENTS =
      Types.TUPLE(Types.INT, Types.LONG);

  enum Before {
    A,
    B,
    C
  }

  enum After {
    NEW,
    C,
    A,
    B
  }

  enum Kind {
    SUM,
    MEDIAN,
    TOP,
    JOIN
  }

  @ParameterizedTest
  @EnumSource
  void eachKeyIsOneGroupAtAnyParallelism(Kind kind) throws Exception {
    for (int seed = 0; seed < 20; seed++) {
      Random random = new Random(seed);
      int keys = 1 + random.nextInt(40);
      var straight = rig(kind, Before.class);
      var stopped = rig(kind, Before.class);
      play(kind, List.of(straight, stopped), random, keys, 0, 400);
      stopped.save();
      var restored = restore(kind, stopped, 1 + random.nextInt(SLICES));
      if (random.nextBoolean()) {
        restored.save();
        restored.start(1 + random.nextInt(SLICES));
      }
      play(kind, List.of(straight, restored), random, keys, 400, 600);
      straight.advance(Long.MAX_VALUE);
      restored.advance(Long.MAX_VALUE);

      restored.results.addAll(stopped.results);
      assertThat(restored.results.stream().sorted().toList())
          .as("seed %d", seed)
          .isNotEmpty()
          .isEqualTo(straight.results.stream().sorted().toList());
      assertThat(restored.segments).isEmpty();
    }
  }

  @Test
  void cellsOfManySegmentsArriveWhole() throws Exception {
    var stopped = rig(Kind.MEDIAN, Before.class);
    for (int i = 0; i < 301 * 500; i++) {
      stopped.add(0, Tuple2.of(i % 500, i / 500L), 5);
    }
    stopped.save();

    var restored = restore(Kind.MEDIAN, stopped, 2);
    restored.advance(9);

    assertThat(restored.results).hasSize(500).allMatch(result -> result.endsWith(" 150"));
  }

  @Test
  void storesAtDifferentFrontiersCloseEachWindowOnce() throws Exception {
    var straight = rig(Kind.SUM, Before.class);
    var stopped = rig(Kind.SUM, Before.class);
    stopped.start(3);
    for (int key = 0; key < 30; key++) {
      straight.add(0, Tuple2.of(key, 1L), 5);
      stopped.add(0, Tuple2.of(key, 1L), 5);
    }
    stopped.save();
    stopped.stores().get(1).advance(19);
    stopped.save();

    var restored = restore(Kind.SUM, stopped, 2);
    straight.advance(Long.MAX_VALUE);
    restored.advance(Long.MAX_VALUE);

    restored.results.addAll(stopped.results);
    assertThat(restored.results).containsExactlyInAnyOrderElementsOf(straight.results);
  }

  private static void play(
      Kind kind,
      List<Rig<Tuple2<Integer, Long>, Object, String>> rigs,
      Random random,
      int keys,
      int from,
      int to)
      throws Exception {
    for (int step = from; step < to; step++) {
      var event = Tuple2.of(random.nextInt(keys), random.nextLong(100));
      int side = kind == Kind.JOIN ? random.nextInt(2) : 0;
      long timestamp = step / 5L + random.nextInt(20);
      for (var rig : rigs) {
        rig.add(side, event, timestamp);
        if (step % 37 == 0) {
          rig.advance(step / 5L - 1);
          rig.save();
        }
      }
    }
  }

  private static Rig<Tuple2<Integer, Long>, Object, String> restore(
      Kind kind, Rig<?, ?, ?> stopped, int stores) throws Exception {
    KeyCodec reader =
        KeyCodec.of(keyType(After.class), "'t'")
            .reading(KeyCodec.of(keyType(Before.class), "'t'").structure());
    Recoder recoder = new Recoder(plan(kind, After.class), reader::decode, Map.of());
    var rig = rig(kind, After.class);
    for (var segment : stopped.segments.entrySet()) {
      rig.put(segment.getKey(), recoder.recode(segment.getKey().side(), segment.getValue()));
    }
    rig.frontiers.putAll(stopped.frontiers);
    rig.start(stores);
    new InTurns(rig.stores()).run();
    return rig;
  }

  private static <E extends Enum<E>> Rig<Tuple2<Integer, Long>, Object, String> rig(
      Kind kind, Class<E> release) {
    return new Rig<>(
        plan(kind, release),
        new Input<>(
            EVENTS,
            event ->
                Tuple2.of(
                    Enum.valueOf(release, List.of("A", "B", "C").get(event.f0 % 3)), event.f0 / 3),
            event -> event.f1),
        1 << 26);
  }

  private static <E extends Enum<E>> WindowSpec<Object, String> plan(Kind kind, Class<E> release) {
    Computation<Object, String> computation =
        switch (kind) {
          case SUM -> aggregation(Aggregate.sum());
          case MEDIAN -> aggregation(Aggregate.percentile(50));
          case TOP -> aggregation(Aggregate.top(2));
          case JOIN -> new Join<>((end, a, b, out) -> out.accept(end + " " + a + " " + b));
        };
    List<TypeInformation<?>> sides = Collections.nCopies(kind == Kind.JOIN ? 2 : 1, EVENTS);
    return new WindowSpec<>("test", GRID, keyType(release), sides, computation, SLICES);
  }

  private static Computation<Object, String> aggregation(Aggregate<?> aggregate) {
    return new Aggregation<>(aggregate, (start, end, key, value) -> end + " " + key + " " + value);
  }

  @SuppressWarnings("unchecked") // The rigs of both releases have one Java type.
  private static <E extends Enum<E>> TypeInformation<Object> keyType(Class<E> release) {
    return (TypeInformation<Object>)
        (TypeInformation<?>) Types.TUPLE(Types.ENUM(release), Types.INT);
  }

  /**
   * Runs one store after another. Each gets its parcels while it sends, and the rest at the end.
   */
  private static final class InTurns implements Peers {
    private final List<? extends WindowStore<?, ?>> stores;
    private final Map<WindowStore<?, ?>, Deque<byte[]>> inboxes = new HashMap<>();
    private final List<Receiver> receivers = new ArrayList<>();

    InTurns(List<? extends WindowStore<?, ?>> stores) {
      this.stores = stores;
      stores.forEach(store -> inboxes.put(store, new ArrayDeque<>()));
    }

    void run() throws Exception {
      for (WindowStore<?, ?> store : stores) {
        new Regrouping(store, SLICES, this).run();
      }
      for (int index = 0; index < stores.size(); index++) {
        for (byte[] parcel : inboxes.get(stores.get(index))) {
          receivers.get(index).receive(parcel);
        }
      }
    }

    @Override
    public long meet(long frontier) {
      return stores.stream().mapToLong(WindowStore::greatestFrontier).max().orElseThrow();
    }

    @Override
    public void send(byte[] parcel, Receiver receiver) throws Exception {
      int slice = new Parcel(parcel).slice();
      inboxes.get(stores.stream().filter(s -> s.holds(slice)).findAny().orElseThrow()).add(parcel);
      byte[] waiting = inboxes.get(stores.get(receivers.size())).poll();
      if (waiting != null) {
        receiver.receive(waiting);
      }
    }

    @Override
    public void finish(Receiver receiver) {
      receivers.add(receiver);
    }
  }
}

package io.flinktsp.internal.shard;

import static org.assertj.core.api.Assertions.assertThat;

import io.flinktsp.api.TransactionFunction;
import io.flinktsp.internal.order.Arrival;
import io.flinktsp.internal.order.Backlog;
import io.flinktsp.internal.order.Bundle;
import io.flinktsp.internal.order.Wave;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.SplittableRandom;
import java.util.function.LongSupplier;
import org.apache.flink.configuration.Configuration;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

class BacklogTest {
  private final Fixture fixture = new Fixture(new Configuration(), function("a"), function("b"));
  private final SplittableRandom random = new SplittableRandom(1);
  private final Wave wave = new Wave(100);

  /** Each event is its place in this list, which is in the order of arrival. */
  private final List<Place> added = new ArrayList<>();

  private final List<Long> released = new ArrayList<>();
  private Backlog backlog;
  private long peakHeld;

  @ParameterizedTest
  @ValueSource(longs = {0, 5_000, 100_000, Long.MAX_VALUE})
  void releasesInTheSerialOrderWhateverTheBudgetAndThroughRestores(long budget) throws Exception {
    open(budget);
    boolean spilled = false;
    for (long frontier = 0; frontier < 200; frontier++) {
      long first = frontier + 1;
      add(random.nextInt(1, 100), () -> first + random.nextInt(100), 2);
      spilled |= backlog.storedSize() > 0;
      if (random.nextInt(10) == 0) {
        backlog.save();
        if (random.nextInt(3) == 0) {
          open(budget);
        }
      }
      drainTo(frontier);
    }
    drainTo(Long.MAX_VALUE);

    assertThat(spilled).isEqualTo(budget < Long.MAX_VALUE);
    assertThat(released).isEqualTo(serialOrder());
    assertThat(List.of(backlog.size(), backlog.storedSize(), backlog.bytes())).containsOnly(0L);
    backlog.save();
    open(budget);
    assertThat(backlog.size()).as("what is left in the store").isZero();
  }

  @ParameterizedTest
  @CsvSource({"1000000, 1", "1, 1", "1, 1000000"})
  void aDrainHoldsNoMoreThanTheFillDidHoweverTheOrderIsMixed(int timestamps, int orderKeys)
      throws Exception {
    open(300_000);
    while (added.size() < 100_000) {
      add(500, () -> random.nextInt(timestamps), orderKeys);
    }
    long heldWhileFilling = peakHeld;
    assertThat(heldWhileFilling).isBetween(1_000L, 5_000L);
    drainTo(Long.MAX_VALUE);

    // What was never spilled is held beside one small bundle of each run.
    assertThat(peakHeld).isLessThan(2 * heldWhileFilling);
    assertThat(released).isEqualTo(serialOrder());
  }

  @Test
  void steppingFromHorizonToHorizonReleasesAboutAStrideEachTime() throws Exception {
    open(300_000);
    while (added.size() < 50_000) {
      add(500, () -> random.nextInt(1_000_000), 1);
    }
    long neverSpilled = backlog.size() - backlog.storedSize();
    int steps = 0;
    for (; backlog.size() > 0 && steps < 100; steps++) {
      long before = backlog.size();
      drainTo(backlog.horizon(5_000));
      assertThat(before - backlog.size()).isBetween(1L, 5_500 + neverSpilled);
    }

    assertThat(steps).isBetween(9, 11);
  }

  @Test
  void whatIsInMemoryOrInOneTimestampSetsNoLimitThatCannotBePassed() throws Exception {
    open(Long.MAX_VALUE);
    add(1000, () -> 7, 1);
    assertThat(backlog.horizon(10)).isEqualTo(Long.MAX_VALUE);

    backlog.save();
    open(0);
    assertThat(backlog.highestRestored()).isEqualTo(7);
    assertThat(backlog.horizon(10)).isEqualTo(7);
    drainTo(7);
    assertThat(backlog.horizon(10)).isEqualTo(Long.MAX_VALUE);
  }

  private void open(long budget) throws Exception {
    backlog = new Backlog(fixture.serializers, fixture.store, budget);
    backlog.advance(fixture.store.restoreFrontier());
    for (Bundle next = backlog.takeRestored(); next != null; next = backlog.takeRestored()) {
      backlog.add(declared(next), 0);
      noteHeld();
    }
  }

  /** A restore gives no keys, since the shard declares them anew. */
  private static Bundle declared(Bundle restored) {
    Bundle bundle = new Bundle(restored.input(), restored.size(), restored.size());
    for (int index = 0; index < restored.size(); index++) {
      bundle.keys().add(0, (Long) restored.event(index), null, true);
      bundle.addInPlaceOf(restored, index, restored.event(index));
    }
    return bundle;
  }

  private void add(int count, LongSupplier timestamps, int orderKeys) throws Exception {
    Bundle bundle = new Bundle(random.nextInt(2), count, count);
    for (int index = 0; index < count; index++) {
      Place place = new Place(timestamps.getAsLong(), random.nextInt(orderKeys), added.size());
      added.add(place);
      bundle.keys().add(0, place.event, null, true);
      bundle.add(place.timestamp, place.orderKey, place.event);
    }
    backlog.add(bundle.seal(new Arrival(0, added.size(), 0)), 0);
    noteHeld();
  }

  private void drainTo(long watermark) throws Exception {
    backlog.advance(watermark);
    while (backlog.hasReleased()) {
      backlog.release(wave, Integer.MAX_VALUE);
      noteHeld();
      for (int position = 0; position < wave.size(); position++) {
        Bundle bundle = wave.bundle(position);
        int index = wave.index(position);
        long event = (Long) bundle.event(index);
        if (bundle.timestamp(index) > watermark
            || bundle.keys().code(bundle.firstKey(index)) != event) {
          throw new AssertionError("Event " + event + " came early, or with another's key");
        }
        released.add(event);
      }
    }
  }

  private void noteHeld() {
    peakHeld = Math.max(peakHeld, backlog.size() - backlog.storedSize());
  }

  private List<Long> serialOrder() {
    return added.stream()
        .sorted(Comparator.comparingLong(Place::timestamp).thenComparingLong(Place::orderKey))
        .map(Place::event)
        .toList();
  }

  private static TransactionFunction<?, ?> function(String name) {
    return TransactionFunction.named(name, Long.class)
        .preProcess((event, keys) -> {})
        .procedure((event, tx) -> {});
  }

  private record Place(long timestamp, long orderKey, long event) {}
}

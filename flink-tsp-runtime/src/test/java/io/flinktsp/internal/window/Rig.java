package io.flinktsp.internal.window;

import static org.assertj.core.api.Assertions.assertThat;

import io.flinktsp.cluster.Stage.Place;
import io.flinktsp.internal.window.kpa.Allocator;
import io.flinktsp.internal.window.kpa.KpaSorter;
import io.flinktsp.internal.window.kpa.PlainAllocator;
import java.util.ArrayList;
import java.util.Collections;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import org.apache.flink.api.common.serialization.SerializerConfig;
import org.apache.flink.api.common.serialization.SerializerConfigImpl;

/** A bundler for each side and some stores, wired directly, on a shelf in memory. */
final class Rig<T, K, O> implements Shelf, WindowStore.Output<O> {
  final List<O> results = new ArrayList<>();
  final List<Object> late = new ArrayList<>();
  final Map<Place, byte[]> segments = new HashMap<>();
  final Map<Integer, Long> frontiers = new HashMap<>();

  private final SerializerConfig config = new SerializerConfigImpl();
  private final WindowSpec<K, O> plan;
  private final Input<T, K> input;
  private final long budget;
  private final List<Bundler<T, K>> bundlers = new ArrayList<>();
  private final List<Allocator> allocators = new ArrayList<>();
  private final List<WindowStore<K, O>> bySlice = new ArrayList<>();

  Rig(WindowSpec<K, O> plan, Input<T, K> input, long budget) {
    this.plan = plan;
    this.input = input;
    this.budget = budget;
    start(1);
  }

  void add(int side, T event, long timestamp) throws Exception {
    bundlers.get(side).add(event, timestamp);
  }

  void advance(long watermark) throws Exception {
    bundlers.forEach(bundler -> bundler.advance(watermark));
    for (WindowStore<K, O> store : stores()) {
      store.advance(watermark);
    }
  }

  /** Makes the bundlers sure if the stores allow it. */
  void probe() {
    for (Bundler<T, K> bundler : bundlers) {
      bundler.setSure(stores().stream().noneMatch(store -> store.isAheadOf(bundler.watermark())));
    }
  }

  void save() throws Exception {
    bundlers.forEach(Bundler::flush);
    for (WindowStore<K, O> store : stores()) {
      store.save();
    }
  }

  /** Starts afresh from the shelf, with so many stores. */
  void start(int stores) {
    allocators.forEach(Allocator::close);
    allocators.clear();
    bundlers.clear();
    bySlice.clear();
    for (int index = 1; index <= stores; index++) {
      Allocator allocator = new PlainAllocator(budget);
      allocators.add(allocator);
      int slices = plan.slices() * index / stores - bySlice.size();
      var surroundings =
          new WindowStore.Surroundings(
              bySlice.size(), slices, allocator, allocator, new KpaSorter(allocator), this, config);
      bySlice.addAll(Collections.nCopies(slices, new WindowStore<>(plan, surroundings, this)));
    }
    frontiers.forEach((slice, frontier) -> bySlice.get(slice).restoreFrontier(slice, frontier));
    segments.forEach((at, rows) -> bySlice.get(at.slice()).restoreSegment(at, rows.length));
    for (int side = 0; side < plan.eventTypes().size(); side++) {
      bundlers.add(new Bundler<>(plan, input, side, config, this::deliver));
    }
  }

  long usedBytes() {
    return allocators.stream().mapToLong(Allocator::usedBytes).sum();
  }

  List<WindowStore<K, O>> stores() {
    return bySlice.stream().distinct().toList();
  }

  @Override
  public void put(Place place, byte[] rows) {
    assertThat(segments.put(place, rows)).isNull();
  }

  @Override
  public byte[] get(Place place) {
    return segments.get(place);
  }

  @Override
  public void remove(Place place) {
    assertThat(segments.remove(place)).isNotNull();
  }

  @Override
  public void putFrontier(int slice, long frontier) {
    frontiers.put(slice, frontier);
  }

  @Override
  public void emit(O result, long timestamp) {
    results.add(result);
  }

  @Override
  public void emitLate(int side, Object event, long timestamp) {
    late.add(event);
  }

  private void deliver(byte[] bytes) {
    Parcel parcel = new Parcel(bytes);
    try {
      bySlice.get(parcel.slice()).accept(parcel);
    } catch (RuntimeException e) {
      throw e;
    } catch (Exception e) {
      throw new IllegalStateException(e);
    }
  }
}

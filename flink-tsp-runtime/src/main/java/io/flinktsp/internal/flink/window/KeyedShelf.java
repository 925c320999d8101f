package io.flinktsp.internal.flink.window;

import static java.util.Objects.requireNonNull;

import io.flinktsp.internal.window.Shelf;
import io.flinktsp.internal.window.WindowStore;
import java.io.IOException;
import java.util.Arrays;
import java.util.Map;
import java.util.function.IntConsumer;
import org.apache.flink.api.common.serialization.SerializerConfig;
import org.apache.flink.api.common.state.KeyedStateStore;
import org.apache.flink.api.common.state.MapState;
import org.apache.flink.api.common.state.MapStateDescriptor;
import org.apache.flink.api.common.state.ValueState;
import org.apache.flink.api.common.state.ValueStateDescriptor;
import org.apache.flink.api.common.typeinfo.TypeInformation;
import org.apache.flink.api.common.typeinfo.Types;
import org.apache.flink.api.java.tuple.Tuple3;
import org.apache.flink.runtime.state.KeyGroupRange;

/** Keeps each slice's rows in keyed state under the slice's key, so that they rescale with it. */
final class KeyedShelf implements Shelf {
  private final IntConsumer selectSlice;
  private final ValueState<byte[]> formats;
  private final ValueState<Long> frontiers;

  /** By pane, side and number. */
  private final MapState<Tuple3<Long, Integer, Integer>, byte[]> segments;

  KeyedShelf(KeyedStateStore store, IntConsumer selectSlice, SerializerConfig config) {
    this.selectSlice = selectSlice;
    TypeInformation<Tuple3<Long, Integer, Integer>> place =
        Types.TUPLE(Types.LONG, Types.INT, Types.INT);
    formats = store.getState(new ValueStateDescriptor<>("format", new SegmentSerializer()));
    frontiers = store.getState(new ValueStateDescriptor<>("frontier", Types.LONG));
    segments =
        store.getMapState(
            new MapStateDescriptor<>(
                "segments", place.createSerializer(config), new SegmentSerializer()));
  }

  /** Checks the format of what the slices hold, and tells the store about it. */
  void restore(
      KeyGroupRange slices, StoredFormat format, ClassLoader classLoader, WindowStore<?, ?> store)
      throws Exception {
    byte[] present = format.toBytes();
    for (int slice : slices) {
      selectSlice.accept(slice);
      byte[] stored = formats.value();
      if (stored != null && !Arrays.equals(stored, present)) {
        format.checkCanRead(stored, classLoader);
      }
      formats.update(present);
      Long frontier = frontiers.value();
      if (frontier != null) {
        store.restoreFrontier(slice, frontier);
      }
      for (Map.Entry<Tuple3<Long, Integer, Integer>, byte[]> segment : segments.entries()) {
        Tuple3<Long, Integer, Integer> key = segment.getKey();
        store.restoreSegment(new Place(slice, key.f0, key.f1, key.f2), segment.getValue().length);
      }
    }
  }

  @Override
  public void put(Place place, byte[] rows) throws Exception {
    segments.put(select(place), rows);
  }

  @Override
  public byte[] get(Place place) throws Exception {
    return requireNonNull(segments.get(select(place)), "A segment is missing from the state");
  }

  @Override
  public void remove(Place place) throws Exception {
    segments.remove(select(place));
  }

  @Override
  public void putFrontier(int slice, long frontier) throws IOException {
    selectSlice.accept(slice);
    frontiers.update(frontier);
  }

  private Tuple3<Long, Integer, Integer> select(Place place) {
    selectSlice.accept(place.slice());
    return Tuple3.of(place.pane(), place.side(), place.number());
  }
}

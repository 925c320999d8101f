package io.flinktsp.internal.flink.window;

import static java.util.Objects.requireNonNull;

import io.flinktsp.internal.window.Recoder;
import io.flinktsp.internal.window.Shelf;
import io.flinktsp.internal.window.WindowStore;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.util.Arrays;
import java.util.HashMap;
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

  /**
   * Brings what the slices hold into the present format, and tells the store about it. Returns
   * whether keys got new codes, so that rows may now be in the wrong slices.
   */
  boolean restore(
      KeyGroupRange slices, WindowFormat format, ClassLoader classLoader, WindowStore<?, ?> store)
      throws Exception {
    byte[] present = format.toBytes();
    Map<ByteBuffer, Recoder> recoders = new HashMap<>();
    for (int slice : slices) {
      selectSlice.accept(slice);
      byte[] stored = formats.value();
      Recoder recoder = null;
      if (stored != null && !Arrays.equals(stored, present)) {
        recoder = recoders.get(ByteBuffer.wrap(stored));
        if (recoder == null) {
          recoder = format.recoderFrom(stored, classLoader);
          recoders.put(ByteBuffer.wrap(stored), recoder);
        }
      }
      formats.update(present);
      Long frontier = frontiers.value();
      if (frontier != null) {
        store.restoreFrontier(slice, frontier);
      }
      for (Map.Entry<Tuple3<Long, Integer, Integer>, byte[]> segment : segments.entries()) {
        Tuple3<Long, Integer, Integer> key = segment.getKey();
        if (recoder != null && recoder.changesRowsOf(key.f1)) {
          segment.setValue(recode(recoder, key.f1, segment.getValue(), format));
        }
        store.restoreSegment(new Place(slice, key.f0, key.f1, key.f2), segment.getValue().length);
      }
    }
    return recoders.values().stream().anyMatch(Recoder::changesKeys);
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

  private static byte[] recode(Recoder recoder, int side, byte[] segment, WindowFormat format) {
    try {
      return recoder.recode(side, segment);
    } catch (IOException | RuntimeException e) {
      throw format.unreadable(e);
    }
  }

  private Tuple3<Long, Integer, Integer> select(Place place) {
    selectSlice.accept(place.slice());
    return Tuple3.of(place.pane(), place.side(), place.number());
  }
}

package io.flinktsp.benchmarks.windows;

import io.flinktsp.examples.windows.Pipelines;
import java.util.HashMap;
import java.util.Map;
import java.util.NavigableMap;
import java.util.TreeMap;
import org.apache.flink.api.java.functions.KeySelector;
import org.apache.flink.api.java.tuple.Tuple2;
import org.apache.flink.streaming.api.operators.AbstractStreamOperator;
import org.apache.flink.streaming.api.operators.OneInputStreamOperator;
import org.apache.flink.streaming.api.watermark.Watermark;
import org.apache.flink.streaming.runtime.streamrecord.StreamRecord;

/**
 * Aggregates each key's events before the shuffle, as Flink SQL's local aggregation does. It sends
 * its partial results when a window ends and before each barrier, and so has no state.
 */
final class Combiner<T> extends AbstractStreamOperator<Tuple2<Long, long[]>>
    implements OneInputStreamOperator<T, Tuple2<Long, long[]>> {
  private static final long serialVersionUID = 1L;
  private static final long WINDOW_MILLIS = Pipelines.WINDOW.toMillis();

  private final KeySelector<T, Long> keys;
  private final Accumulators.InArray<T> accumulator;

  /** By the last timestamp of a window, and then by key. */
  private final NavigableMap<Long, Map<Long, long[]>> windows = new TreeMap<>();

  // The window of the last event.
  private long currentLast = Long.MIN_VALUE;
  private Map<Long, long[]> current = new HashMap<>();

  Combiner(KeySelector<T, Long> keys, Accumulators.InArray<T> accumulator) {
    this.keys = keys;
    this.accumulator = accumulator;
  }

  @Override
  public void processElement(StreamRecord<T> record) throws Exception {
    long timestamp = record.getTimestamp();
    if (timestamp > currentLast || timestamp <= currentLast - WINDOW_MILLIS) {
      currentLast = timestamp - Math.floorMod(timestamp, WINDOW_MILLIS) + WINDOW_MILLIS - 1;
      int keyCount = current.size();
      current = windows.computeIfAbsent(currentLast, last -> new HashMap<>(2 * keyCount));
    }
    Long key = keys.getKey(record.getValue());
    long[] before = current.get(key);
    long[] after =
        accumulator.add(
            record.getValue(), before != null ? before : accumulator.createAccumulator());
    if (after != before) {
      current.put(key, after);
    }
  }

  @Override
  public void processWatermark(Watermark watermark) throws Exception {
    sendUpTo(watermark.getTimestamp());
    super.processWatermark(watermark);
  }

  @Override
  public void prepareSnapshotPreBarrier(long checkpointId) {
    sendUpTo(Long.MAX_VALUE);
  }

  private void sendUpTo(long timestamp) {
    Map<Long, Map<Long, long[]>> due = windows.headMap(timestamp, true);
    due.forEach(
        (last, partials) ->
            partials.forEach(
                (key, partial) ->
                    output.collect(new StreamRecord<>(Tuple2.of(key, partial), last))));
    due.clear();
    currentLast = Long.MIN_VALUE;
  }
}

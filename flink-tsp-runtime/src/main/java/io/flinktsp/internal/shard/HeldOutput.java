package io.flinktsp.internal.shard;

import io.flinktsp.api.Outcome;
import java.util.Arrays;

/** Records that were made on another thread, and wait for the task thread to emit them. */
final class HeldOutput implements Emitter {
  private int[] inputs;
  private Object[] records;
  private long[] timestamps;
  private int size;

  @SuppressWarnings("UnusedVariable") // Keeps the compiler from dropping the loop in fetch.
  private int fetched;

  HeldOutput(int capacity) {
    inputs = new int[capacity];
    records = new Object[capacity];
    timestamps = new long[capacity];
  }

  @Override
  public void emit(int input, Object record, long timestamp) {
    if (size == inputs.length) {
      int capacity = 2 * size + 8;
      inputs = Arrays.copyOf(inputs, capacity);
      records = Arrays.copyOf(records, capacity);
      timestamps = Arrays.copyOf(timestamps, capacity);
    }
    inputs[size] = input;
    records[size] = record;
    timestamps[size++] = timestamp;
  }

  int size() {
    return size;
  }

  void replayTo(Emitter emitter) {
    fetch();
    for (int i = 0; i < size; i++) {
      emitter.emit(inputs[i], records[i], timestamps[i]);
    }
  }

  /**
   * Brings the records over from the other core. In a tight loop the cache misses overlap, where
   * the operators downstream would wait for them one by one.
   */
  private void fetch() {
    int seen = 0;
    for (int i = 0; i < size; i++) {
      if (records[i] instanceof Outcome<?, ?> outcome && outcome.event() instanceof Record) {
        seen++;
      }
    }
    fetched = seen;
  }
}

package io.flinktsp.internal.shard;

import java.util.Arrays;

/** Records that were made on another thread, and wait for the task thread to emit them. */
final class HeldOutput implements Emitter {
  private int[] inputs;
  private Object[] records;
  private long[] timestamps;
  private int size;

  HeldOutput(int capacity) {
    inputs = new int[capacity];
    records = new Object[capacity];
    timestamps = new long[capacity];
  }

  @Override
  public void emit(int input, Object record, long timestamp) {
    if (size == inputs.length) { // By messages to the merger, which come on top of the outcomes.
      int capacity = 2 * size + 8;
      inputs = Arrays.copyOf(inputs, capacity);
      records = Arrays.copyOf(records, capacity);
      timestamps = Arrays.copyOf(timestamps, capacity);
    }
    inputs[size] = input;
    records[size] = record;
    timestamps[size++] = timestamp;
  }

  void replayTo(Emitter emitter) {
    for (int i = 0; i < size; i++) {
      emitter.emit(inputs[i], records[i], timestamps[i]);
    }
  }
}

package io.flinktsp.internal.shard;

/** Records that were made on another thread, and wait for the task thread to emit them. */
final class HeldOutput implements Emitter {
  private final int[] inputs;
  private final Object[] records;
  private final long[] timestamps;
  private int size;

  HeldOutput(int capacity) {
    inputs = new int[capacity];
    records = new Object[capacity];
    timestamps = new long[capacity];
  }

  @Override
  public void emit(int input, Object record, long timestamp) {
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

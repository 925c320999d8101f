package io.flinktsp.benchmarks.scale;

import java.io.IOException;
import java.lang.invoke.MethodHandles;
import java.lang.invoke.VarHandle;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.nio.channels.FileChannel;
import java.nio.file.Path;
import java.nio.file.StandardOpenOption;

/**
 * The numbers that the processes of one run share, in a file that each has mapped. The runner lets
 * the sources send a stretch of watermarks at a pace, and the sinks say how far they are.
 */
final class Dials {
  private static final VarHandle LONGS =
      MethodHandles.byteBufferViewVarHandle(long[].class, ByteOrder.nativeOrder());

  // The places of the numbers. Each shard has two from the last on.
  private static final int FIRST = 0;
  private static final int START_NANOS = 1;
  private static final int NANOS_EACH = 2;
  private static final int END = 3;
  private static final int STOPPED = 4;
  private static final int OF_SHARDS = 5;

  private static final int BYTES = 4096;

  private final ByteBuffer numbers;

  Dials(String folder) throws IOException {
    try (FileChannel file =
        FileChannel.open(
            Path.of(folder, "dials"),
            StandardOpenOption.CREATE,
            StandardOpenOption.READ,
            StandardOpenOption.WRITE)) {
      numbers = file.map(FileChannel.MapMode.READ_WRITE, 0, BYTES);
    }
  }

  /** Allows so many more watermarks, one after each span. Call when all earlier ones are done. */
  void allow(long watermarks, long nanosEach) {
    set(FIRST, allowed());
    set(START_NANOS, System.nanoTime());
    set(NANOS_EACH, nanosEach);
    set(END, allowed() + watermarks);
  }

  long allowed() {
    return get(END);
  }

  /**
   * Returns when the events of an allowed watermark are due. On Linux all processes have one clock.
   */
  long dueNanos(long watermark) {
    return get(START_NANOS) + (watermark - get(FIRST)) * get(NANOS_EACH);
  }

  void stop() {
    set(STOPPED, 1);
  }

  boolean isStopped() {
    return get(STOPPED) != 0;
  }

  void report(int shard, long events, long hops) {
    set(OF_SHARDS + 2 * shard + 1, hops);
    set(OF_SHARDS + 2 * shard, events);
  }

  /** Returns how many events the shard's last watermark has passed. */
  long eventsOf(int shard) {
    return get(OF_SHARDS + 2 * shard);
  }

  long hopsOf(int shard) {
    return get(OF_SHARDS + 2 * shard + 1);
  }

  private long get(int place) {
    return (long) LONGS.getVolatile(numbers, place * Long.BYTES);
  }

  private void set(int place, long number) {
    LONGS.setVolatile(numbers, place * Long.BYTES, number);
  }
}

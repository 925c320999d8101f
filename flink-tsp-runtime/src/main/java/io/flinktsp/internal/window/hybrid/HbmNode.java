package io.flinktsp.internal.window.hybrid;

import io.flinktsp.internal.definition.Settings;
import io.flinktsp.internal.window.kpa.Impact;
import java.util.concurrent.atomic.LongAdder;
import java.util.function.LongSupplier;

/**
 * One HBM node, as all allocators of a job share it: how much is left, the reserve for urgent work,
 * and the knob. Whoever asks takes the next sample if one is due, so no thread is needed.
 *
 * <p>What is left is the kernel's own count of free pages, so other jobs and processes count too.
 * Nobody relies on the kernel to spill, since it might pick a node that is slower than DRAM.
 */
final class HbmNode {
  static final long SAMPLE_NANOS = 10_000_000;

  /** The kernel turns to other nodes somewhat before one is empty. */
  private static final long MIN_MARGIN_BYTES = 24 << 20;

  private final int id;
  private final LongSupplier freeBytesNow;
  private final LongSupplier nanoClock;
  private final long marginBytes;
  private final long capacityBytes;
  private final long reserveBytes;
  private final long dramBytesPerSecond;
  private final LongAdder dramTrafficBytes = new LongAdder();

  // Guarded by this.
  private final Knob knob = new Knob();
  private long heldBytes;
  private long unpopulatedBytes;
  private long freeBytes;
  private long sampledAtNanos;
  private double bandwidthUse;

  HbmNode(
      int id,
      long totalBytes,
      LongSupplier freeBytesNow,
      Settings.Hbm settings,
      long dramBytesPerSecond,
      LongSupplier nanoClock) {
    this.id = id;
    this.freeBytesNow = freeBytesNow;
    this.dramBytesPerSecond = dramBytesPerSecond;
    this.nanoClock = nanoClock;

    marginBytes = Math.max(MIN_MARGIN_BYTES, totalBytes / 50);
    capacityBytes = Math.max(0, Math.min(totalBytes - marginBytes, settings.limitOrAll()));
    reserveBytes = (long) (capacityBytes * settings.urgentReserve());
    freeBytes = freeBytesNow.getAsLong();
    sampledAtNanos = nanoClock.getAsLong();
  }

  int id() {
    return id;
  }

  long capacityBytes() {
    return capacityBytes;
  }

  /** Tells whether the knob sends the next block of that impact here. */
  synchronized boolean wants(Impact impact) {
    sampleIfDue();
    return knob.admits(impact);
  }

  /** Tells whether the urgent reserve stays whole if so many more bytes go. */
  synchronized boolean canSpare(long bytes) {
    return availableBytes() - bytes >= reserveBytes;
  }

  /** Takes so many bytes of the node and has them populated, unless it lacks them. */
  boolean claim(long bytes, Runnable populate) {
    synchronized (this) {
      if (availableBytes() < bytes) {
        return false;
      }
      // The last sample may be from before somebody else took the rest.
      freeBytes = freeBytesNow.getAsLong();
      if (availableBytes() < bytes) {
        return false;
      }
      heldBytes += bytes;
      unpopulatedBytes += bytes;
    }
    populate.run();
    synchronized (this) {
      unpopulatedBytes -= bytes;
      freeBytes = freeBytesNow.getAsLong();
    }
    return true;
  }

  /** Hears that claimed bytes have gone back to the kernel. */
  synchronized void release(long bytes) {
    heldBytes -= bytes;
    freeBytes = freeBytesNow.getAsLong();
  }

  /** Hears of traffic to the DRAM that this node can relieve. */
  void countDramTraffic(long bytes) {
    dramTrafficBytes.add(bytes);
  }

  synchronized double share(Impact impact) {
    sampleIfDue();
    return knob.share(impact);
  }

  /** Returns how much is in use, by anyone, of what is not reserved. It is 1 once that is gone. */
  synchronized double capacityUse() {
    sampleIfDue();
    return unreservedUse();
  }

  synchronized double bandwidthUse() {
    sampleIfDue();
    return bandwidthUse;
  }

  private double unreservedUse() {
    long unreserved = capacityBytes - reserveBytes;
    long left = Math.max(0, availableBytes() - reserveBytes);
    return unreserved == 0 ? 1 : 1 - (double) left / unreserved;
  }

  private long availableBytes() {
    return Math.min(capacityBytes - heldBytes, freeBytes - unpopulatedBytes - marginBytes);
  }

  private void sampleIfDue() {
    long elapsedNanos = nanoClock.getAsLong() - sampledAtNanos;
    if (elapsedNanos >= SAMPLE_NANOS) {
      sampledAtNanos += elapsedNanos;
      freeBytes = freeBytesNow.getAsLong();
      bandwidthUse = dramTrafficBytes.sumThenReset() * 1e9 / elapsedNanos / dramBytesPerSecond;
      knob.turn(unreservedUse(), bandwidthUse, elapsedNanos / SAMPLE_NANOS);
    }
  }
}

package io.flinktsp.internal.window.kpa;

import java.util.Objects;

/**
 * Whole records, off the heap, in the order in which they came. None ever moves or changes, so KPAs
 * can point at them. The memory is freed when the bundle's maker and all those KPAs have released
 * it. For one thread at a time.
 */
public final class RecordBundle {
  private final Allocator allocator;
  private final RecordLayout layout;
  private final Block block;
  private final int capacityBytes;
  private int references = 1;
  private int bytes;
  private int size;

  /** Makes an empty bundle with one reference, which is the caller's. */
  public RecordBundle(Allocator allocator, RecordLayout layout, int capacityBytes, Impact impact) {
    this.allocator = allocator;
    this.layout = layout;
    this.capacityBytes = capacityBytes;
    block = allocator.allocate(Math.max(1, capacityBytes), impact);
  }

  /** Copies in records that are laid out as this bundle's are, and checks that they are whole. */
  public void append(byte[] records, int offset, int length) {
    Objects.checkFromIndexSize(bytes, length, capacityBytes);
    long from = address() + bytes;
    OffHeap.copy(records, offset, from, length);
    size += count(from, from + length);
    bytes += length;
    reportTraffic(length);
  }

  /** Copies all records out, as {@link #append} takes them. */
  public void copyTo(byte[] to, int offset) {
    OffHeap.copy(address(), to, offset, bytes);
    reportTraffic(bytes);
  }

  public RecordLayout layout() {
    return layout;
  }

  /** Returns the number of records. */
  public int size() {
    return size;
  }

  public int bytes() {
    return bytes;
  }

  public int freeBytes() {
    return capacityBytes - bytes;
  }

  /** Gives up one reference. */
  public void release() {
    checkAlive();
    if (--references == 0) {
      allocator.free(block);
    }
  }

  void retain() {
    checkAlive();
    references++;
  }

  long address() {
    checkAlive();
    return block.address();
  }

  void appendRecord(long pointer) {
    int length = layout.recordBytes(pointer);
    Objects.checkFromIndexSize(bytes, length, capacityBytes);
    OffHeap.copy(pointer, address() + bytes, length);
    bytes += length;
    size++;
  }

  void reportTraffic(long trafficBytes) {
    allocator.reportTraffic(block, trafficBytes);
  }

  /** A wrong length would later read beyond the block, which ends the JVM. */
  private int count(long from, long end) {
    int fixedBytes = layout.fixedBytes();
    int count = layout.hasTail() ? 0 : (int) ((end - from) / fixedBytes);
    long at = from + (long) count * fixedBytes;
    for (; at + fixedBytes <= end && layout.tailBytes(at) >= 0; count++) {
      at += (long) fixedBytes + layout.tailBytes(at);
    }
    if (at != end) {
      throw new IllegalArgumentException("The bytes do not end with a whole record");
    }
    return count;
  }

  private void checkAlive() {
    if (references == 0) {
      throw new IllegalStateException("The bundle is freed");
    }
  }
}

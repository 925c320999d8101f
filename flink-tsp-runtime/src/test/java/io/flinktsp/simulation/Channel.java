package io.flinktsp.simulation;

import java.util.ArrayDeque;
import java.util.Queue;

/** A bounded queue from one task to another. */
final class Channel {
  final Queue<Item> items = new ArrayDeque<>();

  /** Whether the receiver has had a barrier from here, and waits for the others. */
  boolean blocked;

  long watermark = Long.MIN_VALUE;

  private final int capacity;

  Channel(int capacity) {
    this.capacity = capacity;
  }

  boolean hasRoom() {
    return items.size() < capacity;
  }

  boolean isReadable() {
    return !blocked && !items.isEmpty();
  }
}

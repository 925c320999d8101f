package io.flinktsp.internal.shard;

import io.flinktsp.internal.bundle.Bundle;
import io.flinktsp.internal.bundle.Stub;
import io.flinktsp.internal.engine.Wave;
import java.util.ArrayList;
import java.util.List;
import java.util.PriorityQueue;
import java.util.function.UnaryOperator;

/** The transactions that have not run, as sorted bundles that are merged on the way out. */
public final class Backlog {
  private final PriorityQueue<Cursor> cursors = new PriorityQueue<>();
  private long size;
  private long frontier = Long.MIN_VALUE;

  void restore(Progress restored) {
    advance(restored.frontier());
    for (Bundle bundle : restored.unreleased()) {
      add(bundle, 0);
    }
  }

  long frontier() {
    return frontier;
  }

  void advance(long watermark) {
    frontier = Math.max(frontier, watermark);
  }

  /** Adds a bundle's transactions from {@code from} on. */
  void add(Bundle bundle, int from) {
    if (from < bundle.size()) {
      cursors.add(new Cursor(bundle, from));
      size += bundle.size() - from;
    }
  }

  boolean hasReleased() {
    Cursor first = cursors.peek();
    return first != null && first.timestamp() <= frontier;
  }

  /** Fills a wave with the earliest transactions at or below the frontier. */
  void release(Wave wave, int maxAccesses) {
    wave.reset(size);
    while (hasRoom(wave, maxAccesses) && hasReleased()) {
      Cursor cursor = cursors.remove();
      Cursor rival = cursors.peek();
      do {
        wave.add(cursor.bundle, cursor.index++);
      } while (cursor.hasMore()
          && hasRoom(wave, maxAccesses)
          && cursor.timestamp() <= frontier
          && (rival == null || cursor.compareTo(rival) < 0));
      if (cursor.hasMore()) {
        cursors.add(cursor);
      }
    }
    size -= wave.size();
  }

  /** Returns what is left, without stubs, and with events that running them here cannot change. */
  Progress snapshot(List<UnaryOperator<Object>> eventCopiers) {
    List<Bundle> copies = new ArrayList<>(cursors.size());
    for (Cursor cursor : cursors) {
      Bundle bundle = cursor.bundle;
      UnaryOperator<Object> copier = eventCopiers.get(bundle.input());
      Bundle copy = new Bundle(bundle.input(), bundle.size() - cursor.index, 0);
      for (int index = cursor.index; index < bundle.size(); index++) {
        if (!(bundle.event(index) instanceof Stub)) {
          copy.add(bundle, index, copier.apply(bundle.event(index)));
        }
      }
      if (copy.size() > 0) {
        copies.add(copy.seal(bundle.arrival()));
      }
    }
    return new Progress(frontier, copies);
  }

  private static boolean hasRoom(Wave wave, int maxAccesses) {
    return !wave.isFull() && wave.accesses() < maxAccesses;
  }

  private static final class Cursor implements Comparable<Cursor> {
    final Bundle bundle;
    int index;

    Cursor(Bundle bundle, int index) {
      this.bundle = bundle;
      this.index = index;
    }

    boolean hasMore() {
      return index < bundle.size();
    }

    long timestamp() {
      return bundle.timestamp(index);
    }

    @Override
    public int compareTo(Cursor other) {
      return bundle.compare(index, other.bundle, other.index);
    }
  }
}

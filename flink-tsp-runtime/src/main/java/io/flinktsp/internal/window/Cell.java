package io.flinktsp.internal.window;

import io.flinktsp.internal.window.kpa.Allocator;
import io.flinktsp.internal.window.kpa.Impact;
import io.flinktsp.internal.window.kpa.Kpa;
import io.flinktsp.internal.window.kpa.RecordBundle;
import io.flinktsp.internal.window.kpa.RecordLayout;
import java.util.ArrayList;
import java.util.List;

/**
 * The rows that one side has for a slice of a pane. The newer ones are in bundles off the heap, and
 * the older ones in segments on the shelf. A call that finds the budget spent changes nothing.
 */
final class Cell {
  /** Bundles double up to this size, so that a small cell stays small. */
  private static final int MAX_BUNDLE_BYTES = 1 << 16;

  private final Home home;
  private final int slice;
  private final long pane;
  private final int side;
  private final List<RecordBundle> bundles = new ArrayList<>();
  private int segments;
  private long bytes;
  private long shrunkBytes;
  private int growthToShrink = 2;

  Cell(Home home, int slice, long pane, int side) {
    this.home = home;
    this.slice = slice;
    this.pane = pane;
    this.side = side;
  }

  long pane() {
    return pane;
  }

  int side() {
    return side;
  }

  int segments() {
    return segments;
  }

  void addSegment(byte[] rows) throws Exception {
    home.shelf().put(placeOf(segments), rows);
    noteRestoredSegment(rows.length);
  }

  /** Removes a segment and returns its rows. The last segment gets its number. */
  byte[] takeSegment(int number) throws Exception {
    byte[] rows = removeFromShelf(number);
    if (number != --segments) {
      home.shelf().put(placeOf(number), removeFromShelf(segments));
    }
    bytes -= rows.length;
    shrunkBytes = bytes;
    return rows;
  }

  void noteRestoredSegment(int segmentBytes) {
    segments++;
    bytes += segmentBytes;
    shrunkBytes = bytes;
  }

  void append(byte[] rows, int from, int length, Impact impact) {
    RecordBundle last = bundles.isEmpty() ? null : bundles.get(bundles.size() - 1);
    if (last == null || last.freeBytes() < length) {
      int doubled = last == null ? 0 : 2 * Math.min(last.bytes(), MAX_BUNDLE_BYTES / 2);
      last = home.newBundle(Math.max(length, doubled), impact);
      bundles.add(last);
    }
    last.append(rows, from, length);
    bytes += length;
  }

  /** Adds a pair for each row to the KPA, which keeps the rows alive. */
  void extractTo(Kpa kpa) throws Exception {
    for (int number = 0; number < segments; number++) {
      byte[] rows = home.shelf().get(placeOf(number));
      RecordBundle bundle = home.newBundle(rows.length, Impact.URGENT);
      try {
        bundle.append(rows, 0, rows.length);
        kpa.extract(bundle, 0);
      } finally {
        bundle.release();
      }
    }
    for (RecordBundle bundle : bundles) {
      kpa.extract(bundle, 0);
    }
  }

  boolean hasNewRows() {
    return !bundles.isEmpty();
  }

  boolean isShrunk() {
    return bytes == shrunkBytes;
  }

  /** Waiting until the cell has multiplied keeps the work of shrinking in step with the input. */
  boolean hasGrownEnoughToShrink(long leastBytes) {
    return bytes > growthToShrink * shrunkBytes + leastBytes;
  }

  void replaceWith(RowBuffer rows, Impact impact) throws Exception {
    RecordBundle bundle = home.newBundle(rows.length(), impact);
    bundle.append(rows.array(), 0, rows.length());
    growthToShrink = 2L * rows.length() <= bytes ? 2 : 4;
    drop();
    bundles.add(bundle);
    bytes = rows.length();
    shrunkBytes = bytes;
  }

  /** Moves the bundles to the shelf, and returns how many bytes they held. */
  long shelve() throws Exception {
    long shelved = 0;
    for (RecordBundle bundle : bundles) {
      byte[] rows = new byte[bundle.bytes()];
      bundle.copyTo(rows, 0);
      bundle.release();
      home.shelf().put(placeOf(segments++), rows);
      shelved += rows.length;
    }
    bundles.clear();
    return shelved;
  }

  void drop() throws Exception {
    bundles.forEach(RecordBundle::release);
    bundles.clear();
    while (segments > 0) {
      home.shelf().remove(placeOf(--segments));
    }
  }

  private byte[] removeFromShelf(int number) throws Exception {
    byte[] rows = home.shelf().get(placeOf(number));
    home.shelf().remove(placeOf(number));
    return rows;
  }

  private Shelf.Place placeOf(int number) {
    return new Shelf.Place(slice, pane, side, number);
  }

  /** What all cells of a store share. */
  record Home(Allocator allocator, RecordLayout layout, Shelf shelf) {
    RecordBundle newBundle(int bytes, Impact impact) {
      return new RecordBundle(allocator, layout, bytes, impact);
    }
  }
}

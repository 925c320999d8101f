package io.flinktsp.internal.window;

import java.io.Serializable;
import java.math.BigInteger;

/** Where windows and their panes lie in time. All is in milliseconds, and ends are exclusive. */
public final class Grid implements Serializable {
  private static final long serialVersionUID = 1L;

  /** With timestamps and sizes up to this, no sum overflows. */
  public static final long MAX_MILLIS = 1L << 61;

  private static final long MAX_PANES = 10_000;

  private final long size;
  private final long slide;
  private final long offset;
  private final long pane;

  /** Windows start at the offset plus each multiple of the slide. */
  public Grid(long size, long slide, long offset) {
    if (slide > size) {
      throw new IllegalArgumentException(
          "The slide is %d ms but can be at most the size, %d ms, or events would fall between windows"
              .formatted(slide, size));
    }
    this.size = size;
    this.slide = slide;
    this.offset = Math.floorMod(offset, slide);
    pane = BigInteger.valueOf(size).gcd(BigInteger.valueOf(slide)).longValue();
    if (size / pane > MAX_PANES) {
      throw new IllegalArgumentException(
          ("A window of %d ms that slides by %d ms has %d panes of %d ms, but can have at most %d."
                  + " Choose a longer slide that divides the size.")
              .formatted(size, slide, size / pane, pane, MAX_PANES));
    }
  }

  public Grid withOffset(long newOffset) {
    return new Grid(size, slide, newOffset);
  }

  long size() {
    return size;
  }

  long slide() {
    return slide;
  }

  long paneSize() {
    return pane;
  }

  /** Returns the start of the pane that holds the timestamp. */
  long paneOf(long timestamp) {
    return timestamp - Math.floorMod(timestamp - offset, pane);
  }

  /** Returns the end of the first window that holds the timestamp. */
  long firstEnd(long timestamp) {
    return timestamp + slide - Math.floorMod(timestamp - offset - size, slide);
  }

  /** Returns the end of the last window that holds the timestamp. */
  long lastEnd(long timestamp) {
    return timestamp - Math.floorMod(timestamp - offset, slide) + size;
  }

  /** Is part of the stored format. */
  @Override
  public String toString() {
    return "windows of " + size + " ms every " + slide + " ms from " + offset + " ms";
  }
}

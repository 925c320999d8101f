package io.flinktsp.internal.window;

/** Where a store's rows go at a checkpoint, and when its memory is spent: Flink's keyed state. */
public interface Shelf {
  /** Takes whole rows. Nobody changes the array afterwards. */
  void put(Place place, byte[] rows) throws Exception;

  byte[] get(Place place) throws Exception;

  void remove(Place place) throws Exception;

  void putFrontier(int slice, long frontier) throws Exception;

  /** Names one of the segments, numbered from 0, that a side has for a slice of a pane. */
  record Place(int slice, long pane, int side, int number) {}
}

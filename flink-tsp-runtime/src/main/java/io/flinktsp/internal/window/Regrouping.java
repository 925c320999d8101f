package io.flinktsp.internal.window;

import java.util.Arrays;
import java.util.Comparator;
import java.util.HashMap;
import java.util.List;
import java.util.Map;

/**
 * Moves restored rows to the slices of their new codes, after a {@link Recoder} has changed their
 * keys. All stores of an operator do so together, before they take any input.
 */
public final class Regrouping {
  /** Rows are gathered up to this size, so that each slice gets a few large segments. */
  private static final int MAX_GATHERED_BYTES = 1 << 20;

  private final WindowStore<?, ?> store;
  private final int slices;
  private final Peers peers;

  /** By their new slice. All are of one pane and side. */
  private final Map<Integer, RowBuffer> gathered = new HashMap<>();

  private int gatheredBytes;
  private long pane;
  private int side;

  public Regrouping(WindowStore<?, ?> store, int slices, Peers peers) {
    this.store = store;
    this.slices = slices;
    this.peers = peers;
  }

  public void run() throws Exception {
    // A row that moved between slices at different frontiers would miss a window, or count twice.
    store.advance(peers.meet(store.greatestFrontier()));
    List<Restored> cells =
        store.cells().stream()
            .sorted(Comparator.comparingLong(Cell::pane).thenComparingInt(Cell::side))
            .map(cell -> new Restored(cell, cell.segments()))
            .toList();
    for (Restored restored : cells) {
      Cell cell = restored.cell();
      if (cell.pane() != pane || cell.side() != side) {
        flush();
        pane = cell.pane();
        side = cell.side();
      }
      // From the last one down, so that only segments that have arrived since change their numbers.
      for (int number = restored.segments() - 1; number >= 0; number--) {
        gather(cell.takeSegment(number));
      }
    }
    flush();
    peers.finish(this::receive);
  }

  private void gather(byte[] segment) throws Exception {
    for (StoredRows row = new StoredRows(store.layout(), segment); row.next(); ) {
      int length = row.end() - row.start();
      gathered
          .computeIfAbsent(KeyCoder.sliceOf(row.code(), slices), unused -> new RowBuffer(length))
          .put(segment, row.start(), length);
      gatheredBytes += length;
      if (gatheredBytes >= MAX_GATHERED_BYTES) {
        flush();
      }
    }
  }

  private void flush() throws Exception {
    for (Map.Entry<Integer, RowBuffer> rows : gathered.entrySet()) {
      byte[] parcel = Parcel.ofRows(rows.getKey(), side, pane, rows.getValue(), null);
      if (store.holds(rows.getKey())) {
        receive(parcel);
      } else {
        peers.send(parcel, this::receive);
      }
    }
    gathered.clear();
    gatheredBytes = 0;
  }

  private void receive(byte[] bytes) throws Exception {
    Parcel parcel = new Parcel(bytes);
    store
        .cellOf(parcel.slice(), parcel.pane(), parcel.side())
        .addSegment(Arrays.copyOfRange(bytes, Parcel.HEADER_BYTES, bytes.length));
  }

  /** A cell, and how many segments it had before any arrived. */
  private record Restored(Cell cell, int segments) {}
}

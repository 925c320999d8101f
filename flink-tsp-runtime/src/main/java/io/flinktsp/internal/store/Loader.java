package io.flinktsp.internal.store;

import io.flinktsp.internal.coprocessor.Coprocessor;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.atomic.AtomicInteger;
import org.jspecify.annotations.Nullable;

/**
 * Reads a batch of rows from a store, on several threads if it is large and the store allows it.
 */
final class Loader {
  /** How many rows a worker takes at a time. Reading them takes longer than waking a helper. */
  private static final int SHARE = 32;

  /** By worker. */
  private final List<RowState.Reader<Object>> readers = new ArrayList<>();

  private final @Nullable Coprocessor coprocessor;

  Loader(RowState<Object> store) {
    this(store, null, 1);
  }

  Loader(RowState<Object> store, @Nullable Coprocessor coprocessor, int workers) {
    this.coprocessor = coprocessor;
    readers.add(store::read);
    for (int worker = 1; worker < workers; worker++) {
      RowState.Reader<Object> reader = store.newReader();
      if (reader != null) {
        readers.add(reader);
      }
    }
  }

  /** Fills one slot, with the reader of the calling thread. */
  interface Filler {
    void fill(int slot, RowState.Reader<Object> reader) throws Exception;
  }

  void load(int[] slots, Filler filler) throws Exception {
    int workers = Math.min(readers.size(), slots.length / SHARE);
    if (coprocessor == null || workers < 2) {
      read(readers.get(0), filler, slots, 0, slots.length);
      return;
    }
    AtomicInteger taken = new AtomicInteger();
    coprocessor.run(
        workers,
        (worker, failed) -> {
          while (!failed.getAsBoolean()) {
            int from = taken.getAndAdd(SHARE);
            if (from >= slots.length) {
              return;
            }
            read(readers.get(worker), filler, slots, from, Math.min(from + SHARE, slots.length));
          }
        });
  }

  private static void read(
      RowState.Reader<Object> reader, Filler filler, int[] slots, int from, int to)
      throws Exception {
    for (int i = from; i < to; i++) {
      filler.fill(slots[i], reader);
    }
  }
}

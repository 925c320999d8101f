package io.flinktsp.internal.order;

import java.util.ArrayList;
import java.util.Arrays;
import java.util.Collection;
import java.util.List;
import java.util.Map;
import java.util.NavigableMap;
import java.util.PriorityQueue;
import java.util.TreeMap;
import java.util.function.UnaryOperator;

/**
 * What a {@link Backlog} has in the store, as sorted runs of small bundles: the transactions that
 * it has spilled, and the last snapshot's copy of those in memory. Only the spilled ones are
 * counted.
 */
final class StoredRuns {
  /** A drain stays within the budget for a backlog of up to this many budgets. */
  private static final int BUNDLES_PER_RUN = 256;

  private static final int MIN_BUNDLE_BYTES = 1024;
  private static final int MAX_BUNDLE_SIZE = 1024;

  private final BacklogStore store;
  private final long budgetBytes;
  private final Weigher weigher;
  private final List<UnaryOperator<Object>> eventCopiers;

  /** How many transactions are in the spilled bundles that start at each timestamp. */
  private final NavigableMap<Long, Long> starts = new TreeMap<>();

  private final List<Cursor> snapshotCopies = new ArrayList<>();

  private long size;
  private long bytes;

  StoredRuns(
      BacklogStore store,
      long budgetBytes,
      Weigher weigher,
      List<UnaryOperator<Object>> eventCopiers) {
    this.store = store;
    this.budgetBytes = budgetBytes;
    this.weigher = weigher;
    this.eventCopiers = eventCopiers;
  }

  long size() {
    return size;
  }

  long bytes() {
    return bytes;
  }

  /** See {@link Backlog#horizon}. */
  long horizon(long transactions) {
    if (size > transactions) {
      long passed = 0;
      for (Map.Entry<Long, Long> start : starts.entrySet()) {
        passed += start.getValue();
        if (passed > transactions) {
          return start.getKey();
        }
      }
    }
    return Long.MAX_VALUE;
  }

  /** Stores what the cursors have in memory, and returns the cursors that take their place. */
  List<Cursor> spill(Collection<Cursor> cursors) throws Exception {
    List<Cursor> run = write(cursors, false);
    run.forEach(cursor -> count(cursor, 1));
    return run;
  }

  /** Stores a copy of what the cursors have in memory, in place of the last such copy. */
  void snapshot(Collection<Cursor> cursors) throws Exception {
    for (Cursor copy : snapshotCopies) {
      store.remove(copy.bundle.input(), copy.storedAs);
    }
    snapshotCopies.clear();
    snapshotCopies.addAll(write(cursors, true));
  }

  /** Removes a spilled bundle from the store, and returns a copy of it. */
  Bundle take(Cursor cursor) throws Exception {
    int input = cursor.bundle.input();
    Bundle stored = store.get(input, cursor.storedAs);
    store.remove(input, cursor.storedAs);
    count(cursor, -1);
    Bundle copy = new Bundle(input, stored.size(), stored.keys().size());
    for (int index = 0; index < stored.size(); index++) {
      copy.add(stored, index, LateEvent.copyOf(stored.event(index), eventCopiers.get(input)));
    }
    return copy;
  }

  private void count(Cursor spilled, int sign) {
    long change = (long) sign * spilled.storedSize;
    size += change;
    bytes += sign * spilled.bytes;
    starts.merge(spilled.timestamp(), change, (a, b) -> a + b == 0 ? null : a + b);
  }

  /** Stores what is in memory as one sorted run per input, and leaves the cursors as they are. */
  private List<Cursor> write(Collection<Cursor> cursors, boolean copyEvents) throws Exception {
    PriorityQueue<Cursor> merge = new PriorityQueue<>();
    for (Cursor cursor : cursors) {
      if (!cursor.isStored()) {
        merge.add(Cursor.inMemory(cursor.bundle, cursor.index, 0));
      }
    }
    long bundleBytes = Math.max(MIN_BUNDLE_BYTES, budgetBytes / BUNDLES_PER_RUN);
    long[] filled = new long[eventCopiers.size()];
    List<Cursor> stored = new ArrayList<>();
    Bundle[] filling = new Bundle[eventCopiers.size()];
    Arrays.setAll(filling, input -> new Bundle(input, 0, 0));
    for (Cursor next = merge.poll(); next != null; next = merge.poll()) {
      int input = next.bundle.input();
      Object event = next.bundle.event(next.index);
      filled[input] += weigher.bytesOf(next.bundle, next.index);
      filling[input].add(
          next.bundle,
          next.index++,
          copyEvents ? LateEvent.copyOf(event, eventCopiers.get(input)) : event);
      if (filling[input].size() == MAX_BUNDLE_SIZE || filled[input] >= bundleBytes) {
        filled[input] = 0;
        stored.add(put(filling[input]));
        filling[input] = new Bundle(input, filling[input].size(), filling[input].keys().size());
      }
      if (next.hasMore()) {
        merge.add(next);
      }
    }
    for (Bundle rest : filling) {
      if (rest.size() > 0) {
        stored.add(put(rest));
      }
    }
    return stored;
  }

  private Cursor put(Bundle bundle) throws Exception {
    return Cursor.stored(bundle, weigher.bytesOf(bundle), store.put(bundle));
  }
}

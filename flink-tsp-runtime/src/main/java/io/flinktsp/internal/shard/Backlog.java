package io.flinktsp.internal.shard;

import static java.util.Objects.requireNonNull;

import io.flinktsp.internal.bundle.Bundle;
import io.flinktsp.internal.bundle.LateEvent;
import io.flinktsp.internal.bundle.ReadPoint;
import io.flinktsp.internal.definition.Flows;
import io.flinktsp.internal.definition.Serializers;
import io.flinktsp.internal.definition.Timestamps;
import io.flinktsp.internal.engine.Sorting;
import io.flinktsp.internal.engine.Wave;
import java.io.IOException;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.NavigableMap;
import java.util.PriorityQueue;
import java.util.TreeMap;
import java.util.function.UnaryOperator;
import org.jspecify.annotations.Nullable;

/**
 * The transactions that have not run, as sorted bundles that are merged on the way out.
 *
 * <p>This is an external merge sort. When the bundles in memory exceed the budget, they are merged
 * into a sorted run of small bundles in the store. Each of those is read back only when its first
 * transaction is next, so a drain holds one per run, however the timestamps were mixed.
 *
 * <p>A pending read holds back what comes after it, until it is {@linkplain #takeRead taken}.
 */
public final class Backlog {
  /** A drain stays within the budget for a backlog of up to this many budgets. */
  private static final int BUNDLES_PER_RUN = 256;

  private static final int SHORT_RUN = 4;
  private static final int MIN_STORED_SIZE = 8;
  private static final int MAX_STORED_SIZE = 1024;

  private final ShardStore store;
  private final long budgetBytes;
  private final Weigher weigher;
  private final List<UnaryOperator<Object>> eventCopiers;
  private final PriorityQueue<Cursor> cursors = new PriorityQueue<>();

  /** How many transactions are in the stored bundles that start at each timestamp. */
  private final NavigableMap<Long, Long> storedStarts = new TreeMap<>();

  /** The copies of what is in memory that the last snapshot put in the store. */
  private final List<Cursor> snapshotCopies = new ArrayList<>();

  private final PendingReads reads = new PendingReads();

  private @Nullable Sorting sorting;

  /** Whether the last wave changed from bundle to bundle so often that a sort might pay. */
  private boolean interleaved;

  private boolean catchingUp;

  private long frontier = Long.MIN_VALUE;
  private long lastReleased = Long.MIN_VALUE;

  /** The highest timestamp that shard 0 allows this one to release. See {@link Clearance}. */
  private long cleared = Long.MAX_VALUE;

  /** By input, how soon a transaction's follow-up can be. Null if this shard schedules none. */
  private long @Nullable [] lookaheads;

  private long highestRestored = Long.MIN_VALUE;
  private long size;
  private long storedSize;
  private long memoryBytes;
  private long storedBytes;

  public Backlog(Serializers serializers, ShardStore store, long budgetBytes) {
    this.store = store;
    this.budgetBytes = budgetBytes;
    weigher = new Weigher(serializers.events());
    eventCopiers = serializers.eventCopiers();
  }

  public long frontier() {
    return frontier;
  }

  public long size() {
    return size;
  }

  public long storedSize() {
    return storedSize;
  }

  public long bytes() {
    return memoryBytes + storedBytes;
  }

  public long highestRestored() {
    return highestRestored;
  }

  /** Returns a watermark that reads back little more than so many stored transactions. */
  public long horizon(long transactions) {
    if (storedSize > transactions) {
      long passed = 0;
      for (Map.Entry<Long, Long> start : storedStarts.entrySet()) {
        passed += start.getValue();
        if (passed > transactions) {
          return start.getKey();
        }
      }
    }
    return Long.MAX_VALUE;
  }

  /** Returns the timestamp of the last transaction released. None that runs later has a lower. */
  long lastReleased() {
    return lastReleased;
  }

  void sortBy(Sorting chosen) {
    sorting = chosen;
  }

  /** Ends each wave before a transaction that a follow-up of the wave could precede. */
  void cutBy(long[] byInput) {
    lookaheads = byInput;
  }

  void clearUpTo(long timestamp) {
    cleared = timestamp;
  }

  void advance(long watermark) {
    frontier = Math.max(frontier, watermark);
  }

  /** Has the frontier follow the events that are restored, so that all of them run. */
  void catchUp() {
    catchingUp = true;
  }

  /** Forgets all time that has passed. */
  void rewind() {
    frontier = Long.MIN_VALUE;
    lastReleased = Long.MIN_VALUE;
  }

  /** Returns the next restored bundle, which is yet to be added, or null after the last. */
  @Nullable Bundle takeRestored() throws Exception {
    Bundle bundle = store.nextRestored();
    if (bundle != null) {
      noteRestored(bundle);
      advance(catchingUp ? highestRestored : frontier);
    }
    return bundle;
  }

  /** Adds transactions whose timestamps come from the restore, so that no router knows them. */
  void addRestored(Bundle bundle) throws Exception {
    noteRestored(bundle);
    add(bundle, 0);
  }

  /** Follow-ups do not count: time must not be hurried on to meet a timer. */
  private void noteRestored(Bundle bundle) {
    int last = bundle.size() - 1;
    while (last >= 0 && bundle.arrival(last).isFollowUp()) {
      last--;
    }
    highestRestored =
        last < 0 ? highestRestored : Math.max(highestRestored, bundle.timestamp(last));
  }

  /** Adds a bundle's transactions from {@code from} on. */
  void add(Bundle bundle, int from) throws Exception {
    if (from < bundle.size()) {
      size += bundle.size() - from;
      hold(bundle, from, weigher.bytesOf(bundle));
      if (memoryBytes > budgetBytes) {
        spill();
      }
    }
  }

  /**
   * Adds a bundle without a look at the store, unless some of it is late or the budget is used up.
   */
  boolean tryAdd(Bundle bundle) throws IOException {
    if (bundle.countUpTo(frontier) > 0 || memoryBytes > budgetBytes) {
      return false;
    }
    size += bundle.size();
    hold(bundle, 0, weigher.bytesOf(bundle));
    return true;
  }

  void addRead(ReadPoint point) {
    reads.add(point);
  }

  /** Takes the reads of one snapshot. Those of all shards are the same, so one copy is enough. */
  void restoreReads(List<ReadPoint> restored) {
    if (reads.isEmpty()) {
      for (ReadPoint point : restored) {
        reads.add(point);
        if (!point.isPeriodic()) { // Nothing came at the end of a period for time to catch up with.
          highestRestored = Math.max(highestRestored, point.timestamp());
        }
      }
    }
  }

  List<ReadPoint> reads() {
    return reads.toList();
  }

  /** Tells whether the frontier has reached a read. It runs once nothing is released before it. */
  boolean isReadDue() {
    return isReadDueAt(frontier);
  }

  boolean isReadDueAt(long watermark) {
    return !reads.isEmpty() && reads.firstTimestamp() <= watermark;
  }

  ReadPoint takeRead() {
    return reads.takeFirst();
  }

  /** Returns the highest timestamp that is released: the frontier, unless a read comes first. */
  long releasedUpTo() {
    return Math.min(frontier, reads.firstTimestamp());
  }

  /** Returns a number that the transactions at or below a watermark do not exceed. */
  long mostReleasedBy(long watermark) {
    long most = 0;
    for (Cursor cursor : cursors) {
      if (cursor.timestamp() <= watermark) {
        most += cursor.isStored() ? cursor.storedSize : cursor.bundle.size() - cursor.index;
      }
    }
    return most;
  }

  boolean hasReleased() {
    return hasUpTo(limit());
  }

  private long limit() {
    return Math.min(cleared, releasedUpTo());
  }

  private boolean hasUpTo(long timestamp) {
    Cursor first = cursors.peek();
    return first != null && first.timestamp() <= timestamp;
  }

  /** Fills a wave with the earliest transactions that are released. */
  void release(Wave wave, int maxAccesses) throws Exception {
    wave.reset(size);
    int items = interleaved ? wave.room() : 0;
    boolean byKpa =
        sorting != null
            && lookaheads == null
            && storedSize == 0
            && hasReleased()
            && sorting.isChosen(items);
    long start = System.nanoTime();
    if (byKpa) {
      sortInto(wave, maxAccesses);
    }
    mergeInto(wave, maxAccesses);
    if (sorting != null && interleaved) {
      sorting.count(byKpa, wave.size(), System.nanoTime() - start);
    }
    if (wave.size() > 0) {
      int last = wave.size() - 1;
      lastReleased = wave.bundle(last).timestamp(wave.index(last));
      interleaved = wave.endOfRun(last / 2) - last / 2 < SHORT_RUN;
    }
    size -= wave.size();
  }

  private void sortInto(Wave wave, int maxAccesses) {
    List<Cursor> released = new ArrayList<>();
    while (hasReleased()) {
      released.add(cursors.remove());
    }
    KpaMerge.fill(wave, maxAccesses, released, limit(), requireNonNull(sorting));
    released.forEach(this::putBack);
  }

  private void mergeInto(Wave wave, int maxAccesses) throws Exception {
    long upTo = limit();
    while (wave.hasRoom(maxAccesses) && hasUpTo(upTo)) {
      Cursor cursor = cursors.remove();
      if (cursor.isStored()) {
        readBack(cursor);
        continue;
      }
      if (lookaheads != null && lookaheads[cursor.bundle.input()] != Flows.ENDLESS) {
        upTo =
            Math.min(upTo, Timestamps.plus(cursor.timestamp(), lookaheads[cursor.bundle.input()]));
      }
      Cursor rival = cursors.peek();
      do {
        wave.add(cursor.bundle, cursor.index++);
      } while (cursor.hasMore()
          && wave.hasRoom(maxAccesses)
          && cursor.timestamp() <= upTo
          && (rival == null || cursor.compareTo(rival) < 0));
      putBack(cursor);
    }
  }

  private void putBack(Cursor cursor) {
    if (cursor.hasMore()) {
      cursors.add(cursor);
    } else {
      memoryBytes -= cursor.bytes;
    }
  }

  /** Makes the store hold everything, and keeps in memory what is there. */
  void save() throws Exception {
    dropSnapshotCopies();
    snapshotCopies.addAll(storeRuns(true));
    store.saveReads(reads());
    store.saveFrontier(frontier);
  }

  private void hold(Bundle bundle, int from, long bytes) {
    cursors.add(Cursor.inMemory(bundle, from, bytes));
    memoryBytes += bytes;
  }

  private void spill() throws Exception {
    List<Cursor> run = storeRuns(false);
    cursors.removeIf(cursor -> !cursor.isStored());
    memoryBytes = 0;
    for (Cursor cursor : run) {
      cursors.add(cursor);
      count(cursor, 1);
    }
  }

  private void readBack(Cursor cursor) throws Exception {
    int input = cursor.bundle.input();
    Bundle stored = store.get(input, cursor.storedAs);
    store.remove(input, cursor.storedAs);
    count(cursor, -1);
    Bundle copy = new Bundle(input, stored.size(), stored.keys().size());
    for (int index = 0; index < stored.size(); index++) {
      copy.add(stored, index, LateEvent.copyOf(stored.event(index), eventCopiers.get(input)));
    }
    hold(copy, 0, cursor.bytes);
  }

  private void count(Cursor stored, int sign) {
    long change = (long) sign * stored.storedSize;
    storedSize += change;
    storedBytes += sign * stored.bytes;
    storedStarts.merge(stored.timestamp(), change, (a, b) -> a + b == 0 ? null : a + b);
  }

  private void dropSnapshotCopies() throws Exception {
    for (Cursor copy : snapshotCopies) {
      store.remove(copy.bundle.input(), copy.storedAs);
    }
    snapshotCopies.clear();
  }

  /** Stores what is in memory as one sorted run per input, and leaves the cursors as they are. */
  private List<Cursor> storeRuns(boolean copyEvents) throws Exception {
    PriorityQueue<Cursor> merge = new PriorityQueue<>();
    for (Cursor cursor : cursors) {
      if (!cursor.isStored()) {
        merge.add(Cursor.inMemory(cursor.bundle, cursor.index, 0));
      }
    }
    long bytesEach = 1 + memoryBytes / Math.max(1, size - storedSize);
    long fitting = budgetBytes / BUNDLES_PER_RUN / bytesEach;
    int bundleSize = (int) Math.max(MIN_STORED_SIZE, Math.min(MAX_STORED_SIZE, fitting));
    List<Cursor> stored = new ArrayList<>();
    Bundle[] filling = new Bundle[eventCopiers.size()];
    Arrays.setAll(filling, input -> new Bundle(input, 0, 0));
    for (Cursor next = merge.poll(); next != null; next = merge.poll()) {
      int input = next.bundle.input();
      Object event = next.bundle.event(next.index);
      filling[input].add(
          next.bundle,
          next.index++,
          copyEvents ? LateEvent.copyOf(event, eventCopiers.get(input)) : event);
      if (filling[input].size() == bundleSize) {
        stored.add(put(filling[input]));
        filling[input] = new Bundle(input, bundleSize, filling[input].keys().size());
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

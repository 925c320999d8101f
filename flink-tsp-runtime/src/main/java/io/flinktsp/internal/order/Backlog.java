package io.flinktsp.internal.order;

import static java.util.Objects.requireNonNull;

import io.flinktsp.internal.definition.Flows;
import io.flinktsp.internal.definition.Serializers;
import io.flinktsp.internal.definition.Timestamps;
import io.flinktsp.internal.window.grouping.KpaGrouping;
import java.util.ArrayList;
import java.util.List;
import java.util.PriorityQueue;
import org.jspecify.annotations.Nullable;

/**
 * The transactions that have not run, as sorted bundles that are merged on the way out.
 *
 * <p>This is an external merge sort. When the bundles in memory exceed the budget, they are merged
 * into a sorted run of small bundles in the store. Each of those is read back only when its first
 * transaction is next, so a drain holds one per run, however the timestamps were mixed.
 *
 * <p>A pending read holds back what comes after it, until it is {@linkplain #takeRead taken}. So
 * does the next timer, until it is added.
 */
public final class Backlog {
  private static final int SHORT_RUN = 4;

  private final BacklogStore store;
  private final long budgetBytes;
  private final Weigher weigher;
  private final StoredRuns stored;
  private final PriorityQueue<Cursor> cursors = new PriorityQueue<>();
  private final PendingReads reads = new PendingReads();

  private @Nullable KpaGrouping sorting;

  /** Whether the last wave changed from bundle to bundle so often that a sort might pay. */
  private boolean interleaved;

  private boolean catchingUp;
  private boolean deferringSpills;
  private boolean spillDue;

  private long frontier = Long.MIN_VALUE;
  private long lastReleased = Long.MIN_VALUE;

  /** The highest timestamp that shard 0 allows this one to release. */
  private long cleared = Long.MAX_VALUE;

  /** By input, how soon a transaction's follow-up can be. Null if this shard schedules none. */
  private long @Nullable [] lookaheads;

  private final NextTimers timers = new NextTimers();
  private long latest = Long.MIN_VALUE;
  private long highestRestored = Long.MIN_VALUE;
  private long size;
  private long memoryBytes;

  public Backlog(Serializers serializers, BacklogStore store, long budgetBytes) {
    this.store = store;
    this.budgetBytes = budgetBytes;
    weigher = new Weigher(serializers.eventHeapSizes());
    stored = new StoredRuns(store, budgetBytes, weigher, serializers.eventCopiers());
  }

  public long frontier() {
    return frontier;
  }

  public long size() {
    return size;
  }

  public long storedSize() {
    return stored.size();
  }

  public long bytes() {
    return memoryBytes + stored.bytes();
  }

  /** Returns what a record would take here. Any thread that has the record may ask. */
  public long bytesOf(ShardInput input) {
    return input instanceof Bundle bundle ? weigher.bytesOf(bundle) : 0;
  }

  public long highestRestored() {
    return highestRestored;
  }

  /** Returns a watermark that reads back little more than so many stored transactions. */
  public long horizon(long transactions) {
    return stored.horizon(transactions);
  }

  /** Returns the timestamp of the last transaction released. None that runs later has a lower. */
  public long lastReleased() {
    return lastReleased;
  }

  /**
   * Returns how far time has got short of its end: the highest timestamp of any event, request or
   * other watermark.
   */
  public long latest() {
    return latest;
  }

  /** Takes in a time that was reached before a restore. */
  public void noteTime(long timestamp) {
    latest = Math.max(latest, timestamp);
  }

  /** Returns the timers that are yet to be added. Nothing is released after the earliest. */
  public NextTimers timers() {
    return timers;
  }

  /**
   * Tells whether all that precedes the next timer has been released, and that timer would be too.
   */
  public boolean isTimerNext() {
    return isTimerDue() && !hasReleased() && !timers.isWaiting();
  }

  /** Tells whether nothing is left up to the frontier or the next read, not even a timer. */
  public boolean isDrained() {
    return !hasReleased() && !isTimerDue();
  }

  private boolean isTimerDue() {
    return timers.isAnyUpTo(releasedUpTo());
  }

  public void sortBy(KpaGrouping chosen) {
    sorting = chosen;
  }

  /** Ends each wave before a transaction that a follow-up of the wave could precede. */
  public void cutBy(long[] byInput) {
    lookaheads = byInput;
  }

  public void clearUpTo(long timestamp) {
    cleared = timestamp;
  }

  public void advance(long watermark) {
    frontier = Math.max(frontier, watermark);
    if (watermark < Long.MAX_VALUE) {
      noteTime(watermark);
    }
  }

  /** Has the frontier follow the events that are restored, so that all of them run. */
  public void catchUp() {
    catchingUp = true;
  }

  /** Forgets all time that has passed. */
  public void rewind() {
    frontier = Long.MIN_VALUE;
    lastReleased = Long.MIN_VALUE;
  }

  /** Returns the next restored bundle, which is yet to be added, or null after the last. */
  public @Nullable Bundle takeRestored() throws Exception {
    Bundle bundle = store.nextRestored();
    if (bundle != null) {
      noteRestored(bundle);
      advance(catchingUp ? highestRestored : frontier);
    }
    return bundle;
  }

  /** Adds transactions whose timestamps come from the restore, so that no router knows them. */
  public void addRestored(Bundle bundle) throws Exception {
    noteRestored(bundle);
    add(bundle, 0);
  }

  private void noteRestored(Bundle bundle) {
    highestRestored = Math.max(highestRestored, lastEventIn(bundle));
  }

  /** Follow-ups do not count: time must not be hurried on to meet a timer. */
  private static long lastEventIn(Bundle bundle) {
    int last = bundle.size() - 1;
    while (last >= 0 && bundle.arrival(last).isFollowUp()) {
      last--;
    }
    return last < 0 ? Long.MIN_VALUE : bundle.timestamp(last);
  }

  /** Adds a bundle's transactions from {@code from} on. */
  public void add(Bundle bundle, int from) throws Exception {
    if (from < bundle.size()) {
      size += bundle.size() - from;
      hold(bundle, from, weigher.bytesOf(bundle));
      spillDue = memoryBytes > budgetBytes;
      spillIfDue();
    }
  }

  /**
   * Keeps {@link #add} away from the store, for a thread that must not use it. That thread has to
   * stop adding once a {@linkplain #isSpillDue spill is due}.
   */
  public void deferSpills() {
    deferringSpills = true;
  }

  public boolean isSpillDue() {
    return spillDue;
  }

  /** Ends {@link #deferSpills}, and spills if that is due. */
  public void resumeSpills() throws Exception {
    deferringSpills = false;
    spillIfDue();
  }

  /**
   * Adds a bundle without a look at the store, unless some of it is late or the budget is used up.
   */
  public boolean tryAdd(Bundle bundle) {
    if (bundle.countUpTo(frontier) > 0 || memoryBytes > budgetBytes) {
      return false;
    }
    size += bundle.size();
    hold(bundle, 0, weigher.bytesOf(bundle));
    return true;
  }

  public void addRead(ReadPoint point) {
    if (!point.isPeriodic()) {
      noteTime(point.timestamp());
    }
    reads.add(point);
  }

  /** Takes the reads of one snapshot. Those of all shards are the same, so one copy is enough. */
  public void restoreReads(List<ReadPoint> restored) {
    if (reads.isEmpty()) {
      for (ReadPoint point : restored) {
        reads.add(point);
        if (!point.isPeriodic()) { // Nothing came at the end of a period for time to catch up with.
          highestRestored = Math.max(highestRestored, point.timestamp());
          noteTime(point.timestamp());
        }
      }
    }
  }

  public List<ReadPoint> reads() {
    return reads.toList();
  }

  /** Tells whether the frontier has reached a read. It runs once nothing is released before it. */
  public boolean isReadDue() {
    return isReadDueAt(frontier);
  }

  public boolean isReadDueAt(long watermark) {
    return !reads.isEmpty() && reads.firstTimestamp() <= watermark;
  }

  public ReadPoint takeRead() {
    return reads.takeFirst();
  }

  /** Returns the highest timestamp that is released: the frontier, unless a read comes first. */
  public long releasedUpTo() {
    return Math.min(frontier, reads.firstTimestamp());
  }

  /**
   * Returns a number that the transactions at or below a watermark do not exceed, or else one above
   * {@code enough}.
   */
  public long mostReleasedBy(long watermark, long enough) {
    List<Cursor> released = new ArrayList<>();
    long most = 0;
    while (most <= enough && hasUpTo(watermark)) {
      Cursor cursor = cursors.remove();
      released.add(cursor);
      most += cursor.isStored() ? cursor.storedSize : cursor.bundle.size() - cursor.index;
    }
    cursors.addAll(released);
    return most;
  }

  public boolean hasReleased() {
    return hasUpTo(limit());
  }

  private long limit() {
    return Math.min(Math.min(cleared, timers.earliest()), releasedUpTo());
  }

  public boolean hasUpTo(long timestamp) {
    Cursor first = cursors.peek();
    return first != null && first.timestamp() <= timestamp;
  }

  /** Fills a wave with the earliest transactions that are released. */
  public void release(Wave wave, int maxAccesses) throws Exception {
    wave.reset(size);
    int items = interleaved ? wave.room() : 0;
    boolean byKpa =
        sorting != null
            && lookaheads == null
            && stored.size() == 0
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

  /**
   * Looks at no more bundles than could have a transaction in the wave, and leaves a tie with the
   * next one to the merge.
   */
  private void sortInto(Wave wave, int maxAccesses) {
    List<Cursor> released = new ArrayList<>();
    while (released.size() < wave.room() && hasReleased()) {
      released.add(cursors.remove());
    }
    if (!hasReleased()) {
      KpaMerge.fill(wave, maxAccesses, released, limit(), requireNonNull(sorting));
    } else if (released.get(0).timestamp() < cursors.element().timestamp()) {
      KpaMerge.fill(
          wave, maxAccesses, released, cursors.element().timestamp() - 1, requireNonNull(sorting));
    }
    released.forEach(this::putBack);
  }

  private void mergeInto(Wave wave, int maxAccesses) throws Exception {
    long upTo = limit();
    // A bundle leaves the budget with its last transaction, but the wave still holds it.
    long readBack = 0;
    while (wave.hasRoom(maxAccesses)
        && hasUpTo(upTo)
        && (readBack <= budgetBytes / 4 || wave.size() == 0)) {
      Cursor cursor = cursors.remove();
      if (cursor.isStored()) {
        readBack += cursor.bytes;
        hold(stored.take(cursor), 0, cursor.bytes);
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
  public void save() throws Exception {
    stored.snapshot(cursors);
    store.saveReads(reads());
    store.saveFrontier(frontier);
  }

  private void hold(Bundle bundle, int from, long bytes) {
    noteTime(lastEventIn(bundle));
    cursors.add(Cursor.inMemory(bundle, from, bytes));
    memoryBytes += bytes;
  }

  private void spillIfDue() throws Exception {
    if (!spillDue || deferringSpills) {
      return;
    }
    spillDue = false;
    List<Cursor> run = stored.spill(cursors);
    cursors.removeIf(cursor -> !cursor.isStored());
    cursors.addAll(run);
    memoryBytes = 0;
  }
}

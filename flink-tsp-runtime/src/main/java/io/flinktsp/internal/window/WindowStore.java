package io.flinktsp.internal.window;

import io.flinktsp.internal.window.kpa.Allocator;
import io.flinktsp.internal.window.kpa.BudgetSpentException;
import io.flinktsp.internal.window.kpa.Impact;
import io.flinktsp.internal.window.kpa.KpaSorter;
import io.flinktsp.internal.window.kpa.RecordLayout;
import java.io.IOException;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Collection;
import java.util.List;
import java.util.NavigableMap;
import java.util.Objects;
import java.util.TreeMap;
import org.apache.flink.api.common.serialization.SerializerConfig;
import org.apache.flink.core.memory.DataInputDeserializer;
import org.jspecify.annotations.Nullable;

/**
 * Holds the open panes of a range of slices, and closes windows as the watermark passes them. For
 * the task thread only.
 *
 * <p>Rows may take half of the budget, and the rest is for sorting. Beyond that they spill to the
 * shelf. The input waits meanwhile, but nothing ever waits for memory: only a later watermark could
 * free some, and that is behind the input.
 */
public final class WindowStore<K, O> {
  /** A cell below this size is left alone between checkpoints, and one below the next even then. */
  private static final long SHRINK_BYTES = 1 << 18;

  private static final long SHRINK_BYTES_AT_CHECKPOINT = 1 << 9;

  private final WindowSpec<K, O> plan;
  private final Grid grid;
  private final int sides;
  private final int firstSlice;
  private final Allocator allocator;
  private final WindowRowReader<K> reader;
  private final CellSorter<K, O> bench;
  private final Cell.Home home;
  private final Output<O> out;

  /** By their start. Each has a cell, or none yet, for each side of each slice. */
  private final NavigableMap<Long, @Nullable Cell[]> panes = new TreeMap<>();

  /**
   * For each slice, the frontier that is on the shelf. Slices that come from different subtasks can
   * disagree, if an input went idle just before the snapshot.
   */
  private final long[] shelvedFrontiers;

  /** In all slices, the windows whose last timestamp is at or below this are closed. */
  private long frontier = Long.MIN_VALUE;

  private volatile long spilledBytes;

  public WindowStore(WindowSpec<K, O> plan, Surroundings surroundings, Output<O> out) {
    this.plan = plan;
    this.out = out;
    grid = plan.grid();
    sides = plan.eventTypes().size();
    firstSlice = surroundings.firstSlice();
    allocator = surroundings.forRows();
    reader = new WindowRowReader<>(plan, surroundings.config());
    bench = new CellSorter<>(plan, reader, surroundings.forKpas(), surroundings.sorter());
    home = new Cell.Home(allocator, reader.layout(), surroundings.shelf());
    shelvedFrontiers = new long[surroundings.slices()];
    Arrays.fill(shelvedFrontiers, Long.MIN_VALUE);
  }

  /** Hears what is on the shelf, before any other call. */
  public void restoreFrontier(int slice, long shelved) {
    shelvedFrontiers[slice - firstSlice] = shelved;
  }

  /** Hears what is on the shelf, before any other call. */
  public void restoreSegment(Shelf.Place place, int bytes) {
    cellOf(place.slice(), place.pane(), place.side()).noteRestoredSegment(bytes);
  }

  /** Returns whether any slice has closed what this watermark leaves open. */
  public boolean isAheadOf(long watermark) {
    return greatestFrontier() > watermark;
  }

  /** Keeps a parcel's rows, or reports its events as late if all their windows are closed. */
  public void accept(Parcel parcel) throws Exception {
    if (isClosed(parcel.slice(), grid.lastEnd(parcel.pane()))) {
      reportLate(parcel);
      return;
    }
    Cell cell = cellOf(parcel.slice(), parcel.pane(), parcel.side());
    Impact impact = impactOf(parcel.pane());
    withRoom(() -> cell.append(parcel.array(), Parcel.HEADER_BYTES, parcel.rowBytes(), impact));
    if (plan.computation().shrinks()
        && cell.hasGrownEnoughToShrink(Math.min(SHRINK_BYTES, allocator.budgetBytes() / 16))) {
      withRoom(() -> bench.shrink(cell, impact));
      bench.tidy();
    }
    if (allocator.usedBytes() > allocator.budgetBytes() / 2) {
      spill();
    }
  }

  /** Closes, in order, the windows that the watermark passes. */
  public void advance(long watermark) throws Exception {
    while (!panes.isEmpty() && nextEnd() - 1 <= watermark) {
      long end = nextEnd();
      close(end - grid.size(), end);
      frontier = end - 1;
    }
    frontier = Math.max(frontier, watermark);
    bench.tidy();
  }

  /** Puts all that a snapshot needs on the shelf. */
  public void save() throws Exception {
    for (Cell cell : cells()) {
      if (plan.computation().shrinks()
          && cell.hasNewRows()
          && cell.hasGrownEnoughToShrink(SHRINK_BYTES_AT_CHECKPOINT)) {
        withRoom(() -> bench.shrink(cell, Impact.LOW));
      }
      cell.shelve();
    }
    bench.tidy();
    for (int i = 0; i < shelvedFrontiers.length; i++) {
      if (shelvedFrontiers[i] < frontier) {
        shelvedFrontiers[i] = frontier;
        home.shelf().putFrontier(firstSlice + i, frontier);
      }
    }
  }

  /** Returns how many bytes have gone to the shelf for want of memory. Any thread may ask. */
  public long spilledBytes() {
    return spilledBytes;
  }

  long greatestFrontier() {
    return Arrays.stream(shelvedFrontiers).reduce(frontier, Math::max);
  }

  boolean holds(int slice) {
    return slice >= firstSlice && slice < firstSlice + shelvedFrontiers.length;
  }

  List<Cell> cells() {
    return cellsOf(panes.values());
  }

  RecordLayout layout() {
    return reader.layout();
  }

  private void close(long start, long end) throws Exception {
    Collection<@Nullable Cell[]> inWindow = panes.subMap(start, end).values();
    // Later windows then start from a pane's shrunk rows.
    if (plan.computation().shrinks()) {
      for (Cell cell : cellsOf(panes.subMap(start + grid.slide(), end).values())) {
        if (!cell.isShrunk()) {
          withRoom(() -> bench.shrink(cell, Impact.HIGH));
        }
      }
    }
    for (int slice = firstSlice; slice < firstSlice + shelvedFrontiers.length; slice++) {
      if (!isClosed(slice, end)) {
        closeSlice(slice, start, end, inWindow);
      }
    }
    NavigableMap<Long, @Nullable Cell[]> done = panes.headMap(start + grid.slide(), false);
    for (Cell cell : cellsOf(done.values())) {
      cell.drop();
    }
    done.clear();
  }

  private void closeSlice(int slice, long start, long end, Collection<@Nullable Cell[]> inWindow)
      throws Exception {
    List<List<Cell>> bySide = new ArrayList<>(sides);
    for (int side = 0; side < sides; side++) {
      int index = indexOf(slice, side);
      List<Cell> cells = new ArrayList<>();
      for (Cell[] pane : inWindow) {
        if (pane[index] != null) {
          cells.add(pane[index]);
        }
      }
      if (cells.isEmpty()) {
        return;
      }
      bySide.add(cells);
    }
    withRoom(
        () -> {
          for (int side = 0; side < sides; side++) {
            bench.load(side, bySide.get(side));
          }
        });
    bench.evaluate(start, end, result -> out.emit(result, end - 1));
  }

  /** Runs a step that takes memory, and runs it again after a spill if the budget is spent. */
  private void withRoom(Step step) throws Exception {
    try {
      step.run();
    } catch (BudgetSpentException first) {
      bench.tidy();
      spill();
      try {
        step.run();
      } catch (BudgetSpentException e) {
        throw new IllegalStateException(
            ("'%s' cannot sort one key group's share of a window in its %d bytes of managed memory."
                    + " Raise taskmanager.memory.managed.size, or shorten the window.")
                .formatted(plan.name(), allocator.budgetBytes()),
            e);
      }
    }
  }

  private void spill() throws Exception {
    long spilled = spilledBytes;
    for (Cell cell : cells()) {
      spilled += cell.shelve();
    }
    spilledBytes = spilled;
  }

  private void reportLate(Parcel parcel) throws IOException {
    DataInputDeserializer originals = parcel.originals();
    if (originals.available() == 0) {
      throw new IllegalStateException(
          "'%s' has closed the pane at %d, which an input was sure is open"
              .formatted(plan.name(), parcel.pane()));
    }
    while (originals.available() > 0) {
      long timestamp = originals.readLong();
      out.emitLate(
          parcel.side(), reader.serializer(parcel.side()).deserialize(originals), timestamp);
    }
  }

  private boolean isClosed(int slice, long end) {
    return end - 1 <= Math.max(frontier, shelvedFrontiers[slice - firstSlice]);
  }

  /** Returns the end of the first open window that has rows. */
  private long nextEnd() {
    return grid.firstEnd(Math.max(panes.firstKey(), frontier + 1));
  }

  private Impact impactOf(long pane) {
    return grid.firstEnd(pane) <= nextEnd() + grid.slide() ? Impact.HIGH : Impact.LOW;
  }

  Cell cellOf(int slice, long start, int side) {
    Cell[] pane = panes.computeIfAbsent(start, unused -> new Cell[shelvedFrontiers.length * sides]);
    Cell cell = pane[indexOf(slice, side)];
    if (cell == null) {
      cell = new Cell(home, slice, start, side);
      pane[indexOf(slice, side)] = cell;
    }
    return cell;
  }

  private int indexOf(int slice, int side) {
    return (slice - firstSlice) * sides + side;
  }

  private static List<Cell> cellsOf(Collection<@Nullable Cell[]> some) {
    return some.stream().flatMap(Arrays::stream).filter(Objects::nonNull).toList();
  }

  /** What a store works with. It closes none of it. The two allocators share one budget. */
  public record Surroundings(
      int firstSlice,
      int slices,
      Allocator forRows,
      Allocator forKpas,
      KpaSorter sorter,
      Shelf shelf,
      SerializerConfig config) {}

  /** Where results and late events go. */
  public interface Output<O> {
    void emit(O result, long timestamp);

    void emitLate(int side, Object event, long timestamp);
  }

  private interface Step {
    void run() throws Exception;
  }
}

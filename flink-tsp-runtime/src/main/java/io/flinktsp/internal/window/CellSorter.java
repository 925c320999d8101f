package io.flinktsp.internal.window;

import io.flinktsp.internal.window.kpa.Allocator;
import io.flinktsp.internal.window.kpa.Impact;
import io.flinktsp.internal.window.kpa.Kpa;
import io.flinktsp.internal.window.kpa.KpaSorter;
import java.util.List;
import java.util.function.Consumer;

/** Sorts the rows of a few cells at a time, to shrink them or to evaluate a window. */
final class CellSorter<K, O> {
  private final Computation<K, O> computation;
  private final WindowRowReader<K> reader;
  private final KpaSorter sorter;
  private final List<Kpa> sides;

  CellSorter(
      WindowSpec<K, O> plan, WindowRowReader<K> reader, Allocator allocator, KpaSorter sorter) {
    this.reader = reader;
    this.sorter = sorter;
    computation = plan.computation();
    sides = plan.eventTypes().stream().map(unused -> new Kpa(allocator, Impact.URGENT)).toList();
  }

  void shrink(Cell cell, Impact impact) throws Exception {
    load(0, List.of(cell));
    RowBuffer rows = new RowBuffer(256);
    computation.shrink(sides.get(0), reader, rows);
    sides.get(0).clear();
    cell.replaceWith(rows, impact);
  }

  /** Takes all the memory that evaluating this side needs. */
  void load(int side, List<Cell> cells) throws Exception {
    Kpa kpa = sides.get(side);
    for (Cell cell : cells) {
      cell.extractTo(kpa);
    }
    sorter.sort(kpa);
  }

  /** Emits the results of what is loaded. */
  void evaluate(long start, long end, Consumer<O> out) throws Exception {
    computation.evaluate(start, end, sides, reader, out);
    sides.forEach(Kpa::clear);
  }

  /** Drops what is loaded, and frees all memory until the next use. */
  void tidy() {
    sides.forEach(Kpa::close);
    sorter.close();
  }
}

package io.flinktsp.internal.txn;

import static java.util.Objects.requireNonNull;

import io.flinktsp.api.SlidingWindow;
import io.flinktsp.internal.definition.Flows;
import io.flinktsp.internal.definition.Timestamps;
import io.flinktsp.internal.definition.WindowRow;
import io.flinktsp.internal.key.KeyRange;
import io.flinktsp.internal.store.BoundTable;
import io.flinktsp.internal.store.HiddenTables;
import io.flinktsp.internal.store.RowCursor;
import java.util.ArrayList;
import java.util.List;
import java.util.function.Predicate;
import org.jspecify.annotations.Nullable;

/**
 * A sliding window on two hidden tables, which are partitioned as its owner is: the tuples that are
 * staged and those that show. Each is a {@link WindowRow} under a number that rises by one.
 * Immutable.
 */
final class WindowAccess {
  private final SlidingWindow<Object> window;
  private final int staged;
  private final int shown;

  @SuppressWarnings("unchecked") // It is given tuples of its own type only.
  WindowAccess(SlidingWindow<?> window, Flows flows) {
    this.window = (SlidingWindow<Object>) window;
    staged = flows.stagedOf(window);
    shown = flows.shownOf(window);
  }

  void append(Object tuple, ActiveTransaction tx) {
    Tuples waiting = new Tuples(tx, staged);
    Tuples showing = new Tuples(tx, shown);
    Row latest = waiting.last();
    boolean fillsSlide = !window.isByTime() && waiting.countUpTo(latest) + 1 >= window.slide();
    Row previous = latest != null ? latest : showing.last();
    long number = previous == null ? 0 : previous.number + 1;
    tx.partitions()
        .write(
            fillsSlide ? shown : staged,
            HiddenTables.keyIn(tx.set().partition(), number),
            new WindowRow(tx.timestamp(), tuple));
    if (!fillsSlide) {
      slideIfDue(waiting, showing, tx);
      return;
    }
    Row appended = requireNonNull(showing.last());
    List<Row> entered = waiting.moveWhile(row -> true, showing);
    entered.add(appended);
    fire(entered, leftBehind(appended, showing), showing, tx);
  }

  List<Object> contents(ActiveTransaction tx) {
    Tuples showing = new Tuples(tx, shown);
    slideIfDue(new Tuples(tx, staged), showing, tx);
    return showing.all();
  }

  private void slideIfDue(Tuples waiting, Tuples showing, ActiveTransaction tx) {
    if (window.isByTime()) {
      long end = tx.timestamp() - Math.floorMod(tx.timestamp(), window.slide());
      List<Row> entered = waiting.moveWhile(row -> row.value.timestamp() < end, showing);
      List<Row> left =
          showing.removeWhile(row -> Timestamps.plus(row.value.timestamp(), window.size()) < end);
      fire(entered, left, showing, tx);
    } else {
      // Appends make the slides by count. One is due here only if an upgrade changed the window.
      boolean isFull = waiting.countUpTo(waiting.last()) >= window.slide();
      List<Row> entered = waiting.moveWhile(row -> isFull, showing);
      Row last = showing.last();
      fire(entered, last == null ? List.of() : leftBehind(last, showing), showing, tx);
    }
  }

  /** Removes the tuples that are too far behind the last for a window by count. */
  private List<Row> leftBehind(Row last, Tuples showing) {
    return showing.removeWhile(row -> last.number - row.number >= window.size());
  }

  private void fire(List<Row> entered, List<Row> left, Tuples showing, ActiveTransaction tx) {
    if (entered.isEmpty() && left.isEmpty()) {
      return;
    }
    for (SlidingWindow.Trigger<Object> trigger : window.triggers()) {
      tx.fire(window, () -> trigger.onSlide(showing.copiesOf(entered), showing.copiesOf(left), tx));
    }
  }

  @SuppressWarnings("ArrayRecordComponent") // Never compared.
  private record Row(long number, byte[] key, WindowRow value, int bytes) {}

  /** One of the two tables, as a queue. */
  private static final class Tuples {
    private final PartitionAccess partitions;
    private final BoundTable table;
    private final int member;

    Tuples(ActiveTransaction tx, int index) {
      partitions = tx.partitions();
      table = tx.set().catalog.get(index);
      member = partitions.open(index, tx.set().partitionKey());
    }

    @Nullable Row last() {
      return next(cursor(true));
    }

    long countUpTo(@Nullable Row last) {
      return last == null ? 0 : last.number - requireNonNull(next(cursor(false))).number + 1;
    }

    List<Row> moveWhile(Predicate<Row> test, Tuples target) {
      List<Row> moved = removeWhile(test);
      moved.forEach(row -> partitions.put(target.member, row.key, row.value, row.bytes));
      return moved;
    }

    List<Row> removeWhile(Predicate<Row> test) {
      List<Row> removed = new ArrayList<>(1);
      RowCursor rows = cursor(false);
      for (Row row = next(rows); row != null && test.test(row); row = next(rows)) {
        removed.add(row);
        partitions.put(member, row.key, null, 0);
      }
      return removed;
    }

    List<Object> all() {
      List<Object> tuples = new ArrayList<>();
      RowCursor rows = cursor(false);
      for (Object value; (value = partitions.nextValue(rows, table)) != null; ) {
        tuples.add(copyOf(value));
      }
      return tuples;
    }

    List<Object> copiesOf(List<Row> rows) {
      List<Object> tuples = new ArrayList<>(rows.size());
      rows.forEach(row -> tuples.add(copyOf(row.value)));
      return tuples;
    }

    private Object copyOf(Object value) {
      return ((WindowRow) table.copy(value)).tuple();
    }

    private RowCursor cursor(boolean descending) {
      return partitions.current(member).cursor(KeyRange.ALL, descending);
    }

    private @Nullable Row next(RowCursor rows) {
      Object value = partitions.nextValue(rows, table);
      return value == null
          ? null
          : new Row(
              (Long) HiddenTables.withoutPartition(table.decode(rows.key())),
              rows.key(),
              (WindowRow) value,
              rows.bytes());
    }
  }
}

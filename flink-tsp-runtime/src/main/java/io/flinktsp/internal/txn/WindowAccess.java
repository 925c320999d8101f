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
    latest = latest != null ? latest : showing.last();
    long number = latest == null ? 0 : latest.number + 1;
    tx.partitions()
        .write(
            staged,
            HiddenTables.keyIn(tx.set().partition(), number),
            new WindowRow(tx.timestamp(), tuple));
    slideIfDue(waiting, showing, tx);
  }

  List<Object> contents(ActiveTransaction tx) {
    Tuples showing = new Tuples(tx, shown);
    slideIfDue(new Tuples(tx, staged), showing, tx);
    return showing.all();
  }

  private void slideIfDue(Tuples waiting, Tuples showing, ActiveTransaction tx) {
    boolean byTime = window.isByTime();
    long end = byTime ? tx.timestamp() - Math.floorMod(tx.timestamp(), window.slide()) : 0;
    boolean isFull = !byTime && waiting.size() >= window.slide();
    List<Row> entered = waiting.removeWhile(row -> byTime ? row.value.timestamp() < end : isFull);
    entered.forEach(showing::add);

    Row last = byTime ? null : showing.last();
    List<Row> left =
        showing.removeWhile(
            row ->
                last == null
                    ? Timestamps.plus(row.value.timestamp(), window.size()) < end
                    : last.number - row.number >= window.size());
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

    long size() {
      Row first = next(cursor(false));
      return first == null ? 0 : requireNonNull(last()).number - first.number + 1;
    }

    void add(Row row) {
      partitions.put(member, row.key, row.value, row.bytes);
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

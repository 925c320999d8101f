package io.flinktsp.internal.txn;

import io.flinktsp.api.SlidingWindow;
import io.flinktsp.internal.definition.Flows;
import io.flinktsp.internal.definition.Timestamps;
import io.flinktsp.internal.definition.WindowRow;
import io.flinktsp.internal.key.RowKey;
import io.flinktsp.internal.store.SortedRows;
import java.util.ArrayList;
import java.util.List;

/**
 * A sliding window on two hidden, unpartitioned tables: the tuples that are staged and those that
 * show. Each is a {@link WindowRow} under a rising number. Immutable.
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

  void append(Object tuple, FlowAccess tx, WholeAccess tables) {
    SortedRows waiting = tables.all(staged);
    SortedRows latest = waiting.size() > 0 ? waiting : tables.all(shown);
    RowKey next = new RowKey(latest.size() == 0 ? 0 : latest.last().key().code() + 1, null);
    slideIfDue(
        waiting.with(next, tables.admit(staged, new WindowRow(tx.timestamp(), tuple))), tx, tables);
  }

  List<Object> contents(FlowAccess tx, WholeAccess tables) {
    slideIfDue(tables.all(staged), tx, tables);
    List<SortedRows.Row> rows = new ArrayList<>();
    tables.all(shown).all().forEach(rows::add);
    return tuplesOf(rows, tables);
  }

  private void slideIfDue(SortedRows nowStaged, FlowAccess tx, WholeAccess tables) {
    SortedRows waiting = nowStaged;
    SortedRows showing = tables.all(shown);
    List<SortedRows.Row> entered = new ArrayList<>(1);
    List<SortedRows.Row> left = new ArrayList<>(1);
    boolean byTime = window.isByTime();
    long end = byTime ? tx.timestamp() - Math.floorMod(tx.timestamp(), window.slide()) : 0;
    while (waiting.size() > 0
        && (byTime ? firstTimestamp(waiting) < end : nowStaged.size() >= window.slide())) {
      SortedRows.Row row = waiting.first();
      entered.add(row);
      waiting = waiting.with(row.key(), null);
      showing = showing.with(row.key(), row.value());
    }
    while (showing.size() > 0
        && (byTime
            ? Timestamps.plus(firstTimestamp(showing), window.size()) < end
            : showing.size() > window.size())) {
      SortedRows.Row row = showing.first();
      left.add(row);
      showing = showing.with(row.key(), null);
    }
    if (waiting.size() > 0 || tables.all(staged).size() > 0) {
      tables.replace(staged, waiting);
    }
    if (entered.isEmpty() && left.isEmpty()) {
      return;
    }
    tables.replace(shown, showing);
    for (SlidingWindow.Trigger<Object> trigger : window.triggers()) {
      tx.fire(window, () -> trigger.onSlide(tuplesOf(entered, tables), tuplesOf(left, tables), tx));
    }
  }

  private List<Object> tuplesOf(List<SortedRows.Row> rows, WholeAccess tables) {
    List<Object> tuples = new ArrayList<>(rows.size());
    for (SortedRows.Row row : rows) {
      tuples.add(((WindowRow) tables.copy(shown, row.value())).tuple());
    }
    return tuples;
  }

  private static long firstTimestamp(SortedRows rows) {
    return ((WindowRow) rows.first().value()).timestamp();
  }
}

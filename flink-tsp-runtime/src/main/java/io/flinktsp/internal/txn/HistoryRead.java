package io.flinktsp.internal.txn;

import static java.util.Objects.requireNonNull;

import io.flinktsp.api.Table;
import io.flinktsp.api.Version;
import io.flinktsp.internal.definition.Timestamps;
import io.flinktsp.internal.store.BoundTable;
import io.flinktsp.internal.store.DerivedTables;
import io.flinktsp.internal.store.OrderedRows;
import io.flinktsp.internal.store.RowHistory;
import java.util.function.Supplier;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** A transaction's look at the past of one row that it may read. */
final class HistoryRead {
  private final ActiveTransaction tx;
  private final AccessSet set;
  private final BoundTable table;
  private final RowHistory history;
  private final Object key;
  private final OrderedRows log;
  private final @Nullable Object held;

  /** See {@link TableStore#historyStart}. */
  private final long start;

  HistoryRead(ActiveTransaction tx, Table<?, ?> given, Object key) {
    this.tx = tx;
    this.key = key;
    set = tx.set();
    int index = set.indexOf(given);
    table = set.catalog.get(index);
    DerivedTables derived = set.catalog.derivedFrom(index);
    RowHistory found = derived == null ? null : derived.history();
    if (found == null) {
      throw set.decision.misuse(
          "table '" + given.name() + "'", "was asked for its past, but lacks withHistory()");
    }
    history = found;
    int member = tx.memberOf(given, key);
    log = tx.partitions().current(set.beside(member, history.table()));
    held = tx.partitions().committedRow(member, table.encode(key));
    start = set.store(member).historyStart();
  }

  /** Returns a copy of the value as of the timestamp, or null. */
  @Nullable Object valueAt(long timestamp) {
    if (timestamp > set.timestamp()) {
      throw misuse(timestamp, "which is after the transaction's own timestamp " + set.timestamp());
    }
    checkKept(timestamp, start);
    Object value = tx.partitions().reading(() -> history.valueAt(log, key, held, timestamp));
    return value == null ? null : table.copy(value);
  }

  Stream<Version<Object>> versions(long from, long to) {
    checkKept(from, start == Long.MIN_VALUE ? start : Timestamps.plus(start, 1));
    Supplier<@Nullable Version<Object>> versions =
        requireNonNull(tx.partitions().reading(() -> history.versions(log, key, held, from, to)));
    return Streams.of(
        () -> {
          Version<Object> next = tx.partitions().reading(versions);
          if (next == null) {
            return null;
          }
          set.allowance.takeRow(table);
          return next.value() == null
              ? next
              : new Version<>(next.timestamp(), table.copy(next.value()));
        },
        Long.MAX_VALUE);
  }

  private void checkKept(long timestamp, long earliest) {
    long retained = Timestamps.minus(set.timestamp(), history.retentionMillis());
    if (timestamp < retained) {
      throw misuse(
          timestamp,
          "but the table's retention of %s goes back only to %d"
              .formatted(table.table().history().orElseThrow(), retained));
    }
    if (timestamp < earliest) {
      throw misuse(timestamp, "but the table's history begins at " + earliest);
    }
  }

  private RuntimeException misuse(long timestamp, String problem) {
    return set.decision.misuse(
        table.describeKey(key), "was asked for as of " + timestamp + ", " + problem);
  }
}

package io.flinktsp.internal.txn;

import static java.util.Objects.requireNonNull;

import io.flinktsp.internal.key.KeyBytes;
import io.flinktsp.internal.key.RowKey;
import io.flinktsp.internal.order.DeclaredRows;
import io.flinktsp.internal.store.AccessError;
import io.flinktsp.internal.store.BoundTable;
import io.flinktsp.internal.store.OrderedRows;
import io.flinktsp.internal.store.RowChange;
import io.flinktsp.internal.store.RowCursor;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/**
 * A transaction's use of ordered tables, in which each partition is a member. What the transaction
 * has written to such a member is the partition's next version.
 */
final class PartitionAccess {
  private final AccessSet set;

  /**
   * By table, the keys written and their members, where an invariant or a change stream needs them.
   */
  private final Map<Integer, Map<KeyBytes, Integer>> written = new LinkedHashMap<>();

  /** By member, how often it was written. */
  private int[] writeCounts = {};

  PartitionAccess(AccessSet set) {
    this.set = set;
  }

  /** Returns a copy of the value, or null. */
  @Nullable Object find(int table, @Nullable Object key) {
    BoundTable bound = set.catalog.get(table);
    byte[] row = bound.encode(set.checkKey(table, key));
    Object value = valueIn(current(memberOfRow(table, row, false)), bound, row);
    return value == null ? null : bound.copy(value);
  }

  /** Sets a row to a copy of the value, or with null deletes it. Returns its member. */
  int write(int table, @Nullable Object key, @Nullable Object value) {
    BoundTable bound = set.catalog.get(table);
    byte[] row = bound.encode(set.checkKey(table, key));
    int member = memberOfRow(table, row, true);
    int bytes = value == null ? 0 : set.checkSize(bound, value);
    if (isLimited(bound)) {
      set.checkLength(bound, row);
      set.allowance.takeBytes(bound, (long) row.length + bytes);
    }
    put(
        member,
        row,
        value == null ? null : bound.toStore(bound.copy(value), set.timestamp()),
        bytes);
    if (bound.isWatched() || bound.table().hasInvariants()) {
      written
          .computeIfAbsent(table, unused -> new LinkedHashMap<>())
          .putIfAbsent(new KeyBytes(row), member);
    }
    return member;
  }

  /** Sets what is held for a row of a member, with no check and no copy. */
  void put(int member, byte[] row, @Nullable Object held, int bytes) {
    try {
      set.writes.set(member, current(member).with(row, held, bytes));
    } catch (AccessError e) {
      throw set.decision.interrupt(e);
    }
    if (member >= writeCounts.length) {
      writeCounts = Arrays.copyOf(writeCounts, 2 * set.size());
    }
    writeCounts[member]++;
  }

  /** Returns the member of a partition that may be read as a whole, or fails the transaction. */
  int open(int table, RowKey partition) {
    int member = set.memberOf(table, partition.code(), partition.body());
    DeclaredRows rows = member == AccessSet.NONE ? null : set.declaredRows(member);
    if (member == AccessSet.NONE || (rows != null && !rows.readsAll())) {
      BoundTable bound = set.catalog.get(table);
      String name = "table '" + bound.table().name() + "'";
      throw set.undeclared(
          bound.table().isUnpartitioned()
              ? name
              : "partition %s of %s".formatted(bound.textOfSlot(partition), name));
    }
    return member;
  }

  /** Returns a member's rows as the transaction sees them now. */
  OrderedRows current(int member) {
    return set.writes.isWritten(member)
        ? (OrderedRows) requireNonNull(set.writes.value(member))
        : committed(member);
  }

  /** Returns what is held for a row of any member, as the transaction sees it now. */
  @Nullable Object currentRow(int member, byte[] row) {
    if (!set.writes.isWritten(member)) {
      return committedRow(member, row);
    }
    return set.table(member).isOrdered()
        ? reading(() -> current(member).get(row))
        : set.table(member).toStore(set.writes.value(member), set.timestamp());
  }

  /** The same, as it was when the transaction began. */
  @Nullable Object committedRow(int member, byte[] row) {
    return set.table(member).isOrdered()
        ? reading(() -> committed(member).get(row))
        : set.store(member).value(set.slot(member));
  }

  /**
   * Runs a read of ordered rows, whose {@link AccessError} the function must not be able to hide.
   */
  <T> @Nullable T reading(Supplier<@Nullable T> read) {
    try {
      return read.get();
    } catch (AccessError e) {
      throw set.decision.interrupt(e);
    }
  }

  /** Moves a cursor to its next row that has not expired, and returns the value, or else null. */
  @Nullable Object nextValue(RowCursor rows, BoundTable table) {
    try {
      while (rows.next()) {
        Object value = table.valueAt(rows.value(), set.timestamp());
        if (value != null) {
          return value;
        }
      }
      return null;
    } catch (AccessError e) {
      throw set.decision.interrupt(e);
    }
  }

  /** Counts a row toward the transaction's limit, if that holds for the table. */
  void count(BoundTable table) {
    if (isLimited(table)) {
      set.allowance.takeRow(table);
    }
  }

  int writeCount(int member) {
    return writeCounts[member];
  }

  /**
   * Rejects the transaction if a row breaks an invariant, and returns the changes to watched
   * tables.
   */
  List<RowChange> finish() {
    if (written.isEmpty()) {
      return List.of();
    }
    List<RowChange> changes = new ArrayList<>();
    written.forEach(
        (table, rows) ->
            rows.forEach((row, member) -> finish(table, row.bytes(), member, changes)));
    return changes;
  }

  private void finish(int table, byte[] row, int member, List<RowChange> changes) {
    if (!set.decision.isOpen()) {
      return;
    }
    BoundTable bound = set.catalog.get(table);
    Object after = valueIn(current(member), bound, row);
    set.decision.reject(after == null ? null : bound.violation(after));
    if (bound.isWatched()) {
      Object before = valueIn(committed(member), bound, row);
      if (before != null || after != null) {
        changes.add(new RowChange(table, bound.rowKeyOfBytes(row), before, after));
      }
    }
  }

  private OrderedRows committed(int member) {
    return set.store(member).partition(set.slot(member));
  }

  private @Nullable Object valueIn(OrderedRows rows, BoundTable table, byte[] row) {
    try {
      return table.valueAt(rows.get(row), set.timestamp());
    } catch (AccessError e) {
      throw set.decision.interrupt(e);
    }
  }

  /** Returns the member that has a row, or fails the transaction if that may not use the row so. */
  int memberOfRow(int table, byte[] row, boolean write) {
    int declared = set.findRow(table, row, write);
    int member = declared != AccessSet.NONE ? declared : memberByPartition(table, row, write);
    count(set.catalog.get(table));
    return member;
  }

  private int memberByPartition(int table, byte[] row, boolean write) {
    BoundTable bound = set.catalog.get(table);
    RowKey partition = bound.components().partitionOfKey(row);
    int member = set.memberOf(table, partition.code(), partition.body());
    DeclaredRows rows = member == AccessSet.NONE ? null : set.declaredRows(member);
    if (member == AccessSet.NONE || (rows != null && !rows.mayRead(row))) {
      throw set.undeclared(bound.describeKey(bound.decode(row)));
    }
    if (write && !(rows == null ? set.mayWrite(member) : rows.mayWrite(row))) {
      throw set.readOnly(bound.describeKey(bound.decode(row)));
    }
    return member;
  }

  /** Programs that declare an unpartitioned table have never had a limit there. */
  private boolean isLimited(BoundTable table) {
    return set.mayGrow() || !table.table().isUnpartitioned();
  }
}

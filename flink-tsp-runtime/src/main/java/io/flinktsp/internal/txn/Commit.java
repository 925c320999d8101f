package io.flinktsp.internal.txn;

import static java.util.Objects.requireNonNull;

import io.flinktsp.internal.store.BoundTable;
import io.flinktsp.internal.store.RowChange;
import io.flinktsp.internal.store.TableStore;
import java.util.ArrayList;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** The one place where a transaction's writes reach the tables. */
final class Commit {
  private Commit() {}

  /**
   * Writes all members, and returns the changes to watched tables.
   *
   * @param inPartitions the changes to ordered tables, which come after the others
   */
  static List<RowChange> apply(
      AccessSet set, @Nullable PartitionAccess partitions, List<RowChange> inPartitions) {
    Writes writes = set.writes;
    List<RowChange> changes = null;
    for (int member = 0; member < set.size(); member++) {
      if (!writes.isWritten(member)) {
        continue;
      }
      TableStore store = set.store(member);
      BoundTable table = set.table(member);
      int slot = set.slot(member);
      if (store.isOrdered()) {
        PartitionAccess used = requireNonNull(partitions);
        store.writePartition(slot, used.current(member), used.writeCount(member));
        continue;
      }
      if (table.isWatched()) {
        changes = changes == null ? new ArrayList<>() : changes;
        addChange(set, member, changes);
      }
      if (!set.mayWrite(member)) {
        store.add(slot, requireNonNull(writes.value(member)));
      } else if (writes.isNumber(member) && store.isPacked()) {
        store.writeNumber(slot, writes.number(member));
      } else {
        store.write(slot, table.toStore(writes.value(member), set.timestamp()));
      }
    }
    if (changes == null) {
      return inPartitions;
    }
    changes.addAll(inPartitions);
    return changes;
  }

  private static void addChange(AccessSet set, int member, List<RowChange> changes) {
    Object before =
        set.table(member).valueAt(set.store(member).value(set.slot(member)), set.timestamp());
    Object after = set.writes.value(member);
    if (before != null || after != null) {
      changes.add(new RowChange(set.tableIndex(member), set.key(member), before, after));
    }
  }
}

package io.flinktsp.internal.txn;

import static java.util.Objects.requireNonNull;

import io.flinktsp.internal.key.KeyBytes;
import io.flinktsp.internal.key.KeyComponents;
import io.flinktsp.internal.store.BoundIndex;
import io.flinktsp.internal.store.BoundTable;
import io.flinktsp.internal.store.Deadlines;
import io.flinktsp.internal.store.Derivation;
import io.flinktsp.internal.store.DerivedTables;
import io.flinktsp.internal.store.Expiring;
import io.flinktsp.internal.store.RowCursor;
import io.flinktsp.internal.store.RowHistory;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/**
 * Carries one transaction's writes on to the hidden tables that follow from them. An index changes
 * with each write, so that the transaction sees that. History and deadlines take only what it
 * leaves in the end.
 */
final class DerivedWrites {
  private final AccessSet set;
  private final PartitionAccess partitions;

  /** The last write to each row, in the order of the first. */
  private final Map<Row, Write> written = new LinkedHashMap<>();

  private final List<Claim> claims = new ArrayList<>();
  private int writes;

  private record Row(int table, KeyBytes key) {}

  /** What a row held before and after the write with a number. */
  private record Write(
      int number,
      int member,
      @Nullable Object before,
      @Nullable Object after,
      @Nullable Write earlier) {
    Write firstSince(int since) {
      Write first = this;
      while (first.earlier != null && first.earlier.number >= since) {
        first = first.earlier;
      }
      return first;
    }
  }

  /** An entry that was added to a unique index. */
  private record Claim(BoundIndex index, int member, KeyBytes entry) {}

  DerivedWrites(AccessSet set, PartitionAccess partitions) {
    this.set = set;
    this.partitions = partitions;
  }

  /** Call when a member's row has been written. */
  void follow(int member, Object key) {
    int table = set.tableIndex(member);
    BoundTable bound = set.table(member);
    Row row = new Row(table, new KeyBytes(bound.encode(key)));
    Write last = written.get(row);
    Object before = last != null ? last.after : partitions.committedRow(member, row.key.bytes());
    Object after = partitions.currentRow(member, row.key.bytes());
    written.put(row, new Write(writes++, member, before, after, last));
    for (BoundIndex index : derivedFrom(table).indexes()) {
      // The entry of a row that has expired has expired too.
      Derivation.Entry old =
          before == null || bound.valueAt(before, set.timestamp()) == null
              ? null
              : index.entryOf(key, before);
      move(index, member, old, after == null ? null : index.entryOf(key, after));
    }
  }

  /** Returns how many writes there have been. */
  int count() {
    return writes;
  }

  /** Returns what a row held after so many writes, if it has been written since, and else null. */
  @Nullable Object replacedSince(int count, int table, Object key) {
    Write last =
        count == writes
            ? null
            : written.get(new Row(table, new KeyBytes(set.catalog.get(table).encode(key))));
    return last == null || last.number < count ? null : last.firstSince(count).before;
  }

  /**
   * Rejects the transaction if it has taken a unique value, and else writes its history and moves
   * its deadlines.
   */
  void finish(Supplier<Sequels> sequels) {
    claims.forEach(this::check);
    written.forEach(
        (row, last) -> {
          Object before = last.firstSince(0).before;
          if (set.decision.isOpen() && (before != null || last.after != null)) {
            finish(row, last.member, before, last.after, sequels);
          }
        });
  }

  private void finish(
      Row row,
      int member,
      @Nullable Object before,
      @Nullable Object after,
      Supplier<Sequels> sequels) {
    DerivedTables derived = derivedFrom(row.table);
    RowHistory history = derived.history();
    Deadlines deadlines = derived.deadlines();
    if (history == null && deadlines == null) {
      return;
    }
    Object key = set.table(member).decode(row.key.bytes());
    if (history != null) {
      int log = set.beside(member, history.table());
      put(log, history.entryOf(partitions.current(log), key, before, after, set.timestamp()));
    }
    if (deadlines != null) {
      sequels
          .get()
          .timers
          .add(
              new TimerChange.MoveDeadline(
                  row.table,
                  before == null ? null : deadlines.keyOf(key, before),
                  after == null ? null : deadlines.entryOf(key, after),
                  after == null ? Long.MAX_VALUE : ((Expiring) after).deadline()));
    }
  }

  private void move(
      BoundIndex index,
      int rowMember,
      Derivation.@Nullable Entry from,
      Derivation.@Nullable Entry to) {
    boolean expires = set.table(rowMember).table().expiry().isPresent();
    boolean stays = from == null ? to == null : to != null && Arrays.equals(from.key(), to.key());
    if (stays && (to == null || !expires)) {
      return;
    }
    int member =
        index.index().isLocal()
            ? set.beside(rowMember, index.table())
            : set.memberOf(index.table(), KeyComponents.SINGLE_PARTITION.code(), null);
    if (from != null && !stays) {
      if (!expires && partitions.currentRow(member, from.key()) == null) {
        throw stale(set, index);
      }
      partitions.put(member, from.key(), null, 0);
    }
    if (to != null) {
      put(member, to);
      if (!stays && index.index().isUnique()) {
        claims.add(new Claim(index, member, new KeyBytes(to.key())));
      }
    }
  }

  /** Fails the transaction because an index does not match its table. */
  static RuntimeException stale(AccessSet set, BoundIndex index) {
    return set.decision.misuse(
        index.toString(),
        "does not match a row. Its selector must depend on nothing but the value, and if that has changed, the index needs a new name.");
  }

  private void check(Claim claim) {
    BoundTable entries = set.table(claim.member);
    RowCursor rows =
        partitions
            .current(claim.member)
            .cursor(claim.index.keys().withValueOf(claim.entry.bytes()), false);
    boolean hasOne = partitions.nextValue(rows, entries) != null;
    if (hasOne && partitions.nextValue(rows, entries) != null) {
      set.decision.reject(claim.index.index().rejection());
    }
  }

  private void put(int member, Derivation.Entry entry) {
    partitions.put(member, entry.key(), entry.held(), entry.bytes());
  }

  private DerivedTables derivedFrom(int table) {
    return requireNonNull(set.catalog.derivedFrom(table));
  }
}

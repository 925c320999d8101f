package io.flinktsp.internal.store;

import io.flinktsp.internal.key.KeyRange;
import io.flinktsp.internal.key.RowKey;
import java.util.Collections;
import java.util.Iterator;
import java.util.concurrent.atomic.LongAdder;
import java.util.function.LongSupplier;
import java.util.function.Predicate;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * Deletes the expired rows of an ordered table. It goes round and round the partitions, and looks
 * at two rows for each one written, so that expired rows stay fewer than live ones.
 */
final class PartitionSweep implements AutoCloseable {
  private static final int LEAST_ROWS_WHEN_DUE = 256;
  private static final int ROWS_PER_SHRINK = 64;

  private final TableStore table;
  private final Predicate<Object> isExpired;
  private final LongAdder writes = new LongAdder();

  private Stream<RowKey> round = Stream.empty();
  private Iterator<RowKey> partitions = Collections.emptyIterator();
  private @Nullable RowKey partition;
  private KeyRange unseen = KeyRange.ALL;
  private LongSupplier period = () -> 0;

  /** The period in which the last round began. */
  private long roundPeriod;

  private boolean isDue;

  /** How many rows are to be looked at. Below zero, so many have been ahead of time. */
  private long debt;

  PartitionSweep(TableStore table, Predicate<Object> isExpired) {
    this.table = table;
    this.isExpired = isExpired;
  }

  /** Makes a round due in each period, even if nothing is written. */
  void oncePer(LongSupplier current) {
    period = current;
  }

  /** Any worker may call this. */
  void countWrites(int count) {
    writes.add(count);
  }

  void run() throws Exception {
    debt += 2 * writes.sumThenReset();
    long now = period.getAsLong();
    isDue |= now != roundPeriod;
    long rows = isDue ? Math.max(debt, LEAST_ROWS_WHEN_DUE) : debt;
    if (rows > 0 && isBetweenRounds()) {
      roundPeriod = now;
      round = table.storedKeys();
      partitions = round.iterator();
    }
    advance(rows);
    debt = Math.min(0, debt);
  }

  /** See {@link CachedTable#SWEPT_PER_SNAPSHOT}. */
  void hurry() throws Exception {
    advance(CachedTable.SWEPT_PER_SNAPSHOT);
  }

  private void advance(long rows) throws Exception {
    long seen = 0;
    while (seen < rows && !isBetweenRounds()) {
      if (partition == null) {
        partition = partitions.next();
        unseen = KeyRange.ALL;
      }
      seen += Math.max(1, sweep(partition, Math.min(rows - seen, ROWS_PER_SHRINK)));
      table.shrink();
    }
    debt -= seen;
    if (isBetweenRounds()) {
      isDue = false;
      close();
      round = Stream.empty();
      partitions = Collections.emptyIterator();
    }
  }

  @Override
  public void close() {
    round.close();
  }

  private boolean isBetweenRounds() {
    return partition == null && !partitions.hasNext();
  }

  /** Returns how many rows it has looked at. */
  private long sweep(RowKey key, long most) throws Exception {
    int slot = table.slot(key.code(), key.body());
    OrderedRows before = table.partition(slot);
    OrderedRows after = before;
    RowCursor rows = before.cursor(unseen, false);
    long seen = 0;
    for (; seen < most && rows.next(); seen++) {
      unseen = unseen.beyond(KeyRange.only(rows.key()), false);
      after = isExpired.test(rows.value()) ? after.with(rows.key(), null, 0) : after;
    }
    if (after != before) {
      table.writePartition(slot, after, 0);
    }
    partition = seen < most ? null : key;
    return seen;
  }
}

package io.flinktsp.internal.store;

import io.flinktsp.internal.key.RowKey;
import java.util.Collections;
import java.util.Iterator;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * Deletes the expired rows that a {@link CachedTable} has in its store. It goes round and round the
 * store, and looks at two rows for each one written, so that expired rows stay fewer than live
 * ones.
 *
 * <p>Each round sees every key, and so also builds a filter of them. Most keys that such a table is
 * asked for are new, as the ids of requests are, and the filter spares those their reads.
 */
final class RowSweep implements AutoCloseable {
  /** A filter also takes what is written during its own round and the next. */
  private static final int GROWTH = 3;

  private final TableStore table;
  private final RowState<Object> store;
  private final long filterBytes;
  private Stream<RowKey> round = Stream.empty();
  private Iterator<RowKey> keys = Collections.emptyIterator();

  /** How many rows are to be looked at. Below zero, so many have been ahead of time. */
  private long debt;

  /** Has at least all stored keys. Null until a round has ended. */
  private @Nullable KeyFilter stored;

  /** Has those that the open round has met, and those written since it began. */
  private @Nullable KeyFilter growing;

  /** How many keys have been added to the newest filter. */
  private long counted;

  RowSweep(TableStore table, RowState<Object> store, long filterBytes) {
    this.table = table;
    this.store = store;
    this.filterBytes = filterBytes;
  }

  /** Any worker may ask, while nothing is written. */
  boolean mayBeStored(long code) {
    return stored == null || stored.mayHold(code);
  }

  /** Hears of each row that is written to the store. Workers hold the store's lock for this. */
  void noteWrite(long code) {
    debt += 2;
    if (stored != null) {
      stored.add(code);
    }
    remember(code);
  }

  void run() throws Exception {
    if (debt > 0) {
      if (growing == null) {
        growing = new KeyFilter(GROWTH * counted, filterBytes);
        counted = 0;
        round = store.keys();
        keys = round.iterator();
      }
      advance(debt);
      debt = Math.min(0, debt);
    }
  }

  /** See {@link CachedTable#SWEPT_PER_SNAPSHOT}. */
  void hurry() throws Exception {
    advance(CachedTable.SWEPT_PER_SNAPSHOT);
  }

  @Override
  public void close() {
    round.close();
  }

  private void advance(long rows) throws Exception {
    long seen = 0;
    for (; seen < rows && keys.hasNext(); seen++) {
      RowKey key = keys.next();
      if (table.find(key.code(), key.body()) < 0 && table.isExpired(store.read(key))) {
        store.write(key, null);
      } else {
        remember(key.code());
      }
    }
    debt -= seen;
    if (growing != null && !keys.hasNext()) {
      stored = growing;
      growing = null;
      close();
      round = Stream.empty();
      keys = Collections.emptyIterator();
    }
  }

  private void remember(long code) {
    counted++;
    if (growing != null) {
      growing.add(code);
    }
  }
}

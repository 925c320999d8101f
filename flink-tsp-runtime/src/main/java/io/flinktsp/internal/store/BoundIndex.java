package io.flinktsp.internal.store;

import io.flinktsp.api.Index;
import io.flinktsp.internal.key.DerivedKey;
import io.flinktsp.internal.key.IndexKeys;
import io.flinktsp.internal.key.KeyRange;
import org.jspecify.annotations.Nullable;

/** An index with the serializers of one thread. */
public final class BoundIndex implements Derivation {
  private final Index<Object> index;
  private final BoundTable rows;
  private final BoundTable entries;
  private final int table;
  private final IndexKeys keys;

  BoundIndex(Index<Object> index, BoundTable rows, BoundTable entries, int table) {
    this.index = index;
    this.rows = rows;
    this.entries = entries;
    this.table = table;
    keys = new IndexKeys(entries.table(), toString());
  }

  public Index<Object> index() {
    return index;
  }

  @Override
  public int table() {
    return table;
  }

  public IndexKeys keys() {
    return keys;
  }

  @Override
  public long fingerprint() {
    return index.fingerprint();
  }

  @Override
  public @Nullable Entry entryOf(Object key, Object held) {
    Object indexed = index.selector().of(rows.copy(rows.valueIn(held)));
    if (indexed == null) {
      return null;
    }
    byte[] entry = entries.encode(new DerivedKey(key, indexed));
    entries.checkLength(entry);
    return new Entry(
        entry, held instanceof Expiring row ? new Expiring(true, row.deadline()) : true, 1);
  }

  /**
   * Throws if two of the entries in a range have one value, and neither has expired at the
   * timestamp.
   */
  public void checkUnique(OrderedRows partition, KeyRange range, long timestamp) {
    byte[] last = null;
    for (RowCursor all = partition.cursor(range, false); all.next(); ) {
      if (entries.valueAt(all.value(), timestamp) == null) {
        continue;
      }
      if (last != null && keys.withValueOf(last).contains(all.key())) {
        DerivedKey first = (DerivedKey) entries.decode(last);
        throw new IllegalArgumentException(
            "The unique %s cannot have both the keys %s and %s, whose value is %s"
                .formatted(
                    this,
                    BoundTable.textOf(first.row()),
                    BoundTable.textOf(((DerivedKey) entries.decode(all.key())).row()),
                    BoundTable.textOf(first.part())));
      }
      last = all.key();
    }
  }

  @Override
  public String toString() {
    return HiddenTables.describe(rows.table(), index);
  }
}

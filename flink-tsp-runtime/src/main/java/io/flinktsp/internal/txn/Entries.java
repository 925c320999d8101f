package io.flinktsp.internal.txn;

import io.flinktsp.internal.key.RowKey;
import io.flinktsp.internal.store.BoundTable;
import io.flinktsp.internal.store.SortedRows;
import java.util.Collections;
import java.util.Iterator;
import java.util.Map;
import java.util.Spliterator;
import java.util.Spliterators;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/** A scan of an unpartitioned table, as copies of its keys and values. */
final class Entries<K, V> extends Spliterators.AbstractSpliterator<Map.Entry<K, V>> {
  private final BoundTable table;
  private final SortedRows rows;
  private final @Nullable RowKey from;
  private final @Nullable RowKey to;
  private @Nullable Iterator<SortedRows.Row> walk;

  /** Null is no bound. */
  Entries(BoundTable table, SortedRows rows, @Nullable RowKey from, @Nullable RowKey to) {
    super(rows.size(), Spliterator.ORDERED);
    this.table = table;
    this.rows = rows;
    this.from = from;
    this.to = to;
  }

  @Override
  public boolean tryAdvance(Consumer<? super Map.Entry<K, V>> action) {
    if (walk == null) {
      walk = rows.range(from, to).iterator();
    }
    if (!walk.hasNext()) {
      return false;
    }
    action.accept(entryOf(walk.next()));
    return true;
  }

  @Override
  public void forEachRemaining(Consumer<? super Map.Entry<K, V>> action) {
    if (walk != null || from != null || to != null) {
      super.forEachRemaining(action);
      return;
    }
    walk = Collections.emptyIterator();
    rows.forEach(row -> action.accept(entryOf(row)));
  }

  /** The table's serializers are for one thread, so even a parallel stream must stay on it. */
  @Override
  public @Nullable Spliterator<Map.Entry<K, V>> trySplit() {
    return null;
  }

  @SuppressWarnings("unchecked") // A table holds keys and values of its own types only.
  private Map.Entry<K, V> entryOf(SortedRows.Row row) {
    return Map.entry((K) table.keyOf(row.key()), (V) table.copy(row.value()));
  }
}

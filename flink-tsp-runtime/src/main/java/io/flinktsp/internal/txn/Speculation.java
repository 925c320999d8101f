package io.flinktsp.internal.txn;

import static java.util.Objects.requireNonNull;

import io.flinktsp.api.Table;
import io.flinktsp.internal.store.BoundTable;
import io.flinktsp.internal.store.Catalog;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/**
 * A node's run ahead of its turn, on a version of its row that may yet be withdrawn.
 *
 * <p>A guess never decides anything. When its transaction's turn comes, that runs on committed
 * values as any other does, and merely skips a function whose inputs prove to be the very ones that
 * the guess had. So an abort makes just those nodes run again that it has affected, and what a
 * function threw or rejected on a wrong value is forgotten.
 */
public final class Speculation implements RowView {
  /** The vertex of its {@link SplitTransaction} that makes the guess. */
  int vertex;

  /** The row's place among the transaction's keys, or NONE. */
  public int row = SplitTransaction.NONE;

  /** The transaction's last use of the row before this one. */
  public @Nullable Speculation earlier;

  /** How many functions and conditions are given the node's value. */
  int readers;

  // The row's value before and after. Nobody changes them, and null is a missing row.
  private @Nullable Object seen;
  private @Nullable Object left;

  /** The serializers of the worker that is making the guess. */
  private @Nullable BoundTable table;

  private boolean made;
  private boolean kept;
  private boolean redone;
  private boolean renewed;

  static Speculation of(OperationNode<?> node) {
    return requireNonNull(node.guess);
  }

  /** Returns false if the node would end its transaction, or lacks an input. It may also throw. */
  boolean make(
      OperationNode<?> node,
      Catalog catalog,
      @Nullable BoundTable rowTable,
      @Nullable Object version) {
    table = rowTable;
    seen = version;
    left = version;
    if (node.before != null && !node.before.guess()) {
      return false;
    }
    for (int index = 0; index < node.sources(); index++) {
      if (!of(node.source(index)).made) {
        return false;
      }
    }
    node.compute(this);
    // A function may change the value that it is given. Another reader would then see that in the
    // order of the guesses, not of the list, and a constant could not be renewed.
    made = (readers <= 1 && node.kind != OperationKind.CONSTANT) || catalog.isImmutable(node.value);
    return made && (node.after == null || node.after.guess());
  }

  /** Takes the guess over into the transaction, and says so, if it had the right inputs. */
  boolean keepIfRight(OperationNode<?> node, ActiveTransaction tx) {
    kept = made && (!node.kind.reads || tx.rows().holds(row, seen));
    for (int index = 0; kept && index < node.sources(); index++) {
      kept = of(node.source(index)).kept;
    }
    if (kept && node.kind.writes) {
      tx.rows().adopt(row, left);
    }
    if (!kept) {
      renewSources(node, tx);
    }
    redone = !kept;
    return kept;
  }

  private static void renewSources(OperationNode<?> node, ActiveTransaction tx) {
    for (int index = 0; index < node.sources(); index++) {
      of(node.source(index)).renew(node.source(index), tx);
    }
  }

  /**
   * Makes the mutable value of a guess that was kept once more. A function that has to run again
   * has had the old one, and may have put into it what it saw of a transaction that did not commit.
   */
  private void renew(OperationNode<?> node, ActiveTransaction tx) {
    if (!kept || renewed || tx.set().catalog.isImmutable(node.value)) {
      return;
    }
    renewed = true;
    table = row == SplitTransaction.NONE ? null : tx.set().table(row);
    if (node.kind.writes) {
      node.value = copyOf(requireNonNull(left));
    } else {
      renewSources(node, tx);
      node.compute(this);
    }
  }

  boolean isMade() {
    return made;
  }

  boolean isKept() {
    return kept;
  }

  boolean isRedone() {
    return redone;
  }

  public @Nullable Object left() {
    return left;
  }

  @Override
  public <K, V> V get(Table<K, V> unused, K key) {
    return copyOf(requireNonNull(seen != null ? seen : table().defaultValue()));
  }

  @Override
  public <K, V> Optional<V> find(Table<K, V> unused, K key) {
    return seen == null ? Optional.empty() : Optional.of(copyOf(seen));
  }

  @Override
  public <K, V> void put(Table<K, V> unused, K key, V value) {
    left = table().copy(requireNonNull(value));
  }

  @Override
  public <K> void delete(Table<K, ?> unused, K key) {
    left = null;
  }

  @SuppressWarnings({"unchecked", "TypeParameterUnusedInFormals"}) // It is of the table's type.
  private <V> V copyOf(Object value) {
    return (V) table().copy(value);
  }

  private BoundTable table() {
    return requireNonNull(table);
  }
}

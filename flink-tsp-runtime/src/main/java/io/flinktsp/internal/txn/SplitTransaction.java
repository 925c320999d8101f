package io.flinktsp.internal.txn;

import static java.util.Objects.requireNonNull;

import io.flinktsp.internal.store.BoundTable;
import io.flinktsp.internal.store.Catalog;
import java.util.function.IntConsumer;
import org.jspecify.annotations.Nullable;

/**
 * A transaction's operations as vertices that different workers may run. Each vertex is one
 * operation on a row, after the derived values that it is the first to need. A last one has the
 * derived values that no operation needs.
 */
public final class SplitTransaction {
  /** A longer list is left whole. This also bounds the recursion here. */
  public static final int MAX_NODES = 512;

  /** Stands for no row, no access and no vertex. */
  static final int NONE = -1;

  public final OperationList list;

  /** In the order in which they are guessed. */
  private final OperationNode<?>[] nodes;

  private final int[] vertexEnds;

  // By row: the last use, and the last write.
  private final @Nullable Speculation[] lastUses;
  private final @Nullable Speculation[] lastWrites;

  private int placed;
  private int vertices;

  private SplitTransaction(OperationList list, int rows) {
    this.list = list;
    nodes = new OperationNode<?>[list.size()];
    vertexEnds = new int[list.size()];
    lastUses = new Speculation[rows];
    lastWrites = new Speculation[rows];
  }

  /**
   * Returns null for a list that has to run whole. Throws for one that misuses keys or conditions.
   */
  static @Nullable SplitTransaction of(OperationList list, RowAccess tx, AccessSet set) {
    if (list.size() > MAX_NODES || !hasPlainRowsOnly(list, set)) {
      return null;
    }
    SplitTransaction split = new SplitTransaction(list, set.size());
    for (OperationNode<?> node = list.first(); node != null; node = node.next) {
      if (node.kind.hasRow()) {
        split.place(node, tx);
      }
    }
    int placedByRows = split.placed;
    for (OperationNode<?> node = list.first(); node != null; node = node.next) {
      split.place(node, tx);
    }
    if (split.placed > placedByRows) {
      split.vertexEnds[split.vertices++] = split.placed;
    }
    return split;
  }

  public int vertices() {
    return vertices;
  }

  /** Returns the guess of the vertex's operation, whose row is NONE if it has none. */
  public Speculation operationOf(int vertex) {
    return Speculation.of(nodes[vertexEnds[vertex] - 1]);
  }

  /** Tells whether the vertex makes the version of its row that later transactions see. */
  public boolean publishes(int vertex) {
    Speculation operation = operationOf(vertex);
    return operation.row != NONE && lastWrites[operation.row] == operation;
  }

  /**
   * Shows the consumer the vertices of this transaction that one needs, itself perhaps among them.
   */
  public void forEachNeed(int vertex, IntConsumer need) {
    for (int at = startOf(vertex); at < vertexEnds[vertex]; at++) {
      OperationNode<?> node = nodes[at];
      for (int index = 0; index < node.sources(); index++) {
        need.accept(Speculation.of(node.source(index)).vertex);
      }
      for (Condition test = node.before; test != null; test = test.earlier) {
        need.accept(Speculation.of(test.subject).vertex);
      }
    }
    Speculation earlier = operationOf(vertex).earlier;
    if (earlier != null) {
      need.accept(earlier.vertex);
    }
  }

  /**
   * Runs a vertex on a version of its row. Returns false, or throws, if that looks like an abort.
   */
  boolean guess(int vertex, Catalog catalog, @Nullable BoundTable table, @Nullable Object version) {
    for (int at = startOf(vertex); at < vertexEnds[vertex]; at++) {
      if (!Speculation.of(nodes[at]).make(nodes[at], catalog, table, version)) {
        return false;
      }
    }
    return true;
  }

  /** Returns how many operations had to run in the transaction's turn after all. */
  public int redone() {
    int redone = 0;
    for (int vertex = 0; vertex < vertices; vertex++) {
      redone += operationOf(vertex).isRedone() && operationOf(vertex).row != NONE ? 1 : 0;
    }
    return redone;
  }

  /**
   * A guess has one version of one row, so it cannot fire a trigger, change a hidden table or stand
   * for a partition.
   */
  private static boolean hasPlainRowsOnly(OperationList list, AccessSet set) {
    for (OperationNode<?> node = list.first(); node != null; node = node.next) {
      if (node.table != null
          && (node.table.isOrdered()
              || node.table.isCounter()
              || !node.table.triggers().isEmpty()
              || (node.kind.writes && set.catalog.derivedFrom(set.indexOf(node.table)) != null))) {
        return false;
      }
    }
    return true;
  }

  private int startOf(int vertex) {
    return vertex == 0 ? 0 : vertexEnds[vertex - 1];
  }

  private void place(OperationNode<?> node, RowAccess tx) {
    if (node.guess != null) {
      if (node.guess.vertex == NONE) {
        throw new IllegalArgumentException("An operation's condition needs that operation");
      }
      return;
    }
    Speculation guess = new Speculation();
    guess.vertex = NONE;
    node.guess = guess;
    for (Condition test = node.before; test != null; test = test.earlier) {
      place(test.subject, tx);
      Speculation.of(test.subject).readers++;
    }
    for (Condition test = node.after; test != null; test = test.earlier) {
      guess.readers++;
    }
    for (int index = 0; index < node.sources(); index++) {
      place(node.source(index), tx);
      Speculation.of(node.source(index)).readers++;
    }
    nodes[placed++] = node;
    guess.vertex = vertices;
    if (node.kind.hasRow()) {
      guess.row = tx.memberOf(requireNonNull(node.table), node.key, node.kind.writes);
      guess.earlier = lastUses[guess.row];
      lastUses[guess.row] = guess;
      if (node.kind.writes) {
        lastWrites[guess.row] = guess;
      }
      vertexEnds[vertices++] = placed;
    }
  }
}

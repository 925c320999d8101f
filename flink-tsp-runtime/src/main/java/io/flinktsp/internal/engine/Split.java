package io.flinktsp.internal.engine;

import static java.util.Objects.requireNonNull;

import io.flinktsp.internal.graph.Dag;
import io.flinktsp.internal.row.BoundTable;
import io.flinktsp.internal.row.Catalog;
import java.util.function.IntConsumer;
import org.jspecify.annotations.Nullable;

/**
 * A transaction's operations as vertices that different workers may run. Each vertex is one
 * operation on a row, after the derived values that it is the first to need. A last one has the
 * derived values that no operation needs.
 */
final class Split {
  /** A longer list is left whole. This also bounds the recursion here. */
  static final int MAX_NODES = 512;

  final OperationList list;

  /** In the order in which they are guessed. */
  private final Node<?>[] nodes;

  private final int[] vertexEnds;

  // By row: the last use, and the last write.
  private final @Nullable Guess[] lastUses;
  private final @Nullable Guess[] lastWrites;

  private int placed;
  private int vertices;

  private Split(OperationList list, int rows) {
    this.list = list;
    nodes = new Node<?>[list.size()];
    vertexEnds = new int[list.size()];
    lastUses = new Guess[rows];
    lastWrites = new Guess[rows];
  }

  /** Returns null for a list that is too long. Throws for one that misuses keys or conditions. */
  static @Nullable Split of(OperationList list, RowAccess tx) {
    if (list.size() > MAX_NODES) {
      return null;
    }
    Split split = new Split(list, tx.rows());
    for (Node<?> node = list.first(); node != null; node = node.next) {
      if (node.kind.hasRow()) {
        split.place(node, tx);
      }
    }
    int placedByRows = split.placed;
    for (Node<?> node = list.first(); node != null; node = node.next) {
      split.place(node, tx);
    }
    if (split.placed > placedByRows) {
      split.vertexEnds[split.vertices++] = split.placed;
    }
    return split;
  }

  int vertices() {
    return vertices;
  }

  /** Returns the guess of the vertex's operation, whose row is NONE if it has none. */
  Guess operationOf(int vertex) {
    return Guess.of(nodes[vertexEnds[vertex] - 1]);
  }

  /** Tells whether the vertex makes the version of its row that later transactions see. */
  boolean publishes(int vertex) {
    Guess operation = operationOf(vertex);
    return operation.row != Dag.NONE && lastWrites[operation.row] == operation;
  }

  /** Tells a graph what the vertex needs of its own transaction, which begins at {@code first}. */
  void addNeeds(int vertex, Dag dag, int first) {
    IntConsumer need = other -> dag.need(other == vertex ? Dag.NONE : first + other);
    for (int at = startOf(vertex); at < vertexEnds[vertex]; at++) {
      Node<?> node = nodes[at];
      for (int index = 0; index < node.sources(); index++) {
        need.accept(Guess.of(node.source(index)).vertex);
      }
      for (Condition test = node.before; test != null; test = test.earlier) {
        need.accept(Guess.of(test.subject).vertex);
      }
    }
    Guess earlier = operationOf(vertex).earlier;
    if (earlier != null) {
      need.accept(earlier.vertex);
    }
  }

  /**
   * Runs a vertex on a version of its row. Returns false, or throws, if that looks like an abort.
   */
  boolean guess(int vertex, Catalog catalog, @Nullable BoundTable table, @Nullable Object version) {
    for (int at = startOf(vertex); at < vertexEnds[vertex]; at++) {
      if (!Guess.of(nodes[at]).make(nodes[at], catalog, table, version)) {
        return false;
      }
    }
    return true;
  }

  /** Returns how many operations had to run in the transaction's turn after all. */
  int redone() {
    int redone = 0;
    for (int vertex = 0; vertex < vertices; vertex++) {
      redone += operationOf(vertex).isRedone() && operationOf(vertex).row != Dag.NONE ? 1 : 0;
    }
    return redone;
  }

  private int startOf(int vertex) {
    return vertex == 0 ? 0 : vertexEnds[vertex - 1];
  }

  private void place(Node<?> node, RowAccess tx) {
    if (node.guess != null) {
      if (node.guess.vertex == Dag.NONE) {
        throw new IllegalArgumentException("An operation's condition needs that operation");
      }
      return;
    }
    Guess guess = new Guess();
    guess.vertex = Dag.NONE;
    node.guess = guess;
    for (Condition test = node.before; test != null; test = test.earlier) {
      place(test.subject, tx);
      Guess.of(test.subject).readers++;
    }
    for (Condition test = node.after; test != null; test = test.earlier) {
      guess.readers++;
    }
    for (int index = 0; index < node.sources(); index++) {
      place(node.source(index), tx);
      Guess.of(node.source(index)).readers++;
    }
    nodes[placed++] = node;
    guess.vertex = vertices;
    if (node.kind.hasRow()) {
      guess.row = tx.rowOf(requireNonNull(node.table), node.key, node.kind.writes);
      guess.earlier = lastUses[guess.row];
      lastUses[guess.row] = guess;
      if (node.kind.writes) {
        lastWrites[guess.row] = guess;
      }
      vertexEnds[vertices++] = placed;
    }
  }
}

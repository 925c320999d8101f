package io.flinktsp.internal.schedule;

import io.flinktsp.api.Outcome;
import io.flinktsp.internal.order.Wave;
import io.flinktsp.internal.schedule.graph.Dag;
import java.util.ArrayList;
import java.util.List;
import java.util.function.IntPredicate;

/**
 * Transactions of a wave that depend on no others, and so can have a {@link Strategy} of their own.
 */
final class TransactionGroup {
  /** Whether a path through this group is long enough to hold the whole wave up. */
  final boolean contended;

  final Shape shape;

  private final Chains chains;

  /** Vertices of the chains' graph, in their order. */
  private final int[] members;

  private TransactionGroup(Chains chains, boolean contended, int[] members, Shape shape) {
    this.chains = chains;
    this.contended = contended;
    this.members = members;
    this.shape = shape;
  }

  /** Returns the contended group and the rest, or only one of them if the other is empty. */
  static List<TransactionGroup> of(Chains chains, int workers, IntPredicate canSplitInput) {
    Dag dag = chains.transactions();
    Wave wave = chains.wave();
    int[] paths = dag.paths(wave::workOf);
    int[] parts = dag.connectedParts();
    int[] partWork = new int[dag.size()];
    int[] partPath = new int[dag.size()];
    long total = 0;
    for (int vertex = 0; vertex < dag.size(); vertex++) {
      total += wave.workOf(dag.task(vertex));
      partWork[parts[vertex]] += wave.workOf(dag.task(vertex));
      partPath[parts[vertex]] = Math.max(partPath[parts[vertex]], paths[vertex]);
    }
    List<TransactionGroup> groups = new ArrayList<>(2);
    for (boolean contended : new boolean[] {true, false}) {
      int[] members = new int[dag.size()];
      int size = 0;
      int splittable = 0;
      int work = 0;
      int path = 0;
      int chain = 0;
      int part = 0;
      for (int vertex = 0; vertex < dag.size(); vertex++) {
        if ((2L * workers * partPath[parts[vertex]] > total) == contended) {
          members[size++] = vertex;
          splittable += canSplitInput.test(wave.bundle(dag.task(vertex)).input()) ? 1 : 0;
          work += wave.workOf(dag.task(vertex));
          path = Math.max(path, paths[vertex]);
          chain = Math.max(chain, chains.lengthOf(dag.chain(vertex)));
          part = Math.max(part, partWork[parts[vertex]]);
        }
      }
      if (size > 0) {
        groups.add(
            new TransactionGroup(
                chains, contended, members, new Shape(size, splittable, work, path, chain, part)));
      }
    }
    return groups;
  }

  int size() {
    return shape.transactions();
  }

  /** Returns the vertex of a member in the graph of all transactions. */
  int vertex(int member) {
    return members[member];
  }

  int position(int member) {
    return chains.transactions().task(members[member]);
  }

  /** Returns the share of the transactions that did not commit, once they have run. */
  double abortRatio() {
    int aborted = 0;
    for (int member = 0; member < size(); member++) {
      aborted += chains.wave().status(position(member)) == Outcome.Status.COMMITTED ? 0 : 1;
    }
    return (double) aborted / size();
  }
}

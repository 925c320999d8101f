package io.flinktsp.internal.engine;

import io.flinktsp.api.Outcome;
import io.flinktsp.internal.graph.Dag;
import java.util.List;
import java.util.function.IntPredicate;

/** Transactions of a wave that depend on no others, and so can have a {@link Plan} of their own. */
final class Group {
  private final Chains chains;

  /** Vertices of the chains' graph, in their order. */
  private final int[] members;

  /** Whether a path through this group is long enough to hold the whole wave up. */
  final boolean contended;

  // What the group looks like. Work is counted in accesses, and at least one for a transaction.
  int work;
  int criticalPath;
  int longestChain;
  int largestPart;
  int dependencies;
  int splittable;

  /** The critical path of the graph that was run, which splitting may have shortened. */
  int linkedPath;

  private int size;

  private Group(Chains chains, boolean contended) {
    this.chains = chains;
    this.contended = contended;
    members = new int[chains.transactions().size()];
  }

  /** Returns the contended group and the rest, or only one of them if the other is empty. */
  static List<Group> of(Chains chains, int workers, IntPredicate canSplitInput) {
    Dag dag = chains.transactions();
    Wave wave = chains.wave();
    int[] paths = new int[dag.size()];
    int[] parts = partsOf(dag);
    int[] partWork = new int[dag.size()];
    int[] partPath = new int[dag.size()];
    long total = 0;
    for (int vertex = 0; vertex < dag.size(); vertex++) {
      for (int edge = dag.firstEdge(vertex); edge < dag.endEdge(vertex); edge++) {
        paths[vertex] = Math.max(paths[vertex], paths[dag.needed(edge)]);
      }
      int work = wave.workOf(dag.task(vertex));
      total += work;
      paths[vertex] += work;
      partWork[parts[vertex]] += work;
      partPath[parts[vertex]] = Math.max(partPath[parts[vertex]], paths[vertex]);
    }
    Group hot = new Group(chains, true);
    Group rest = new Group(chains, false);
    for (int vertex = 0; vertex < dag.size(); vertex++) {
      Group group = 2L * workers * partPath[parts[vertex]] > total ? hot : rest;
      group.members[group.size++] = vertex;
      group.work += wave.workOf(dag.task(vertex));
      group.criticalPath = Math.max(group.criticalPath, paths[vertex]);
      group.longestChain = Math.max(group.longestChain, chains.lengthOf(dag.chain(vertex)));
      group.largestPart = Math.max(group.largestPart, partWork[parts[vertex]]);
      group.dependencies += dag.endEdge(vertex) - dag.firstEdge(vertex);
      group.splittable += canSplitInput.test(wave.bundle(dag.task(vertex)).input()) ? 1 : 0;
    }
    return hot.size == 0 ? List.of(rest) : rest.size == 0 ? List.of(hot) : List.of(hot, rest);
  }

  int size() {
    return size;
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
    for (int member = 0; member < size; member++) {
      aborted += chains.wave().status(position(member)) == Outcome.Status.COMMITTED ? 0 : 1;
    }
    return (double) aborted / size;
  }

  /** Returns, for each vertex, the first of those that are connected with it. */
  private static int[] partsOf(Dag dag) {
    int[] parents = new int[dag.size()];
    for (int vertex = 0; vertex < dag.size(); vertex++) {
      int root = vertex;
      parents[vertex] = vertex;
      for (int edge = dag.firstEdge(vertex); edge < dag.endEdge(vertex); edge++) {
        int other = dag.needed(edge);
        while (parents[other] != other) {
          parents[other] = parents[parents[other]];
          other = parents[other];
        }
        parents[Math.max(root, other)] = Math.min(root, other);
        root = Math.min(root, other);
      }
    }
    for (int vertex = 0; vertex < dag.size(); vertex++) {
      parents[vertex] = parents[parents[vertex]];
    }
    return parents;
  }
}

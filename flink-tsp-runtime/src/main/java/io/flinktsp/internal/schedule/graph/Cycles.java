package io.flinktsp.internal.schedule.graph;

/**
 * Groups the chains that need each other, by Tarjan's search for strongly connected components. A
 * group needs only groups with lower numbers. The search keeps its own stack, as it may go as deep
 * as there are chains.
 */
final class Cycles {
  private final Dag dag;
  private final Buckets chains;

  // By chain. A visit's number counts from 1, and so does a group's here, so that 0 is none yet.
  private final int[] visit;
  private final int[] lowestReached;
  private final int[] group;
  private final int[] memberAt;
  private final int[] edgesSeen;

  /** The chains that the search is in. */
  private final int[] path;

  /** The chains that were visited and have no group yet. */
  private final int[] open;

  private int depth;
  private int openCount;
  private int visits;
  private int groups;

  Cycles(Dag dag, Buckets chains) {
    this.dag = dag;
    this.chains = chains;
    visit = new int[chains.count()];
    lowestReached = new int[visit.length];
    group = new int[visit.length];
    memberAt = new int[visit.length];
    edgesSeen = new int[visit.length];
    path = new int[visit.length];
    open = new int[visit.length];
    for (int vertex = 0; vertex < dag.size(); vertex++) {
      if (visit[dag.chain(vertex)] == 0) {
        search(dag.chain(vertex));
      }
    }
  }

  int groups() {
    return groups;
  }

  int groupOf(int chain) {
    return group[chain] - 1;
  }

  private void search(int root) {
    enter(root);
    while (depth > 0) {
      int chain = path[depth - 1];
      int needed = nextNeed(chain);
      if (needed == Dag.NONE) {
        leave(chain);
      } else if (visit[needed] == 0) {
        enter(needed);
      } else if (group[needed] == 0) {
        lowestReached[chain] = Math.min(lowestReached[chain], visit[needed]);
      }
    }
  }

  private void enter(int chain) {
    visit[chain] = ++visits;
    lowestReached[chain] = visits;
    memberAt[chain] = chains.first(chain);
    path[depth++] = chain;
    open[openCount++] = chain;
  }

  private void leave(int chain) {
    depth--;
    if (lowestReached[chain] < visit[chain]) {
      int parent = path[depth - 1];
      lowestReached[parent] = Math.min(lowestReached[parent], lowestReached[chain]);
      return;
    }
    groups++;
    while (group[chain] == 0) {
      group[open[--openCount]] = groups;
    }
  }

  /** Returns the chain at the end of this one's next edge, or NONE after the last. */
  private int nextNeed(int chain) {
    for (; memberAt[chain] < chains.end(chain); memberAt[chain]++, edgesSeen[chain] = 0) {
      int vertex = chains.member(memberAt[chain]);
      int edge = dag.firstEdge(vertex) + edgesSeen[chain]++;
      if (edge < dag.endEdge(vertex)) {
        return dag.chain(dag.needed(edge));
      }
    }
    return Dag.NONE;
  }
}

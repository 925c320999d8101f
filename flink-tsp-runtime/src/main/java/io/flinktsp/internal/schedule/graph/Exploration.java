package io.flinktsp.internal.schedule.graph;

import io.flinktsp.api.TspOptions;

/**
 * Hands out the vertices of a graph, each once, and only when all that it needs have finished. A
 * vertex is blocked until then, and ready until it is taken. What one worker wrote before {@link
 * #finish} is seen by whoever takes a vertex that needs it.
 *
 * <p>Each worker is one thread. No call blocks.
 */
public sealed interface Exploration permits BreadthFirst, DepthFirst, NonStructured {
  /** Returns a ready vertex, or {@link Dag#NONE} if this worker can have none just now. */
  int take(int worker);

  /** Returns whether another worker may have something to take because of this. */
  boolean finish(int worker, int vertex);

  static Exploration of(TspOptions.Exploration kind, Dag dag, Participants participants) {
    return switch (kind) {
      case BREADTH_FIRST -> new BreadthFirst(dag, participants);
      case DEPTH_FIRST -> new DepthFirst(dag, participants);
      case NON_STRUCTURED -> new NonStructured(dag, participants);
    };
  }
}

package io.flinktsp.internal.schedule.graph;

import java.util.Arrays;
import java.util.SplittableRandom;

final class Dags {
  private Dags() {}

  /** Reads vertices such as {@code "b 0 2"}: of the chain b, and needing the vertices 0 and 2. */
  static Dag of(String... vertices) {
    Dag dag = new Dag();
    for (String vertex : vertices) {
      Arrays.stream(vertex.split(" ", -1)).skip(1).mapToInt(Integer::parseInt).forEach(dag::need);
      dag.add(dag.size(), vertex.charAt(0) - 'a');
    }
    return dag;
  }

  static Dag random(SplittableRandom random, int size, int chains) {
    Dag dag = new Dag();
    for (int vertex = 0; vertex < size; vertex++) {
      for (int needs = vertex == 0 ? 0 : random.nextInt(3); needs > 0; needs--) {
        dag.need(random.nextInt(vertex));
      }
      dag.add(vertex, random.nextInt(chains));
    }
    return dag;
  }
}

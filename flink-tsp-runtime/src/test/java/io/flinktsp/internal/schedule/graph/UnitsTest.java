package io.flinktsp.internal.schedule.graph;

import static org.assertj.core.api.Assertions.assertThat;

import java.util.ArrayList;
import java.util.List;
import org.junit.jupiter.api.Test;

class UnitsTest {
  @Test
  void chainsThatNeedEachOtherAreMergedAndNoOthers() throws Exception {
    Dag dag = Dags.of("a", "b 0", "a 1", "c 2", "d", "c 3", "e 4", "d");

    assertThat(tasksOf(Units.chains(dag, 5)))
        .containsExactly(List.of(0, 1, 2), List.of(3, 5), List.of(4, 7), List.of(6));
  }

  @Test
  void aCycleThroughVeryManyChainsNeedsNoDeepStack() throws Exception {
    Dag dag = new Dag();
    for (int vertex = 0; vertex <= 200_000; vertex++) {
      dag.need(vertex - 1);
      dag.add(vertex, vertex % 200_000);
    }

    assertThat(tasksOf(Units.chains(dag, 200_000))).hasSize(1);
  }

  private static List<List<Integer>> tasksOf(Units units) throws Exception {
    List<List<Integer>> all = new ArrayList<>();
    for (int unit = 0; unit < units.dag().size(); unit++) {
      List<Integer> tasks = new ArrayList<>();
      units.run(0, unit, (worker, task) -> tasks.add(task));
      all.add(tasks);
    }
    return all;
  }
}

package io.flinktsp.internal.schedule.graph;

import static org.assertj.core.api.Assertions.assertThat;

import io.flinktsp.api.TspOptions;
import io.flinktsp.internal.coprocessor.Coprocessor;
import java.util.Arrays;
import java.util.List;
import java.util.SplittableRandom;
import java.util.concurrent.CyclicBarrier;
import java.util.concurrent.atomic.AtomicReference;
import java.util.concurrent.locks.LockSupport;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;

@Timeout(120)
class ExplorationTest {
  @Test
  void breadthFirstWaitsForAWholeStratumAndTheOthersDoNot() {
    for (TspOptions.Exploration kind : TspOptions.Exploration.values()) {
      Exploration exploration =
          Exploration.of(kind, Dags.of("a", "b", "a 0"), new Ring(2, true).toParticipants());
      assertThat(exploration.take(0)).isEqualTo(0);
      assertThat(exploration.take(1)).isEqualTo(1);
      exploration.finish(0, 0);

      assertThat(exploration.take(0))
          .isEqualTo(kind == TspOptions.Exploration.BREADTH_FIRST ? Dag.NONE : 2);
    }
  }

  @Test
  void depthFirstKeepsToItsOrderWhereNonStructuredTakesWhatIsReady() {
    for (TspOptions.Exploration kind :
        List.of(TspOptions.Exploration.DEPTH_FIRST, TspOptions.Exploration.NON_STRUCTURED)) {
      Exploration exploration =
          Exploration.of(kind, Dags.of("b", "a", "a 0", "a 1"), new Ring(2, true).toParticipants());
      assertThat(exploration.take(1)).isEqualTo(0);
      exploration.finish(0, exploration.take(0));

      assertThat(exploration.take(0))
          .isEqualTo(kind == TspOptions.Exploration.DEPTH_FIRST ? Dag.NONE : 3);
    }
  }

  @ParameterizedTest
  @EnumSource
  void aWorkerTakesItsOwnWorkFirstThenItsNeighboursInTheirOrder(TspOptions.Exploration kind) {
    Exploration exploration =
        Exploration.of(kind, Dags.of("a", "b", "c"), new Ring(3, true).toParticipants());

    assertThat(IntStream.range(0, 4).map(i -> exploration.take(1)))
        .containsExactly(1, 2, 0, Dag.NONE);
  }

  @ParameterizedTest
  @EnumSource
  void withNothingSharedOnlyTheWorkOfAnAbsentWorkerIsTaken(TspOptions.Exploration kind) {
    Participants participants = new Ring(3, false).toParticipants();
    Exploration exploration = Exploration.of(kind, Dags.of("a", "b", "c"), participants);
    participants.arrive(1);

    assertThat(IntStream.range(0, 3).map(i -> exploration.take(0))).containsExactly(0, 2, Dag.NONE);
  }

  @ParameterizedTest
  @EnumSource
  void everyVertexRunsOnceAfterAllThatItNeeds(TspOptions.Exploration kind) throws Exception {
    try (Coprocessor coprocessor = Coprocessor.acquire("graphs", 4, getClass().getClassLoader())) {
      for (int seed = 0; seed < 300; seed++) {
        SplittableRandom random = new SplittableRandom(seed);
        int chains = random.nextInt(1, 200);
        Dag dag = Dags.random(random, random.nextInt(300), chains);
        // More workers than the pool has threads, so that some never come.
        Participants participants =
            new Ring(random.nextInt(1, 9), random.nextBoolean()).toParticipants();
        Units units = random.nextBoolean() ? Units.single(dag) : Units.chains(dag, chains);
        int[] runs = new int[dag.size()];

        new GraphRun(
                participants,
                List.of(List.of(new Pass(units, kind, participants))),
                (worker, vertex) -> {
                  for (int edge = dag.firstEdge(vertex); edge < dag.endEdge(vertex); edge++) {
                    assertThat(runs[dag.needed(edge)]).isOne();
                  }
                  runs[vertex]++;
                })
            .run(coprocessor);

        assertThat(Arrays.stream(runs).allMatch(count -> count == 1)).as("seed %d", seed).isTrue();
      }
    }
  }

  @Test
  void aWorkerWithNothingToDoSleepsWithNoTimer() throws Exception {
    Participants participants = new Ring(2, true).toParticipants();
    Pass pass =
        new Pass(
            Units.single(Dags.of("a", "b")), TspOptions.Exploration.NON_STRUCTURED, participants);
    CyclicBarrier both = new CyclicBarrier(2);
    AtomicReference<Thread> helper = new AtomicReference<>();
    AtomicReference<Thread.State> state = new AtomicReference<>();

    try (Coprocessor coprocessor = Coprocessor.acquire("sleep", 1, getClass().getClassLoader())) {
      new GraphRun(
              participants,
              List.of(List.of(pass)),
              (worker, vertex) -> {
                if (worker == 1) {
                  helper.set(Thread.currentThread());
                }
                both.await();
                while (worker == 0 && state.get() != Thread.State.WAITING) {
                  Thread.sleep(1);
                  state.set(
                      LockSupport.getBlocker(helper.get()) instanceof IdleWait
                          ? helper.get().getState()
                          : null);
                }
              })
          .run(coprocessor);
    }

    assertThat(state).hasValue(Thread.State.WAITING);
  }
}

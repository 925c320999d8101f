package io.flinktsp.internal.schedule.graph;

import io.flinktsp.api.TspOptions;
import io.flinktsp.internal.coprocessor.ModelChecking;
import java.util.function.IntConsumer;
import org.jetbrains.lincheck.Lincheck;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;

/** Lincheck's model checker drives the shipped classes through their interleavings. */
@Tag("long")
class InterleavingsTest {
  private static final int INTERLEAVINGS = 200;

  @Test
  void queuesLoseAndRepeatNothing() {
    Lincheck.runConcurrentTest(
        INTERLEAVINGS,
        () -> {
          WorkQueues queues = new WorkQueues(new Ring(2, true).toParticipants(), 4);
          int[] taken = new int[4];
          inTwoThreads(
              worker -> {
                for (int unit = 2 * worker; unit < 2 * worker + 2; unit++) {
                  queues.add(0, unit);
                  int got = queues.take(worker);
                  check(got != Dag.NONE && ++taken[got] == 1);
                }
              });
        });
  }

  /** A lost wake-up leaves a thread parked, which the checker reports as a hang. */
  @ParameterizedTest
  @EnumSource
  void explorationsKeepTheOrderAndWakeWhoeverSleeps(TspOptions.Exploration kind) {
    Dag diamond = Dags.of("a", "a 0", "b 0", "b 1 2");
    Lincheck.runConcurrentTest(
        INTERLEAVINGS,
        () -> {
          Participants participants = new Ring(2, false).toParticipants();
          participants.arrive(0);
          participants.arrive(1);
          Exploration exploration = Exploration.of(kind, diamond, participants);
          IdleWait idleWait = new IdleWait(2);
          int[] runs = new int[4];
          inTwoThreads(
              worker -> {
                for (int own = 0; own < 2; own++) {
                  int vertex = await(exploration, idleWait, worker);
                  for (int edge = diamond.firstEdge(vertex);
                      edge < diamond.endEdge(vertex);
                      edge++) {
                    check(runs[diamond.needed(edge)] == 1);
                  }
                  check(++runs[vertex] == 1);
                  if (exploration.finish(worker, vertex)) {
                    idleWait.wakeAll();
                  }
                }
              });
        });
  }

  /** The wake-up comes from within the last look, which saves the checker a third thread. */
  @Test
  void aSleeperIsWokenWhileAnotherIsLyingDown() {
    ModelChecking.check(
        INTERLEAVINGS,
        () -> {
          IdleWait idleWait = new IdleWait(2);
          Thread other = ModelChecking.start(() -> idleWait.sleepUnless(0, () -> true));
          for (int nap = 0; nap < 2; nap++) {
            idleWait.sleepUnless(
                1,
                () -> {
                  idleWait.wakeAll();
                  return false;
                });
          }
          other.join();
        });
  }

  private static int await(Exploration exploration, IdleWait idleWait, int worker) {
    int[] found = {Dag.NONE};
    try {
      while (found[0] == Dag.NONE) {
        idleWait.sleepUnless(
            worker,
            () -> {
              found[0] = exploration.take(worker);
              return found[0] != Dag.NONE;
            });
      }
    } catch (InterruptedException e) {
      throw new IllegalStateException(e);
    }
    return found[0];
  }

  private static void inTwoThreads(IntConsumer work) {
    boolean[] done = new boolean[1];
    Thread other =
        new Thread(
            () -> {
              work.accept(1);
              done[0] = true;
            });
    other.start();
    work.accept(0);
    try {
      other.join(); // Called directly: the checker does not see through a method reference.
    } catch (InterruptedException e) {
      throw new IllegalStateException(e);
    }
    check(done[0]);
  }

  /** AssertJ would only give the checker more to trace. */
  private static void check(boolean holds) {
    if (!holds) {
      throw new AssertionError();
    }
  }
}

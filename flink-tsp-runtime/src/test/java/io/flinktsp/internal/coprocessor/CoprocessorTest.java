package io.flinktsp.internal.coprocessor;

import static java.util.concurrent.TimeUnit.SECONDS;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.flinktsp.WorkerThreads;
import java.io.IOException;
import java.lang.management.ManagementFactory;
import java.lang.management.ThreadMXBean;
import java.util.List;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.CyclicBarrier;
import java.util.concurrent.atomic.AtomicBoolean;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;

@Timeout(120)
class CoprocessorTest {
  private final ClassLoader loader = new ClassLoader(getClass().getClassLoader()) {};

  @AfterEach
  void noThreadIsLeft() {
    assertThat(WorkerThreads.alive()).isEmpty();
  }

  @Test
  void usersOfOneIdShareThreadsThatEndWithTheLast() throws Exception {
    try (Coprocessor second = Coprocessor.acquire("job", 1, loader)) {
      Set<Thread> helpers;
      try (Coprocessor first = Coprocessor.acquire("job", 3, loader)) {
        helpers = helpersOf(first, 4);
        first.close(); // Closing twice gives up one share only.
      }

      assertThat(helpers).hasSize(3).allMatch(thread -> thread.getContextClassLoader() == loader);
      assertThat(helpersOf(second, 4)).isEqualTo(helpers);
    }
  }

  @Test
  void otherIdsHaveOtherThreads() throws Exception {
    try (Coprocessor first = Coprocessor.acquire("job 1", 1, loader);
        Coprocessor second = Coprocessor.acquire("job 2", 1, loader)) {
      assertThat(WorkerThreads.alive()).as("threads before any work").isEmpty();
      assertThat(helpersOf(first, 2)).doesNotContainAnyElementsOf(helpersOf(second, 2));
    }
  }

  @Test
  void aUserDoesNotWaitForHelpersThatAnotherKeepsBusy() throws Exception {
    CyclicBarrier meeting = new CyclicBarrier(2);
    Set<Integer> workers = ConcurrentHashMap.newKeySet();
    try (Coprocessor first = Coprocessor.acquire("job", 1, loader);
        Coprocessor second = Coprocessor.acquire("job", 1, loader)) {
      first.run(
          2,
          (worker, failed) -> {
            meeting.await(60, SECONDS);
            if (worker == 0) {
              second.run(2, (innerWorker, innerFailed) -> workers.add(innerWorker));
            }
            meeting.await(60, SECONDS);
          });
      helpersOf(second, 2);
    }

    assertThat(workers).containsExactly(0);
  }

  @Test
  void aHelpersFailureStopsTheCallerAndThePoolLivesOn() throws Exception {
    try (Coprocessor coprocessor = Coprocessor.acquire("job", 1, loader)) {
      Coprocessor.Work work =
          (worker, failed) -> {
            if (worker == 1) {
              throw new IOException("helper");
            }
            while (!failed.getAsBoolean()) {
              Thread.sleep(1);
            }
          };

      assertThatThrownBy(() -> coprocessor.run(2, work)).hasMessage("helper");
      assertThat(helpersOf(coprocessor, 2)).hasSize(1);
    }
  }

  @Test
  void theCallersFailureInterruptsHelpersAndWaitsForThem() throws Exception {
    CyclicBarrier meeting = new CyclicBarrier(2);
    AtomicBoolean helperLeft = new AtomicBoolean();
    try (Coprocessor coprocessor = Coprocessor.acquire("job", 1, loader)) {
      Coprocessor.Work work =
          (worker, failed) -> {
            meeting.await(60, SECONDS);
            if (worker == 0) {
              throw new IOException("caller");
            }
            try {
              new CountDownLatch(1).await();
            } finally {
              Thread.sleep(50);
              helperLeft.set(true);
            }
          };

      assertThatThrownBy(() -> coprocessor.run(2, work)).hasMessage("caller");
      assertThat(helperLeft).isTrue();
      assertThat(helpersOf(coprocessor, 2)).hasSize(1);
    }
  }

  @Test
  void anInterruptedUserStillEndsTheThreads() throws Exception {
    try (Coprocessor coprocessor = Coprocessor.acquire("job", 2, loader)) {
      helpersOf(coprocessor, 3);
      Thread.currentThread().interrupt();
    }

    assertThat(Thread.interrupted()).isTrue();
  }

  @Test
  void aClosedPoolRefusesWork() {
    Coprocessor coprocessor = Coprocessor.acquire("job", 1, loader);
    coprocessor.close();

    assertThatThrownBy(() -> coprocessor.run(2, (worker, failed) -> {}))
        .hasMessageContaining("closed");
  }

  @Test
  void eachWorkerHasTheSameThreadFromWaveToWave() throws Exception {
    try (Coprocessor coprocessor = Coprocessor.acquire("job", 3, loader)) {
      List<Thread> threads = Helpers.ask(coprocessor, 4, Thread::currentThread);
      for (int wave = 0; wave < 200; wave++) {
        coprocessor.run(4, (worker, failed) -> {});
        assertThat(Helpers.ask(coprocessor, 4, Thread::currentThread)).isEqualTo(threads);
      }
    }
  }

  @Test
  void idleHelpersAreParkedWithNoTimeoutEvenAfterAnInterrupt() throws Exception {
    ThreadMXBean jvm = ManagementFactory.getThreadMXBean();
    try (Coprocessor coprocessor = Coprocessor.acquire("job", 2, loader)) {
      for (Thread helper : helpersOf(coprocessor, 3)) {
        helper.interrupt();
        // A thread that spins or polls never gets out of this loop.
        long nanos;
        do {
          nanos = jvm.getThreadCpuTime(helper.getId());
          Thread.sleep(50);
        } while (jvm.getThreadCpuTime(helper.getId()) != nanos
            || helper.getState() != Thread.State.WAITING);
        assertThat(nanos).as("measured CPU time").isPositive();
      }
    }
  }

  /** Makes all workers work at once, and returns the threads of all but the first. */
  private static Set<Thread> helpersOf(Coprocessor coprocessor, int workers) throws Exception {
    List<Thread> threads = Helpers.ask(coprocessor, workers, Thread::currentThread);
    assertThat(threads.get(0)).isSameAs(Thread.currentThread());
    return Set.copyOf(threads.subList(1, workers));
  }
}

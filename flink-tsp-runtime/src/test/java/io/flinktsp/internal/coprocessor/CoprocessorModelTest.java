package io.flinktsp.internal.coprocessor;

import static io.flinktsp.internal.coprocessor.ModelChecking.check;
import static io.flinktsp.internal.coprocessor.ModelChecking.require;
import static io.flinktsp.internal.coprocessor.ModelChecking.start;

import io.flinktsp.api.TspOptions.Pinning;
import io.flinktsp.api.TspOptions.Sharing;
import io.flinktsp.internal.coprocessor.ModelChecking.Step;
import io.flinktsp.internal.numa.LinuxAffinity;
import io.flinktsp.internal.numa.Machine;
import java.io.IOException;
import java.util.concurrent.atomic.AtomicInteger;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;

/** Lincheck tries interleavings of the shipped classes. */
@Tag("long")
class CoprocessorModelTest {
  private static final CpuLayout LAYOUT =
      new CpuLayout(Machine.local(), Pinning.NONE, LinuxAffinity::new);

  @Test
  void aDismissedHelperGroupHasNobodyAtWorkAndLosesNoFailure() {
    check(
        100,
        () -> {
          AtomicInteger steps = new AtomicInteger();
          HelperGroup group =
              new HelperGroup(
                  (worker, failed) -> {
                    steps.incrementAndGet();
                    throw new IOException();
                  });
          Thread helper = start(() -> group.help(1));
          group.dismiss(true);
          group.awaitLeaving();
          int stepsAtTheEnd = steps.get();
          boolean threw = throwsIoException(group::rethrowFailure);
          helper.join();

          require(steps.get() == stepsAtTheEnd, "a helper worked after the end");
          require(threw == (stepsAtTheEnd > 0), "a failure was lost");
        });
  }

  @Test
  void aUserWhoJoinsAsTheLastOneLeavesGetsAnOpenPool() {
    check(
        100,
        () -> {
          Coprocessor leaving = acquire();
          Thread other = start(leaving::close);
          try (Coprocessor joining = acquire()) {
            other.join();
            joining.run(1, (worker, failed) -> {});
          }
        });
  }

  @Test
  void aCallThatNobodyAnsweredDoesNotCostTheNextItsHelperAndCloseEndsIt() {
    check(
        50,
        () -> {
          Thread helper;
          try (Coprocessor coprocessor = acquire()) {
            coprocessor.run(2, (worker, failed) -> {});
            helper = awaitHelper(coprocessor);
          }
          require(!helper.isAlive(), "a helper outlived its pool");
        });
  }

  @Test
  void theInterruptForOneUsersFailureNeverReachesAnothersWork() {
    check(
        200,
        () -> {
          try (Coprocessor failing = acquire();
              Coprocessor healthy = acquire()) {
            Coprocessor.Work fails =
                (worker, failed) -> {
                  if (worker == 0) {
                    throw new IOException();
                  }
                };
            Thread other = start(() -> throwsIoException(() -> failing.run(2, fails)));
            awaitHelper(healthy);
            other.join();
          }
        });
  }

  /** Runs work that ends only when a helper has come. */
  private static Thread awaitHelper(Coprocessor coprocessor) throws Exception {
    Thread[] helper = new Thread[1];
    coprocessor.run(
        2,
        (worker, failed) -> {
          synchronized (helper) {
            if (worker == 1) {
              helper[0] = Thread.currentThread();
              helper.notifyAll();
            }
            while (helper[0] == null) {
              helper.wait();
            }
          }
          require(!Thread.currentThread().isInterrupted(), "an interrupt went astray");
        });
    return helper[0];
  }

  private static Coprocessor acquire() {
    return Coprocessor.acquire(
        "model",
        1,
        Sharing.SHARED_EVERYTHING,
        () -> new Pool(LAYOUT, ClassLoader.getSystemClassLoader()));
  }

  private static boolean throwsIoException(Step step) throws Exception {
    try {
      step.run();
      return false;
    } catch (IOException e) {
      return true;
    }
  }
}

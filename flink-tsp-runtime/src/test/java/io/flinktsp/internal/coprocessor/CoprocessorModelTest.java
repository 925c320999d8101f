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
import org.junit.jupiter.api.Test;

/** Lincheck tries interleavings of the shipped classes. */
class CoprocessorModelTest {

  private static final Layout LAYOUT =
      new Layout(Machine.local(), Pinning.NONE, LinuxAffinity::new);

  @Test
  void aDismissedCrewHasNobodyAtWorkAndLosesNoFailure() {
    check(
        () -> {
          AtomicInteger steps = new AtomicInteger();
          Crew crew =
              new Crew(
                  (seat, failed) -> {
                    steps.incrementAndGet();
                    steps.incrementAndGet();
                    throw new IOException();
                  });
          Thread first = start(() -> crew.help(1));
          Thread second = start(() -> crew.help(2));
          crew.dismiss(true);
          crew.awaitLeaving();
          int stepsAtTheEnd = steps.get();
          boolean threw = throwsIoException(crew::rethrowFailure);
          first.join();
          second.join();

          require(steps.get() == stepsAtTheEnd, "a helper worked after the end");
          require(threw == (stepsAtTheEnd > 0), "a failure was lost");
        });
  }

  @Test
  void usersThatComeAndGoGetTheirHelperAndTheLastEndsIt() {
    check(
        () -> {
          Thread[] helpers = new Thread[2];
          Thread other = start(() -> helpers[0] = useOnce());
          helpers[1] = useOnce();
          other.join();

          require(!helpers[0].isAlive() && !helpers[1].isAlive(), "a helper outlived its pool");
        });
  }

  @Test
  void aCallThatNobodyAnsweredDoesNotCostTheNextItsHelper() {
    check(
        () -> {
          try (Coprocessor coprocessor = acquire()) {
            coprocessor.run(2, (seat, failed) -> {});
            awaitHelper(coprocessor);
          }
        });
  }

  @Test
  void theInterruptForOneUsersFailureNeverReachesAnothersWork() {
    check(
        () -> {
          try (Coprocessor failing = acquire();
              Coprocessor healthy = acquire()) {
            Coprocessor.Work fails =
                (seat, failed) -> {
                  if (seat == 0) {
                    throw new IOException();
                  }
                };
            Thread other = start(() -> throwsIoException(() -> failing.run(2, fails)));
            awaitHelper(healthy);
            other.join();
          }
        });
  }

  private static Thread useOnce() throws Exception {
    try (Coprocessor coprocessor = acquire()) {
      return awaitHelper(coprocessor);
    }
  }

  /** Runs work that ends only when a helper has come. */
  private static Thread awaitHelper(Coprocessor coprocessor) throws Exception {
    Thread[] helper = new Thread[1];
    coprocessor.run(
        2,
        (seat, failed) -> {
          synchronized (helper) {
            if (seat == 1) {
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

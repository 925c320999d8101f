package io.flinktsp.internal.coprocessor;

import io.flinktsp.internal.numa.SystemFiles;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.concurrent.Callable;
import java.util.concurrent.ConcurrentSkipListMap;
import java.util.concurrent.CyclicBarrier;
import java.util.concurrent.TimeUnit;

/** Looks at the threads that act as a coprocessor's workers. */
public final class Helpers {
  private Helpers() {}

  /** Makes all workers work at once, and returns what each of them answers, by worker. */
  public static <T> List<T> ask(Coprocessor coprocessor, int workers, Callable<T> question)
      throws Exception {
    Map<Integer, T> answers = new ConcurrentSkipListMap<>();
    CyclicBarrier meeting = new CyclicBarrier(workers);
    coprocessor.run(
        workers,
        (worker, failed) -> {
          answers.put(worker, question.call());
          meeting.await(60, TimeUnit.SECONDS);
        });
    return List.copyOf(answers.values());
  }

  /** Returns the kernel's list of the CPUs that the calling thread may run on. */
  public static String allowedCpus() {
    return new SystemFiles(Path.of("/"))
        .field("/proc/thread-self/status", "Cpus_allowed_list", list -> list)
        .orElseThrow();
  }
}

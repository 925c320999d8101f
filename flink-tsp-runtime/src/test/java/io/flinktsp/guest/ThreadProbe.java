package io.flinktsp.guest;

import static io.flinktsp.guest.Probe.report;

import io.flinktsp.TestDriver;
import io.flinktsp.api.Table;
import io.flinktsp.api.TransactionFunction;
import io.flinktsp.api.TspOptions;
import io.flinktsp.api.TspOptions.Sharing;
import io.flinktsp.internal.coprocessor.Coprocessor;
import io.flinktsp.internal.coprocessor.Helpers;
import io.flinktsp.internal.coprocessor.WorkerPlacement;
import io.flinktsp.internal.numa.Affinity;
import io.flinktsp.internal.numa.LinuxAffinity;
import io.flinktsp.internal.schedule.graph.Dag;
import io.flinktsp.internal.schedule.graph.Participants;
import io.flinktsp.internal.schedule.graph.WorkQueues;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.ConcurrentSkipListSet;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.CyclicBarrier;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.apache.flink.api.common.typeinfo.Types;

/** Reports where workers run, and whose work they take. */
final class ThreadProbe {
  static final int DEPOSITS = 64;

  private static final int WORKERS = 4;
  private static final Set<String> CPUS_IN_JOB = new ConcurrentSkipListSet<>();
  private static final Set<Thread> THREADS_IN_JOB = ConcurrentHashMap.newKeySet();
  private static final CountDownLatch ALL_IN_JOB = new CountDownLatch(WORKERS);

  private ThreadProbe() {}

  static void whileTheCallerIsFree() throws Exception {
    report("CPUs by worker", cpusByWorker(Map.of(), WORKERS));
    report("CPUs by worker, unpinned", cpusByWorker(Map.of("tsp.numa.pinning", "NONE"), WORKERS));
    runJob();
  }

  static void whileTheCallerIsHeld() throws Exception {
    Probe.moveTo(0);
    report(
        "CPUs of helpers, by core",
        cpusByWorker(Map.of("tsp.numa.pinning", "CORE"), WORKERS).subList(1, WORKERS));
    for (Sharing sharing : Sharing.values()) {
      try (Coprocessor coprocessor = acquire(Map.of("tsp.numa.sharing", sharing.name()), WORKERS)) {
        report(
            "CPUs by worker, " + sharing, Helpers.ask(coprocessor, WORKERS, Helpers::allowedCpus));
        report("taken, " + sharing, takenByWorker(coprocessor));
      }
    }
    try (Coprocessor coprocessor = acquire(Map.of(), WORKERS)) {
      report("sockets of rows", socketsOfRows(coprocessor));
      Probe.moveTo(3);
      report("sockets of rows after the move", socketsOfRows(coprocessor));
      report("taken after the move", takenByWorker(coprocessor));
    }
  }

  static void confined() throws Exception {
    report("confined workers", Probe.settings(Map.of()).workersHere());
    Probe.moveTo(1);
    report("confined CPUs of helpers", cpusByWorker(Map.of(), 3).subList(1, 3));
  }

  /** Each worker stays in its first transaction until all have one. */
  private static void runJob() {
    Table<Integer, Long> accounts = Table.of("accounts", Types.INT, Types.LONG).withDefault(0L);
    TransactionFunction<Integer, ?> deposit =
        TransactionFunction.named("deposit", Types.INT)
            .preProcess((account, keys) -> keys.write(accounts, account))
            .procedure(
                (account, tx) -> {
                  if (THREADS_IN_JOB.add(Thread.currentThread())) {
                    CPUS_IN_JOB.add(Helpers.allowedCpus());
                    ALL_IN_JOB.countDown();
                    ALL_IN_JOB.await();
                  }
                  tx.put(accounts, account, tx.get(accounts, account) + 1);
                });
    try (TestDriver driver =
        TestDriver.builder()
            .tables(accounts)
            .functions(deposit)
            .set(TspOptions.WORKERS, WORKERS)
            .set(TspOptions.SCHEDULE, TspOptions.Schedule.GRAPH)
            .set(TspOptions.GRAPH_EXPLORATION, TspOptions.Exploration.NON_STRUCTURED)
            .build()) {
      for (int n = 0; n < DEPOSITS; n++) {
        driver.send(deposit, n / 2, n);
      }
      driver.finish();
      report("CPUs in a job", CPUS_IN_JOB);
      report(
          "total in a job",
          IntStream.range(0, DEPOSITS / 2)
              .mapToLong(n -> driver.find(accounts, n).orElseThrow())
              .sum());
    }
  }

  /** Has each worker's own thread empty a set of queues in which each worker has one unit. */
  private static List<List<Integer>> takenByWorker(Coprocessor coprocessor) throws Exception {
    Participants participants =
        new Participants(WORKERS, coprocessor.placement(WORKERS), chain -> chain);
    List<List<Integer>> taken =
        Stream.<List<Integer>>generate(ArrayList::new).limit(WORKERS).toList();
    CyclicBarrier meeting = new CyclicBarrier(WORKERS);
    coprocessor.run(
        WORKERS,
        (workerIndex, failed) -> {
          participants.arrive(workerIndex);
          meeting.await();
          WorkQueues queues = new WorkQueues(participants, WORKERS);
          IntStream.range(0, WORKERS).forEach(home -> queues.add(home, home));
          for (int unit = queues.take(workerIndex);
              unit != Dag.NONE;
              unit = queues.take(workerIndex)) {
            taken.get(workerIndex).add(unit);
          }
        });
    return taken;
  }

  /** Returns the socket on which the kernel has the home of each of some rows. */
  private static List<Integer> socketsOfRows(Coprocessor coprocessor) throws Exception {
    WorkerPlacement placement = coprocessor.placement(WORKERS);
    Affinity kernel = new LinuxAffinity();
    List<Integer> sockets = Helpers.ask(coprocessor, WORKERS, () -> kernel.currentCpu() / 2);
    return IntStream.range(0, 64).mapToObj(row -> sockets.get(placement.homeOf(row))).toList();
  }

  private static List<String> cpusByWorker(Map<String, String> options, int workerCount)
      throws Exception {
    try (Coprocessor coprocessor = acquire(options, workerCount)) {
      return Helpers.ask(coprocessor, workerCount, Helpers::allowedCpus);
    }
  }

  private static Coprocessor acquire(Map<String, String> options, int workerCount) {
    return Coprocessor.acquire(
        "probe",
        workerCount - 1,
        Probe.settings(options).numa(),
        ClassLoader.getSystemClassLoader());
  }
}

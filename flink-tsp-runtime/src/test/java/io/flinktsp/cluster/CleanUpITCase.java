package io.flinktsp.cluster;

import static io.flinktsp.cluster.BankJob.send;
import static org.assertj.core.api.Assertions.assertThat;

import io.flinktsp.TransactionalOperator;
import io.flinktsp.WorkerThreads;
import io.flinktsp.api.Outcome;
import io.flinktsp.api.Table;
import io.flinktsp.api.TransactionFunction;
import io.flinktsp.api.TspOptions;
import io.flinktsp.cluster.Setup.Backend;
import io.flinktsp.oracle.Cue;
import io.flinktsp.oracle.Cue.Watermark;
import io.flinktsp.oracle.ModelTable;
import java.io.IOException;
import java.lang.ref.WeakReference;
import java.net.URL;
import java.util.ArrayList;
import java.util.List;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.CyclicBarrier;
import java.util.stream.Stream;
import org.apache.flink.api.common.typeinfo.Types;
import org.apache.flink.configuration.Configuration;
import org.apache.flink.configuration.CoreOptions;
import org.apache.flink.runtime.jobgraph.JobGraph;
import org.apache.flink.util.InstantiationUtil;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;
import org.rocksdb.util.Environment;

/** However a job ends, its TaskManager keeps no thread and no class of it. */
class CleanUpITCase {
  private static final int WORKERS = 3;

  /** Only what joins the test to its job is shared. The rest is loaded as from a user's jar. */
  @AutoClose
  private static final Cluster CLUSTER =
      new Cluster(
          1,
          2,
          new Configuration()
              .set(
                  CoreOptions.ALWAYS_PARENT_FIRST_LOADER_PATTERNS_ADDITIONAL,
                  List.of(
                      Stage.class.getName(),
                      Cue.class.getName(),
                      Witness.class.getName(),
                      ScriptSource.class.getName(),
                      CollectingSink.class.getName())));

  @AutoClose private final Stage stage = new Stage();

  /**
   * RocksDB starts a process to learn this, once. The JDK's thread that waits for the process would
   * keep the first job's class loader for a minute.
   */
  @BeforeAll
  static void letRocksDbFindItsCLibrary() {
    Environment.isMuslLibc();
  }

  @BeforeEach
  void resetWitness() {
    Witness.THREADS.clear();
    Witness.LOADERS.clear();
    Witness.MEETING.reset();
  }

  @Test
  void cancellingInTheMiddleOfAWaveEndsAllThreads() throws Exception {
    TransactionFunction<Integer, Outcome<Integer, Void>> stuck =
        TransactionFunction.named("stuck", Integer.class)
            .preProcess((n, keys) -> {})
            .procedure(
                (n, tx) -> {
                  Witness.meet();
                  new CountDownLatch(1).await();
                });
    playWave(stuck, 100, 1);
    try (Job job = BankJob.of(stuck).start(CLUSTER, setup(Backend.HEAP), stage)) {
      job.await("all workers to be stuck", () -> Witness.THREADS.size() == WORKERS);
      job.cancel();
    }

    assertThat(stage.values("stuck")).isEmpty();
    assertThat(WorkerThreads.alive()).isEmpty();
  }

  @ParameterizedTest
  @EnumSource
  void aRestartAndACancelLeaveNoThreadAndNoClassLoader(Backend backend) throws Exception {
    runRestartAndCancel(backend);

    assertThat(WorkerThreads.alive()).isEmpty();
    Witness.THREADS.clear();
    stage.end(); // Until then it holds the future on which the source's task waited.
    assertThat(Witness.LOADERS).isNotEmpty();
    // The TaskManager lets go of a job some time after its result is out.
    for (int round = 0; round < 100 && !allLoadersAreGone(); round++) {
      Thread.sleep(100);
      clearSoftReferences();
    }
    assertThat(allLoadersAreGone()).as("the job's class loader was collected").isTrue();
  }

  private void runRestartAndCancel(Backend backend) throws Exception {
    TransactionFunction<Integer, String> function = UserCode.function();
    JobGraph graph =
        BankJob.of(function)
            .withTables(UserCode.table())
            .addTo(CLUSTER.environment(setup(backend).restarts(1)), stage)
            .getStreamGraph()
            .getJobGraph();
    graph.setClasspaths(
        Stream.of(Table.class, TransactionalOperator.class, UserCode.class)
            .<URL>map(type -> type.getProtectionDomain().getCodeSource().getLocation())
            .toList());
    try (Job job = CLUSTER.submit(graph)) {
      playWave(function, WORKERS, 1);
      job.await("the first wave", () -> stage.values("user").size() == WORKERS);
      job.checkpoint();
      List<Thread> beforeRestart = WorkerThreads.alive();
      stage.arm(Stage.Place.SINK, 1);
      playWave(function, WORKERS, 2);
      job.await("the second wave", () -> stage.values("user").size() == 2 * WORKERS);

      assertThat(beforeRestart).hasSize(WORKERS - 1).noneMatch(Thread::isAlive);
      assertThat(stage.values("user")).containsOnly("COMMITTED null");
      job.cancel();
    }
  }

  private void playWave(TransactionFunction<Integer, ?> function, int size, long timestamp) {
    for (int n = 0; n < size; n++) {
      stage.play(send(function, n, timestamp));
    }
    stage.play(new Watermark(timestamp));
  }

  private static Setup setup(Backend backend) {
    return Setup.on(backend)
        .set(TspOptions.WORKERS, WORKERS)
        .set(TspOptions.SCHEDULE, TspOptions.Schedule.GRAPH);
  }

  private static boolean allLoadersAreGone() {
    return Witness.LOADERS.stream().allMatch(loader -> loader.refersTo(null));
  }

  /**
   * Java serialization caches classes softly. Only a failed allocation clears those references, and
   * only the cache's next use drops the entries.
   */
  private static void clearSoftReferences() throws IOException {
    try {
      long[] unused = new long[Integer.MAX_VALUE - 8];
    } catch (OutOfMemoryError expected) {
      // The collector has done all that it can.
    }
    InstantiationUtil.serializeObject(new ArrayList<String>());
  }

  /** What the job's threads tell the test. */
  public static final class Witness {
    static final Set<Thread> THREADS = ConcurrentHashMap.newKeySet();
    static final List<WeakReference<ClassLoader>> LOADERS = new CopyOnWriteArrayList<>();
    static final CyclicBarrier MEETING = new CyclicBarrier(WORKERS);

    private Witness() {}

    /** Returns once all workers are here. */
    public static void meet() throws Exception {
      MEETING.await();
      THREADS.add(Thread.currentThread());
    }

    public static void watch(Class<?> type) {
      assertThat(type.getClassLoader()).isNotSameAs(Witness.class.getClassLoader());
      LOADERS.add(new WeakReference<>(type.getClassLoader()));
    }
  }

  /** Has every worker copy a Kryo value of the job's own class. */
  private static final class UserCode {
    static Table<Integer, ModelTable.Opaque> table() {
      return Table.of("opaque", Integer.class, ModelTable.Opaque.class)
          .withDefault((ModelTable.Opaque) ModelTable.ALL.get(4).value(1));
    }

    static TransactionFunction<Integer, String> function() {
      Table<Integer, ModelTable.Opaque> table = table();
      return TransactionFunction.named("user", Integer.class)
          .preProcess((n, keys) -> keys.write(table, n))
          .procedure(
              (n, tx) -> {
                Witness.meet();
                Witness.watch(tx.getClass());
                Witness.watch(tx.get(table, n).getClass());
                tx.put(table, n, tx.get(table, n));
              })
          .postProcess(Types.STRING, outcome -> outcome.status() + " " + outcome.reason());
    }
  }
}

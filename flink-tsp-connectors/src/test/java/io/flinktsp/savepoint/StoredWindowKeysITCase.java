package io.flinktsp.savepoint;

import static org.assertj.core.api.Assertions.assertThat;

import io.flinktsp.cluster.Cluster;
import io.flinktsp.cluster.Job;
import io.flinktsp.cluster.Setup;
import io.flinktsp.cluster.Setup.Backend;
import io.flinktsp.cluster.Stage;
import io.flinktsp.oracle.Cue;
import io.flinktsp.savepoint.Depot.Order;
import io.flinktsp.savepoint.EqualKeys.Deposit;
import io.flinktsp.window.Windows;
import java.nio.file.Path;
import java.time.Duration;
import org.apache.flink.api.common.typeinfo.TypeInformation;
import org.apache.flink.api.common.typeinfo.Types;
import org.apache.flink.configuration.StateRecoveryOptions;
import org.apache.flink.streaming.api.datastream.DataStream;
import org.apache.flink.streaming.api.environment.StreamExecutionEnvironment;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** Open windows go on from format 1, and from a release whose enums were different. */
class StoredWindowKeysITCase {
  @AutoClose private static final Cluster CLUSTER = new Cluster(1, 4);

  private static final Windows SECONDS = Windows.tumbling(Duration.ofSeconds(1));

  @AutoClose private final Stage stage = new Stage();
  @TempDir Path folder;

  @ParameterizedTest
  @CsvSource({
    "HEAP_1, ROCKSDB, 3",
    "ROCKSDB_3, HEAP, 1",
    "HEAP_CHECKPOINT, HEAP, 4",
    "ROCKSDB_NATIVE, ROCKSDB, 2",
    "KRYO_HEAP, HEAP, 3"
  })
  void theDepotsWindowsGoOn(DepotSnapshot snapshot, Backend backend, int parallelism)
      throws Exception {
    stage.play(DepotScript.concat(DepotScript.MIDDLE, DepotScript.END));

    runToEnd(depot(snapshot.setup(backend, 1, parallelism).from(snapshot.kept())));

    assertThat(stage.<String>values("windows"))
        .containsExactlyInAnyOrderElementsOf(DepotScript.windowResults());
  }

  @Test
  void movedRowsAreInTheNextSavepoint() throws Exception {
    DepotSnapshot snapshot = DepotSnapshot.HEAP_1;
    String next;
    try (Job job =
        CLUSTER.submit(depot(snapshot.setup(Backend.ROCKSDB, 1, 3).from(snapshot.kept())))) {
      next = job.stopWithSavepoint();
    }
    stage.play(DepotScript.concat(DepotScript.MIDDLE, DepotScript.END));

    runToEnd(depot(snapshot.setup(Backend.HEAP, 1, 2).from(next)));

    assertThat(stage.<String>values("windows"))
        .containsExactlyInAnyOrderElementsOf(DepotScript.windowResults());
  }

  @ParameterizedTest
  @CsvSource({"HEAP, ROCKSDB, 3", "ROCKSDB, HEAP, 2"})
  void twoGroupsWithEqualKeysBecomeOne(Backend stored, Backend backend, int parallelism)
      throws Exception {
    String kept = FormatOne.kept(EqualKeys.folderName(stored)).toString();
    var env = windowsAlone(Generated.setup(backend, 1).parallelism(parallelism).from(kept));
    stage.sink(
        "windows",
        SECONDS
            .byKey(
                stage.source(env, 0, TypeInformation.of(Deposit.class)),
                Deposit::key,
                Types.BIG_INT)
            .sum("sum", Deposit::amount)
            .results()
            .map(sum -> sum.key() + " " + sum.value(), Types.STRING));
    stage.play(EqualKeys.deposit("1", 4, 500));

    runToEnd(env);

    assertThat(stage.<String>values("windows")).containsExactlyInAnyOrder("1 214", "77 3000");
  }

  @Test
  void theEnumsInAJoinsEventsMayBeReorderedButNotShortened() throws Exception {
    Setup setup = Generated.setup(Backend.HEAP, 1).parallelism(2);
    stage.play(new Cue.Send(0, "a ROAD", 1), new Cue.Send(1, "b RAIL", 2));
    try (Release before = new Release("freight-before", "Freight", folder);
        Release shortened = new Release("freight-shortened", "Freight", folder);
        Release reordered = new Release("freight-reordered", "Freight", folder)) {
      try (Job job = joinFreight(before, setup)) {
        job.await("both events", () -> stage.isRead(2));
        setup = setup.from(job.stopWithSavepoint());
      }
      try (Job job = joinFreight(shortened, setup)) {
        assertThat(job.awaitFailure())
            .contains("The state of 'join' holds events", "Undo the change");
      }
      stage.play(new Cue.Send(1, "a SEA", 3), new Cue.Send(0, "b ROAD", 4));
      stage.end();
      try (Job job = joinFreight(reordered, setup)) {
        job.awaitSuccess();
      }
    }

    assertThat(stage.<String>values("windows"))
        .containsExactlyInAnyOrder(
            "Freight[mode=ROAD, id=a] Freight[mode=SEA, id=a]",
            "Freight[mode=ROAD, id=b] Freight[mode=RAIL, id=b]");
  }

  private Job joinFreight(Release release, Setup setup) throws Exception {
    Class<?> type = release.load("shop.Freight");
    return release.submit(
        CLUSTER,
        setup.configuration(),
        env ->
            stage.sink(
                "windows",
                SECONDS
                    .byKey(freight(env, 0, type), StoredWindowKeysITCase::idOf, Types.STRING)
                    .join(
                        "join",
                        freight(env, 1, type),
                        StoredWindowKeysITCase::idOf,
                        (a, b) -> a + " " + b,
                        Types.STRING)
                    .results()));
  }

  private <T> DataStream<T> freight(StreamExecutionEnvironment env, int input, Class<T> type) {
    return stage
        .source(env, input, Types.STRING)
        .map(
            text -> type.cast(type.getMethod("parse", String.class).invoke(null, text)),
            TypeInformation.of(type));
  }

  private static String idOf(Object freight) throws ReflectiveOperationException {
    return (String) freight.getClass().getMethod("id").invoke(freight);
  }

  private StreamExecutionEnvironment depot(Setup setup) {
    StreamExecutionEnvironment env = windowsAlone(setup);
    TypeInformation<Order> orders = TypeInformation.of(Order.class);
    stage.sink(
        "windows", Depot.windows(stage.source(env, 0, orders), stage.source(env, 1, orders)));
    return env;
  }

  private static StreamExecutionEnvironment windowsAlone(Setup setup) {
    return CLUSTER.environment(
        setup.set(StateRecoveryOptions.SAVEPOINT_IGNORE_UNCLAIMED_STATE, true));
  }

  private void runToEnd(StreamExecutionEnvironment env) throws Exception {
    stage.end();
    try (Job job = CLUSTER.submit(env)) {
      job.awaitSuccess();
    }
  }
}

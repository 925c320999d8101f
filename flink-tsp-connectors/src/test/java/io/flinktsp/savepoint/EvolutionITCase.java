package io.flinktsp.savepoint;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.flinktsp.TransactionalOperator;
import io.flinktsp.api.Table;
import io.flinktsp.api.TransactionFunction;
import io.flinktsp.api.TspOptions;
import io.flinktsp.cluster.Cluster;
import io.flinktsp.cluster.Job;
import io.flinktsp.cluster.Setup;
import io.flinktsp.cluster.Setup.Backend;
import io.flinktsp.cluster.Stage;
import io.flinktsp.oracle.Cue;
import java.io.IOException;
import java.nio.file.Path;
import java.time.Duration;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;
import org.apache.flink.api.common.typeinfo.TypeInformation;
import org.apache.flink.api.common.typeinfo.Types;
import org.apache.flink.api.java.typeutils.GenericTypeInfo;
import org.apache.flink.api.java.typeutils.PojoTypeInfo;
import org.apache.flink.configuration.ConfigOptions;
import org.apache.flink.configuration.PipelineOptions;
import org.apache.flink.formats.avro.typeutils.AvroTypeInfo;
import org.apache.flink.streaming.api.datastream.DataStream;
import org.apache.flink.streaming.api.environment.StreamExecutionEnvironment;
import org.apache.flink.util.IOUtils;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** One class is a table's value, an event and a result in a receipt, and changes between runs. */
class EvolutionITCase {
  @AutoClose private static final Cluster CLUSTER = new Cluster(1, 4);
  private static final Map<String, Release> RELEASES = new HashMap<>();

  @TempDir static Path classes;

  @AutoClose private final Stage stage = new Stage();
  @TempDir Path folder;

  /** Two releases, and what the second finds in its added field of an item from the first. */
  enum Kind {
    POJO("pojo-1", "pojo-2", PojoTypeInfo.class, "null"),
    AVRO("avro-1", "avro-2", AvroTypeInfo.class, "default"),
    /** Kryo cannot follow a change of fields, but registrations may come and change places. */
    KRYO("kryo", "kryo", GenericTypeInfo.class, "new");

    final String first;
    final String second;
    final Class<?> typeClass;
    final String addedField;

    Kind(String first, String second, Class<?> typeClass, String addedField) {
      this.first = first;
      this.second = second;
      this.typeClass = typeClass;
      this.addedField = addedField;
    }
  }

  @AfterAll
  static void closeReleases() throws Exception {
    IOUtils.closeAll(RELEASES.values());
  }

  @ParameterizedTest
  @CsvSource({
    "POJO, HEAP, HEAP",
    "POJO, ROCKSDB, ROCKSDB",
    "AVRO, HEAP, HEAP",
    "AVRO, ROCKSDB, ROCKSDB",
    "AVRO, ROCKSDB, HEAP",
    "KRYO, HEAP, HEAP",
    "KRYO, ROCKSDB, ROCKSDB"
  })
  void rowsUnreleasedEventsAndReceiptsEvolve(Kind kind, Backend backend, String timers)
      throws Exception {
    Setup setup =
        Setup.on(backend)
            .set(
                ConfigOptions.key("state.backend.rocksdb.timer-service.factory")
                    .stringType()
                    .noDefaultValue(),
                timers);
    String old = runFirstRelease(kind, setup);
    Release second = release(kind.second);
    assertThat(TypeInformation.of(second.itemClass())).isInstanceOf(kind.typeClass);
    Setup upgraded =
        registering(kind, setup, "java.util.TreeMap", "java.util.ArrayDeque", Release.CLASS);
    String carried = "1/" + kind.addedField;

    // The rewrite does not mention the table, and has only the new class to carry it with.
    String rewritten = folder.resolve("rewritten").toString();
    try (Job job =
        second.submit(
            CLUSTER,
            upgraded.withoutCheckpointing().configuration(),
            env -> {
              Savepoint savepoint = Savepoint.open(env, old, "shop");
              savepoint.rewrite().drop("spare").write(rewritten);
              stage.sink(
                  "rows",
                  savepoint
                      .read(items(second.itemClass()))
                      .map(row -> row.value().toString(), Types.STRING));
            })) {
      job.awaitSuccess();
    }
    assertThat(stage.values("rows")).containsExactly(carried);

    stage.play(send(1, 30), send(3, 31));
    stage.end();
    for (String savepoint : List.of(old, rewritten)) {
      try (Job job = submit(second, upgraded.set(TspOptions.SHARDS, 2).from(savepoint))) {
        job.awaitSuccess();
      }
      assertThat(stage.<String>values("outcomes").stream().skip(1))
          .containsExactlyInAnyOrder(
              "COMMITTED 2/" + kind.addedField + " replaced " + carried,
              "DUPLICATE 1/new replaced " + carried,
              "COMMITTED 3/new replaced 2/" + kind.addedField);
    }
  }

  @Test
  void aClassThatIsGoneIsNamed() throws Exception {
    String old = runFirstRelease(Kind.POJO, Setup.on(Backend.HEAP));
    Savepoint savepoint = Savepoint.open(new StreamExecutionEnvironment(), old, "shop");
    String formatOne = FormatOne.kept(ShopAccounts.folderName(Backend.HEAP)).toString();

    assertThatThrownBy(() -> savepoint.read(Table.of("items", String.class, Long.class)))
        .hasMessageContainingAll(
            "table 'items'", "the class shop.Item, which is gone", "withMigration");
    assertThatThrownBy(() -> Savepoint.open(new StreamExecutionEnvironment(), formatOne, "shop"))
        .hasMessageContaining("'shop' was stored with the class shop.Account");
  }

  /** Leaves the item 1 in the row and in a receipt, and the item 2 unreleased. */
  private String runFirstRelease(Kind kind, Setup setup) throws Exception {
    stage.play(send(1, 1), send(2, 20), new Cue.Watermark(10));
    try (Job job =
        submit(
            release(kind.first), registering(kind, setup, Release.CLASS, "java.util.ArrayDeque"))) {
      job.await("the source to catch up", () -> stage.isRead(1));
      return job.stopWithSavepoint();
    }
  }

  private Job submit(Release release, Setup setup) throws Exception {
    Class<Evolving> item = release.itemClass();
    return release.submit(
        CLUSTER,
        setup.configuration(),
        env -> {
          TypeInformation<Evolving> type = TypeInformation.of(item);
          Table<String, Evolving> items = items(item);
          var replace =
              TransactionFunction.named("replace", type)
                  .preProcess((event, keys) -> keys.write(items, "the row"))
                  .idempotent(event -> "id " + event.number(), event -> "", Duration.ofDays(1))
                  .procedure(
                      type,
                      (event, tx) -> {
                        Evolving before = tx.find(items, "the row").orElse(event);
                        tx.put(items, "the row", event);
                        return before;
                      })
                  .postProcess(
                      Types.STRING,
                      o -> o.status() + " " + o.event() + " replaced " + o.first().result());
          DataStream<Evolving> events =
              stage
                  .source(env, 0, Types.LONG)
                  .map(n -> item.getConstructor().newInstance().fill(n), type);
          stage.sink(
              "outcomes",
              TransactionalOperator.builder("shop")
                  .tables(items, Table.of("spare", Long.class, item))
                  .input(events, replace)
                  .build()
                  .outcomes(replace));
        });
  }

  private static Table<String, Evolving> items(Class<Evolving> item) {
    return Table.of("items", String.class, item);
  }

  private static Setup registering(Kind kind, Setup setup, String... classNames) {
    return kind != Kind.KRYO
        ? setup
        : setup.set(
            PipelineOptions.SERIALIZATION_CONFIG,
            Stream.of(classNames).map(name -> name + ": {type: kryo}").toList());
  }

  private static Cue send(long number, long timestamp) {
    return new Cue.Send(0, number, timestamp);
  }

  private static Release release(String name) throws IOException {
    if (!RELEASES.containsKey(name)) {
      RELEASES.put(name, new Release(name, classes));
    }
    return RELEASES.get(name);
  }
}

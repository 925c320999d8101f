package io.flinktsp.savepoint;

import static org.assertj.core.api.Assertions.assertThat;

import io.flinktsp.TransactionalOperator;
import io.flinktsp.api.Index;
import io.flinktsp.api.Outcome;
import io.flinktsp.api.Table;
import io.flinktsp.api.Transaction;
import io.flinktsp.api.TransactionFunction;
import io.flinktsp.cluster.Cluster;
import io.flinktsp.cluster.Job;
import io.flinktsp.cluster.Setup;
import io.flinktsp.cluster.Setup.Backend;
import io.flinktsp.cluster.Stage;
import io.flinktsp.oracle.Cue;
import java.math.BigDecimal;
import java.nio.file.Path;
import java.time.Duration;
import java.time.LocalDate;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import java.util.UUID;
import org.apache.flink.api.common.typeinfo.Types;
import org.apache.flink.streaming.api.datastream.DataStream;
import org.apache.flink.streaming.api.environment.StreamExecutionEnvironment;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.EnumSource;

/**
 * Kept savepoints of format version 2 stay good, with each kind of state that this version has
 * added. Names and types in here can therefore not change.
 */
public class FormatTwoITCase {
  public record Guest(String email, List<String> stays) {}

  public record Night(String hotel, LocalDate day) {}

  @AutoClose private static final Cluster CLUSTER = new Cluster(1, 4);

  private static final String NAME = "hotels";
  private static final UUID ANN = new UUID(1, 2);
  private static final LocalDate FIRST_DAY = LocalDate.of(2030, 1, 1);
  private static final Duration LATER = Duration.ofMillis(100);

  /** More than a page holds. */
  private static final int NIGHTS_PER_HOTEL = 70;

  private static final Index<Guest> BY_EMAIL = Index.unique("email", String.class, Guest::email);
  private static final Index<BigDecimal> BY_PRICE =
      Index.of("price", BigDecimal.class, BigDecimal::abs);

  private static final Table<Integer, String> ROOMS =
      Table.of("rooms", Integer.class, String.class);
  private static final Table<UUID, Guest> GUESTS =
      Table.of("guests", UUID.class, Guest.class)
          .withIndex(BY_EMAIL)
          .withHistory(Duration.ofDays(1));
  private static final Table<Night, BigDecimal> NIGHTS =
      Table.of("nights", Night.class, BigDecimal.class)
          .partitionedBy("hotel")
          .withLocalIndex(BY_PRICE);
  private static final Table<String, BigDecimal> RATES =
      Table.of("rates", String.class, BigDecimal.class).asReference();
  private static final Table<String, BigDecimal> TAKINGS =
      Table.of("takings", String.class, BigDecimal.class).asCounter();

  private static final TransactionFunction<String, Outcome<String, String>> RELEASE =
      echo("release");
  private static final TransactionFunction<String, Outcome<String, String>> REMIND = echo("remind");
  private static final Table<String, String> HOLDS =
      Table.of("holds", String.class, String.class)
          .withExpiry(LATER)
          .onExpiry(RELEASE, (key, value) -> key);

  /** Takes the name of a stay. It declares nothing, and returns all that the tables held before. */
  private static final TransactionFunction<String, Outcome<String, String>> VISIT =
      TransactionFunction.named("visit", String.class)
          .idempotent(stay -> stay, stay -> "", Duration.ofDays(1))
          .schedules(REMIND, LATER)
          .procedure(Types.STRING, FormatTwoITCase::visit);

  private static final TransactionFunction<String, Outcome<String, String>> CLEAN =
      TransactionFunction.named("clean", String.class)
          .preProcess((hotel, keys) -> keys.readPartition(NIGHTS, hotel))
          .partitionedBy(String.class, hotel -> hotel)
          .procedure(
              Types.STRING,
              (hotel, tx) ->
                  tx.range(NIGHTS, hotel).stream().count()
                      + " "
                      + tx.lookup(NIGHTS, BY_PRICE, hotel, new BigDecimal("69.50"))
                          .orElseThrow()
                          .day());

  private static final TransactionFunction<String, Outcome<String, String>> OPEN =
      TransactionFunction.named("open", String.class)
          .preProcess(
              (hotel, keys) ->
                  keys.writePartition(NIGHTS, hotel).read(RATES, "fee").add(TAKINGS, "all"))
          .partitionedBy(String.class, hotel -> hotel)
          .schedules(CLEAN, LATER)
          .procedure(
              Types.STRING,
              (hotel, tx) -> {
                for (int day = 0; day < NIGHTS_PER_HOTEL; day++) {
                  tx.put(
                      NIGHTS,
                      new Night(hotel, FIRST_DAY.plusDays(day)),
                      new BigDecimal(day + ".50"));
                }
                tx.add(TAKINGS, "all", tx.get(RATES, "fee"));
                tx.schedule(CLEAN, "weekly", hotel, LATER);
                return "for " + tx.get(RATES, "fee");
              });

  /** The last event is left unreleased. */
  private static final List<Cue> BEFORE =
      List.of(
          visit("a", 1),
          visit("b", 2),
          open("north", 3),
          open("south", 4),
          open("west", 5),
          new Cue.Watermark(10),
          visit("c", 20));

  @ParameterizedTest
  @CsvSource({"HEAP, HEAP, 1", "HEAP, ROCKSDB, 3", "ROCKSDB, HEAP, 3", "ROCKSDB, ROCKSDB, 1"})
  void aKeptSavepointGoesOn(Backend storedBy, Backend backend, int shards) throws Exception {
    try (Stage stage = new Stage()) {
      stage.play(visit("a", 21), open("south", 22));
      stage.end();
      try (Job job =
          CLUSTER.submit(job(Generated.setup(backend, shards).from(kept(storedBy)), stage))) {
        job.awaitSuccess();
      }

      assertThat(stage.values("outcomes"))
          .containsExactlyInAnyOrder(
              "20 visit c COMMITTED [0=a, 1=b] [a, b] by b@x true, at 1 [a], took 7.50",
              "21 visit a DUPLICATE nobody",
              "22 open south COMMITTED for 2.50",
              "101 release a COMMITTED done",
              "102 release b COMMITTED done",
              "103 clean north COMMITTED 70 2030-03-11",
              "105 clean west COMMITTED 70 2030-03-11",
              "120 release c COMMITTED done",
              "101 remind a COMMITTED done",
              "120 remind c COMMITTED done",
              "122 clean south COMMITTED 70 2030-03-11");
    }
  }

  @ParameterizedTest
  @EnumSource
  void aKeptSavepointIsRead(Backend storedBy) throws Exception {
    Offline offline = new Offline(CLUSTER, Backend.HEAP);

    assertThat(offline.export(kept(storedBy), NAME, NIGHTS))
        .hasSize(3 * NIGHTS_PER_HOTEL)
        .contains(StoredRow.of(new Night("west", FIRST_DAY), new BigDecimal("0.50")));
    assertThat(offline.export(kept(storedBy), NAME, TAKINGS))
        .containsExactly(StoredRow.of("all", new BigDecimal("7.50")));
  }

  /** Leaves its savepoints under {@code target}, from where those of a new version can be kept. */
  @ParameterizedTest
  @EnumSource
  void theGeneratorWritesNoPaths(Backend backend) throws Exception {
    try (Stage stage = new Stage()) {
      stage.play(BEFORE);
      try (Job job = CLUSTER.submit(job(Generated.setup(backend, 2), stage))) {
        job.await(
            "the watermark's work", () -> stage.isRead(2) && stage.values("outcomes").size() == 5);
        Generated.keep(job.stopWithSavepoint(), folderOf(backend));
      }
    }
  }

  private static String visit(String stay, Transaction tx) {
    List<String> stays = new ArrayList<>(tx.find(GUESTS, ANN).map(Guest::stays).orElse(List.of()));
    String found =
        stays.isEmpty()
            ? "nobody"
            : "%s %s by b@x %s, at 1 %s, took %s"
                .formatted(
                    tx.scan(ROOMS).map(row -> row.getKey() + "=" + row.getValue()).toList(),
                    stays,
                    tx.lookup(GUESTS, BY_EMAIL, "b@x").isPresent(),
                    tx.findAsOf(GUESTS, ANN, 1).orElseThrow().stays(),
                    tx.get(TAKINGS, "all"));
    tx.put(ROOMS, stays.size(), stay);
    // The second and the third stay have timers of one name.
    tx.schedule(REMIND, stays.isEmpty() ? "first" : "latest", stay, LATER);
    stays.add(stay);
    tx.put(GUESTS, ANN, new Guest(stay + "@x", stays));
    tx.put(RATES, "fee", new BigDecimal("2.50"));
    tx.put(HOLDS, stay, "held");
    return found;
  }

  private static TransactionFunction<String, Outcome<String, String>> echo(String name) {
    return TransactionFunction.named(name, String.class)
        .preProcess((event, keys) -> {})
        .procedure(Types.STRING, (event, tx) -> "done");
  }

  private static StreamExecutionEnvironment job(Setup setup, Stage stage) throws Exception {
    StreamExecutionEnvironment env = CLUSTER.environment(setup);
    TransactionalOperator hotels =
        TransactionalOperator.builder(NAME)
            .tables(ROOMS, GUESTS, NIGHTS, RATES, TAKINGS, HOLDS)
            .input(stage.source(env, 0, Types.STRING), VISIT)
            .input(stage.source(env, 1, Types.STRING), OPEN)
            .build();
    stage.sink(
        "outcomes",
        Depot.union(
            List.of(VISIT, OPEN, CLEAN, REMIND, RELEASE).stream()
                .<DataStream<String>>map(
                    function -> {
                      String name = function.name();
                      return hotels
                          .outcomes(function)
                          .map(
                              o ->
                                  "%d %s %s %s %s"
                                      .formatted(
                                          o.timestamp(),
                                          name,
                                          o.event(),
                                          o.status(),
                                          o.first().result()),
                              Types.STRING);
                    })
                .toList()));
    return env;
  }

  private static Cue visit(String stay, long timestamp) {
    return new Cue.Send(0, stay, timestamp);
  }

  private static Cue open(String hotel, long timestamp) {
    return new Cue.Send(1, hotel, timestamp);
  }

  private static String folderOf(Backend backend) {
    return "hotels-" + backend.name().toLowerCase(Locale.ROOT);
  }

  private static String kept(Backend backend) throws Exception {
    return Path.of(FormatTwoITCase.class.getResource("format-2/" + folderOf(backend)).toURI())
        .toString();
  }
}

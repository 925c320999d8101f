package io.flinktsp.savepoint;

import static org.assertj.core.api.Assertions.assertThat;

import io.flinktsp.api.Table;
import io.flinktsp.api.TspOptions;
import io.flinktsp.cluster.Cluster;
import io.flinktsp.cluster.Job;
import io.flinktsp.cluster.Setup;
import io.flinktsp.cluster.Setup.Backend;
import io.flinktsp.cluster.Stage;
import io.flinktsp.oracle.Cue;
import java.io.IOException;
import java.math.BigInteger;
import java.nio.file.Path;
import java.util.List;
import org.apache.flink.api.common.typeinfo.Types;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.EnumSource;

/**
 * A second release of a job takes over the savepoint of the first, which has run the amount 1 and
 * holds 20 unreleased. The second runs that, and after a restore of its own 300.
 */
class MigrationITCase {
  @AutoClose private static final Cluster CLUSTER = new Cluster(1, 4);
  @AutoClose private static Release first;
  @AutoClose private static Release second;
  @TempDir static Path classes;

  @AutoClose private final Stage stage = new Stage();

  @BeforeAll
  static void compile() throws IOException {
    first = new Release("jobs-1", "Jobs", classes);
    second = new Release("jobs-2", "Jobs", classes);
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      textBlock =
          """
          key               | key               | HEAP    | ROCKSDB | 3 | 321
          key               | key               | ROCKSDB | ROCKSDB | 2 | 321
          key               | renamed key       | ROCKSDB | HEAP    | 1 | 321
          expiring key      | expiring key      | ROCKSDB | HEAP    | 3 | 321
          unpartitioned key | unpartitioned key | ROCKSDB | ROCKSDB | 2 | 321
          enum              | enum              | HEAP    | HEAP    | 1 | Money[currency=USD, total=321]
          enum              | enum              | ROCKSDB | ROCKSDB | 2 | Money[currency=USD, total=321]
          account           | migrated account  | HEAP    | HEAP    | 2 | Account[total=420, owners=[bank]]
          account           | migrated account  | ROCKSDB | ROCKSDB | 1 | Account[total=420, owners=[bank]]
          wallet            | migrated purse    | ROCKSDB | HEAP    | 1 | Purse[total=321]
          shape             | shape             | HEAP    | ROCKSDB | 1 | Shape 321
          generic           | generic           | HEAP    | HEAP    | 1 | {"fee": 3, "total": 321}
          generic           | generic           | ROCKSDB | ROCKSDB | 2 | {"fee": 3, "total": 321}
          generic           | migrated generic  | ROCKSDB | ROCKSDB | 1 | {"fee": 9, "total": 321}
          event             | renamed event     | HEAP    | HEAP    | 2 | 321
          event             | other rows        | HEAP    | HEAP    | 2 | 320
          """)
  void everyRowIsTakenOverOnce(
      String old, String job, Backend from, Backend to, int shards, String rows) throws Exception {
    Setup setup = Setup.on(to).set(TspOptions.SHARDS, shards);
    String savepoint = runFirst(old, from);

    stage.play(new Cue.Watermark(25));
    try (Job running = submit(second, job, setup.from(savepoint))) {
      running.await("the unreleased event", () -> stage.values("outcomes").size() == 2);
      savepoint = running.stopWithSavepoint();
    }
    stage.play(new Cue.Send(0, 300L, 30));
    stage.end();
    try (Job running = submit(second, job, setup.from(savepoint))) {
      running.awaitSuccess();
    }

    assertThat(stage.values("outcomes")).hasSize(3).last().isEqualTo(rows);
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      quoteCharacter = '"',
      textBlock =
          """
          account | account           | HEAP    | of table 't' cannot be read as | no field 'owners'. Declare a migration
          account | account           | ROCKSDB | of table 't' cannot be read as | no field 'owners'. Declare a migration
          account | account from null | HEAP    | of table 't' has failed        | The migration returned null
          account | account in debt   | HEAP    | of table 't' has failed        | breaks an invariant: overdrawn
          wallet  | purse             | HEAP    | values of table 't'            | Wallet, which is gone. Declare a migration
          nested  | nested            | HEAP    | values of table 't'            | Table.withMigration
          event   | other event       | HEAP    | transactions of function 'add' | stop the old job with --drain
          """)
  void aRestoreThatFailsSaysWhereAndHowToGoOn(
      String old, String job, Backend backend, String where, String how) throws Exception {
    try (Job running = submit(second, job, Setup.on(backend).from(runFirst(old, backend)))) {
      assertThat(running.awaitFailure()).contains(where, how);
    }
  }

  @ParameterizedTest
  @CsvSource({"key, key, 1", "account, migrated account, 'Account[total=100, owners=[bank]]'"})
  void readingASavepointMigratesItsRows(String old, String job, String row) throws Exception {
    String savepoint = runFirst(old, Backend.ROCKSDB);
    Offline.Steps read =
        env ->
            stage.sink(
                "rows",
                Savepoint.open(env, savepoint, Counting.NAME)
                    .read(jobOf(second, job).table())
                    .map(found -> found.value().toString(), Types.STRING));

    try (Job running = second.submit(CLUSTER, new Offline(CLUSTER, Backend.HEAP).config(), read)) {
      running.awaitSuccess();
    }

    assertThat(stage.values("rows")).hasSize(Counting.ROWS).containsOnly(row);
  }

  @ParameterizedTest
  @EnumSource
  @SuppressWarnings("unchecked")
  void rowsOfFormatOneAreMigrated(Backend backend, @TempDir Path folder) throws Exception {
    Setup setup =
        Generated.setup(backend, 3)
            .from(FormatOne.kept(ShopAccounts.folderName(backend)).toString());
    try (Release release = new Release("account-2", "Account", folder)) {
      Class<?> account = release.load(ShopAccounts.CLASS);
      var migrating =
          (Table<String, ?>)
              account.getMethod("migrating", Table.class).invoke(null, ShopAccounts.table(account));
      stage.play(new Cue.Send(0, "dan 1", 200));
      stage.end();

      try (Job job =
          release.submit(
              CLUSTER, setup.configuration(), env -> ShopAccounts.addTo(env, stage, account))) {
        assertThat(job.awaitFailure()).contains("table 'accounts'", "no field 'currency'");
      }
      try (Job job =
          release.submit(
              CLUSTER, setup.configuration(), env -> ShopAccounts.addTo(env, stage, migrating))) {
        job.awaitSuccess();
      }
    }

    assertThat(stage.values("outcomes"))
        .containsExactly("dan 1 Account[balance=5000000000, currency=EUR]");
  }

  @ParameterizedTest
  @EnumSource
  void twoOldRowsWithOneKeyAreRefusedUntilARewriteSettlesThem(Backend backend, @TempDir Path folder)
      throws Exception {
    String kept = FormatOne.kept(EqualKeys.folderName(backend)).toString();
    String settled = folder.resolve("settled").toString();
    Setup setup = Generated.setup(backend, 3);
    stage.play(EqualKeys.deposit("1", 5, 200));
    stage.end();

    try (Job job = CLUSTER.submit(EqualKeys.addTo(CLUSTER.environment(setup.from(kept)), stage))) {
      assertThat(job.awaitFailure())
          .contains("two rows with the key 1 of table 'totals'", "rewrite the savepoint");
    }
    new Offline(CLUSTER, backend)
        .run(
            env ->
                Savepoint.open(env, kept, EqualKeys.NAME)
                    .rewrite()
                    .replace(
                        EqualKeys.TOTALS,
                        Offline.rows(
                            env, EqualKeys.TOTALS, List.of(StoredRow.of(BigInteger.ONE, 210L))))
                    .write(settled));
    try (Job job =
        CLUSTER.submit(EqualKeys.addTo(CLUSTER.environment(setup.from(settled)), stage))) {
      job.awaitSuccess();
    }

    assertThat(stage.values("outcomes")).containsExactly("1 215");
  }

  private String runFirst(String job, Backend backend) throws Exception {
    stage.play(new Cue.Send(0, 1L, 1), new Cue.Send(0, 20L, 20), new Cue.Watermark(10));
    try (Job running = submit(first, job, Setup.on(backend).set(TspOptions.SHARDS, 2))) {
      running.await(
          "the first event", () -> stage.isRead(1) && stage.values("outcomes").size() == 1);
      return running.stopWithSavepoint();
    }
  }

  private Job submit(Release release, String job, Setup setup) throws Exception {
    return release.submit(
        CLUSTER, setup.configuration(), env -> jobOf(release, job).addTo(env, stage));
  }

  private static Counting<?, ?, ?> jobOf(Release release, String name) throws Exception {
    return (Counting<?, ?, ?>)
        release.load("shop.Jobs").getMethod("named", String.class).invoke(null, name);
  }
}

package io.flinktsp.savepoint;

import io.flinktsp.TransactionalOperator;
import io.flinktsp.api.Table;
import io.flinktsp.api.TransactionFunction;
import io.flinktsp.cluster.Cluster;
import io.flinktsp.cluster.Job;
import io.flinktsp.cluster.Setup.Backend;
import io.flinktsp.cluster.Stage;
import io.flinktsp.oracle.Cue;
import java.io.IOException;
import java.nio.file.Path;
import java.util.List;
import java.util.Locale;
import org.apache.flink.api.common.typeinfo.Types;
import org.apache.flink.configuration.Configuration;
import org.apache.flink.streaming.api.environment.StreamExecutionEnvironment;

/**
 * A job whose table holds a user's record {@code shop.Account(long balance)}, which only a {@link
 * Release} has. So a later release of the record can be given its kept savepoints.
 */
final class ShopAccounts {
  static final String NAME = "shop";
  static final String CLASS = "shop.Account";

  /** Each event is a name and a balance. All have run when the savepoint is taken. */
  private static final List<Cue> BEFORE =
      List.of(
          new Cue.Send(0, "ann 100", 1),
          new Cue.Send(0, "bob -20", 2),
          new Cue.Send(0, "cy 0", 3),
          new Cue.Send(0, "dan 5000000000", 4),
          new Cue.Watermark(100));

  private ShopAccounts() {}

  static String folderName(Backend backend) {
    return "accounts-" + backend.name().toLowerCase(Locale.ROOT);
  }

  /** Compiles the release that wrote the kept savepoints. */
  static Release firstRelease(Path folder) throws IOException {
    return new Release("account-1", "Account", folder);
  }

  static <A> Table<String, A> table(Class<A> account) {
    return Table.of("accounts", String.class, account);
  }

  /** Writes a savepoint with two shards. */
  static void generate(Cluster cluster, Release release, Backend backend) throws Exception {
    var config =
        Configuration.fromMap(
            cluster.environment(Generated.setup(backend, 2)).getConfiguration().toMap());
    try (Stage stage = new Stage();
        Job job = release.submit(cluster, config, env -> addTo(env, stage, release.load(CLASS)))) {
      stage.play(BEFORE);
      job.await("all accounts", () -> stage.isRead(1) && stage.values("outcomes").size() == 4);
      Generated.keep(job.stopWithSavepoint(), folderName(backend));
    }
  }

  /** Sets balances, and writes each event with the row before it to the sink {@code outcomes}. */
  static <A> void addTo(StreamExecutionEnvironment env, Stage stage, Class<A> account) {
    addTo(env, stage, table(account));
  }

  static <A> void addTo(StreamExecutionEnvironment env, Stage stage, Table<String, A> accounts) {
    Class<A> account = accounts.valueType().getTypeClass();
    var set =
        TransactionFunction.named("set", Types.STRING)
            .preProcess((line, keys) -> keys.write(accounts, nameIn(line)))
            .procedure(
                Types.STRING,
                (line, tx) -> {
                  String old = tx.find(accounts, nameIn(line)).map(String::valueOf).orElse("none");
                  long balance = Long.parseLong(line.substring(line.indexOf(' ') + 1));
                  tx.put(
                      accounts,
                      nameIn(line),
                      account.getConstructor(long.class).newInstance(balance));
                  return old;
                });
    TransactionalOperator shop =
        TransactionalOperator.builder(NAME)
            .tables(accounts)
            .input(stage.source(env, 0, Types.STRING), set)
            .build();
    stage.sink("outcomes", shop.outcomes(set).map(o -> o.event() + " " + o.result(), Types.STRING));
  }

  private static String nameIn(String line) {
    return line.substring(0, line.indexOf(' '));
  }
}

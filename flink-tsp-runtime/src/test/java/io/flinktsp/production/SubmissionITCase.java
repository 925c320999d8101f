package io.flinktsp.production;

import static io.flinktsp.Bank.ACCOUNTS;
import static io.flinktsp.production.Payment.deposit;
import static org.assertj.core.api.Assertions.assertThat;

import io.flinktsp.TransactionalOperator;
import io.flinktsp.api.Change;
import io.flinktsp.api.Outcome;
import io.flinktsp.cluster.Cluster;
import io.flinktsp.cluster.Job;
import io.flinktsp.cluster.Setup;
import io.flinktsp.cluster.Setup.Backend;
import java.math.BigInteger;
import java.util.List;
import java.util.Random;
import org.apache.flink.api.common.typeinfo.Types;
import org.apache.flink.api.dag.Transformation;
import org.apache.flink.configuration.CheckpointingOptions;
import org.apache.flink.streaming.api.environment.StreamExecutionEnvironment;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.EnumSource;

/** Ways to submit a job other than the usual one, and Flink's default checkpoint storage. */
class SubmissionITCase {
  @AutoClose private static final Cluster CLUSTER = new Cluster(1, 4);
  @AutoClose private final Feed feed = new Feed("pay");

  /** The Table planner builds the graph in this way for executeInsert and executeSql. */
  @ParameterizedTest(name = "{0} shards, changes: {1}")
  @CsvSource({"1, false", "3, false", "3, true"})
  void aJobOfOnlyWhatLeadsToOneSinkIsComplete(int shards, boolean changes) throws Exception {
    feed.send(deposit("one", "a", 1), 10).send(deposit("two", "b", 2), 20).end();
    StreamExecutionEnvironment env = CLUSTER.environment(Run.setup(shards));
    TransactionalOperator bank =
        TransactionalOperator.builder("bank")
            .tables(ACCOUNTS)
            .changes(ACCOUNTS)
            .input(feed.addTo(env), feed.function)
            .build();
    feed.stage.sink(
        "balances",
        changes
            ? bank.changes(ACCOUNTS).map(Change::after, Types.LONG)
            : bank.outcomes(feed.function).map(Outcome::result, Types.LONG));
    List<Transformation<?>> all = env.getTransformations();

    try (Job job =
        CLUSTER.submit(env.generateStreamGraph(List.of(all.get(all.size() - 1))).getJobGraph())) {
      job.awaitSuccess();
    }

    assertThat(feed.stage.<Long>values("balances")).containsExactlyInAnyOrder(1L, 2L);
  }

  @ParameterizedTest
  @EnumSource
  void aBacklogTooLargeForTheJobManagerNamesTheSetting(Backend backend) throws Exception {
    // Random text, since RocksDB compresses.
    Random random = new Random(1);
    for (int event = 0; event < 80; event++) {
      feed.send(deposit(new BigInteger(500_000, random).toString(32), "a", 1), event);
    }
    Setup setup = Run.setup(backend, 1).set(CheckpointingOptions.CHECKPOINT_STORAGE, "jobmanager");

    try (Run run = new Run(CLUSTER, setup, feed)) {
      assertThat(run.job.awaitFailure())
          .contains("The state of 'bank'", "Set execution.checkpointing.dir");
    }
  }
}

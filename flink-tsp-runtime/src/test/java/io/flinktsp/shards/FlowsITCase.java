package io.flinktsp.shards;

import static org.assertj.core.api.Assertions.assertThat;

import io.flinktsp.TransactionalOperator;
import io.flinktsp.api.Outcome;
import io.flinktsp.api.Table;
import io.flinktsp.api.TransactionFunction;
import io.flinktsp.api.TspOptions;
import io.flinktsp.cluster.Cluster;
import io.flinktsp.cluster.FlowJob;
import io.flinktsp.cluster.Job;
import io.flinktsp.cluster.Setup;
import io.flinktsp.cluster.Setup.Backend;
import io.flinktsp.cluster.Stage;
import io.flinktsp.oracle.Cue;
import io.flinktsp.oracle.Flow;
import io.flinktsp.oracle.Generator;
import io.flinktsp.oracle.Input;
import io.flinktsp.oracle.ModelTable;
import io.flinktsp.oracle.MoreTables;
import io.flinktsp.oracle.SerialExecutor;
import io.flinktsp.oracle.SharedTables;
import io.flinktsp.oracle.Verdict;
import java.time.Duration;
import java.util.List;
import java.util.stream.LongStream;
import org.apache.flink.api.common.typeinfo.Types;
import org.apache.flink.streaming.api.environment.StreamExecutionEnvironment;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/**
 * Dataflows, windows, batches and follow-ups on several TaskManagers, through failures and
 * rescaling.
 */
class FlowsITCase {
  @AutoClose private static final Cluster CLUSTER = new Cluster(3, 1);

  @ParameterizedTest(name = "{0} to {1} shards on {2}, least delay {3}, {4} batch ids")
  @CsvSource({"1, 3, HEAP, 0, 3", "3, 2, ROCKSDB, 7, 0", "2, 1, HEAP, 1, 1"})
  void giveTheSerialResult(int before, int after, Backend backend, int leastDelay, int batchIds)
      throws Exception {
    Flow flow =
        new Flow(leastDelay, before == 3, 5, 2, batchIds, batchIds == 1 ? 2 : Integer.MAX_VALUE, 4);
    List<Cue> script =
        flow.adapt(
            new Generator(before).programs(900).abortPercent(4).watermarkSpacing(20).script());
    Setup setup = Setup.on(backend).parallelism(2).unaligned(true).restarts(1);
    try (Stage stage = new Stage()) {
      String savepoint;
      try (Job job = submit(setup.set(TspOptions.SHARDS, before), stage, flow)) {
        savepoint = FlowJob.playAndStop(job, stage, script.subList(0, 600));
      }
      stage.play(script.subList(600, script.size()));
      stage.end();
      try (Job job = submit(setup.set(TspOptions.SHARDS, after).from(savepoint), stage, flow)) {
        job.awaitSuccess();
      }

      Verdict.assertSame(stage.values(FlowJob.NAME), SerialExecutor.verdictsOf(script, flow));
    }
  }

  /** Shard 1 has stored transactions that, from the upgrade on, only shard 0 may run. */
  /** The second input declares nothing, and the first has partitions. */
  @ParameterizedTest(name = "{0} shards on {1} to {2} on {3}")
  @CsvSource({"3, ROCKSDB, 2, HEAP", "2, HEAP, 3, ROCKSDB"})
  void soDoReferenceTablesCountersAndTheTimersOfPartitions(
      int before, Backend first, int after, Backend second) throws Exception {
    List<Integer> indexes =
        List.of(MoreTables.ENTRIES, 5, SharedTables.RATES, SharedTables.FEES, SharedTables.TOTALS);
    Flow flow =
        new Flow(1, false, 5, 2, before == 3 ? 0 : 2, Integer.MAX_VALUE, 4)
            .withKinds(
                new Flow.Kinds(
                    Input.PROCEDURE,
                    Input.PROCEDURE.undeclared(),
                    Input.PROCEDURE,
                    Input.PROCEDURE))
            .withPartitions();
    List<Cue> script =
        flow.adapt(
            new Generator(before)
                .inputs(flow.inputs(2))
                .tables(indexes)
                .programs(600)
                .abortPercent(4)
                .watermarkSpacing(20)
                .script());
    try (Stage stage = new Stage()) {
      StreamExecutionEnvironment env =
          CLUSTER.environment(
              Setup.on(first).parallelism(2).restarts(1).set(TspOptions.SHARDS, before));
      FlowJob.addTo(env, stage, flow, ModelTable.tables(indexes), null);
      try (Job job = CLUSTER.submit(env)) {
        env =
            CLUSTER.environment(
                Setup.on(second)
                    .set(TspOptions.SHARDS, after)
                    .from(FlowJob.playAndStop(job, stage, script.subList(0, 400))));
      }
      stage.play(script.subList(400, script.size()));
      stage.end();
      FlowJob.addTo(env, stage, flow, ModelTable.tables(indexes), null);
      try (Job job = CLUSTER.submit(env)) {
        job.awaitSuccess();
      }

      Verdict.assertSame(stage.values(FlowJob.NAME), SerialExecutor.verdictsOf(script, flow));
    }
  }

  @Test
  void aFunctionMayBeginToScheduleAtARestore() throws Exception {
    Table<Long, Long> counts = Table.of("counts", Long.class, Long.class).withDefault(0L);
    var declared =
        TransactionFunction.named("count", Long.class)
            .preProcess((n, keys) -> keys.write(counts, n));
    var echo =
        TransactionFunction.named("echo", Long.class)
            .preProcess((n, keys) -> keys.read(counts, n + 1))
            .procedure(Types.LONG, (n, tx) -> tx.get(counts, n + 1));
    var old = declared.procedure((n, tx) -> tx.put(counts, n, 1L));
    var upgraded =
        declared
            .schedules(echo, Duration.ZERO)
            .procedure(
                (n, tx) -> {
                  tx.put(counts, n, 1L);
                  tx.schedule(echo, n, Duration.ofMillis(n % 2));
                });
    Setup setup = Setup.on(Backend.HEAP).set(TspOptions.SHARDS, 2);
    try (Stage stage = new Stage()) {
      stage.play(LongStream.range(0, 40).mapToObj(n -> new Cue.Send(0, n, n)).toList());
      StreamExecutionEnvironment env = CLUSTER.environment(setup);
      TransactionalOperator.builder("counts")
          .tables(counts)
          .input(stage.source(env, 0, Types.LONG), old)
          .build();
      try (Job job = CLUSTER.submit(env)) {
        job.await("the source to catch up", () -> stage.isRead(1));
        env = CLUSTER.environment(setup.from(job.stopWithSavepoint()));
      }
      stage.sink(
          "echoes",
          TransactionalOperator.builder("counts")
              .tables(counts)
              .input(stage.source(env, 0, Types.LONG), upgraded)
              .build()
              .outcomes(echo));
      stage.end();
      try (Job job = CLUSTER.submit(env)) {
        job.awaitSuccess();
      }

      assertThat(stage.<Outcome<Long, Long>>values("echoes"))
          .hasSize(40)
          .allMatch(
              outcome -> outcome.result() == (outcome.event() == 39 ? 0 : outcome.event() % 2));
    }
  }

  private static Job submit(Setup setup, Stage stage, Flow flow) throws Exception {
    StreamExecutionEnvironment env = CLUSTER.environment(setup);
    FlowJob.addTo(env, stage, flow, null);
    return CLUSTER.submit(env);
  }
}

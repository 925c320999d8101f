package io.flinktsp.cluster;

import static io.flinktsp.Bank.ACCOUNTS;
import static io.flinktsp.Bank.DEPOSIT;
import static io.flinktsp.cluster.BankJob.BOTH;
import static io.flinktsp.cluster.BankJob.DEPOSITS;
import static io.flinktsp.cluster.BankJob.deposit;
import static io.flinktsp.cluster.BankJob.summary;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.flinktsp.Bank.Deposit;
import io.flinktsp.TransactionalOperator;
import io.flinktsp.api.TspOptions;
import io.flinktsp.cluster.Setup.Backend;
import org.apache.flink.api.common.RuntimeExecutionMode;
import org.apache.flink.api.common.eventtime.WatermarkStrategy;
import org.apache.flink.core.execution.CheckpointingMode;
import org.apache.flink.runtime.jobgraph.JobGraph;
import org.apache.flink.streaming.api.datastream.DataStream;
import org.apache.flink.streaming.api.environment.StreamExecutionEnvironment;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;

/** Set-ups that could not give a serial result, and that show only once the job runs. */
class RefusalITCase {
  private static final Setup HEAP = Setup.on(Backend.HEAP);

  @AutoClose private static final Cluster CLUSTER = new Cluster(1, 4);
  @AutoClose private final Stage stage = new Stage();

  @ParameterizedTest
  @EnumSource(names = {"BATCH", "AUTOMATIC"})
  void batchModeIsRefusedHoweverItComesAbout(RuntimeExecutionMode mode) throws Exception {
    StreamExecutionEnvironment env = CLUSTER.environment(HEAP.withoutCheckpointing());
    attach(
        env.fromData(new Deposit("ann", 1))
            .assignTimestampsAndWatermarks(
                WatermarkStrategy.<Deposit>noWatermarks().withTimestampAssigner((d, old) -> 1)));
    env.setRuntimeMode(mode);

    assertThat(failureOf(env)).contains("'bank' cannot run in BATCH mode");
  }

  @Test
  void atLeastOnceIsRefusedWhenSetAfterTheBuild() throws Exception {
    StreamExecutionEnvironment env = DEPOSITS.addTo(CLUSTER.environment(HEAP), stage);
    env.enableCheckpointing(100, CheckpointingMode.AT_LEAST_ONCE);

    assertThat(failureOf(env)).contains("would run some transactions twice");
  }

  @Test
  void eventsWithoutTimestampsAreRefused() throws Exception {
    StreamExecutionEnvironment env = CLUSTER.environment(HEAP);
    attach(env.fromData(new Deposit("ann", 1)));

    assertThat(failureOf(env)).contains("function 'deposit' has no timestamp");
  }

  @Test
  void anOverriddenParallelismMayNotSplitTheTables() throws Exception {
    JobGraph graph = BOTH.addTo(CLUSTER.environment(HEAP), stage).getStreamGraph().getJobGraph();
    graph.getVertices().forEach(vertex -> vertex.setParallelism(2));

    try (Job job = CLUSTER.submit(graph)) {
      assertThat(job.awaitFailure()).contains("deployed with parallelism 2");
    }
  }

  @Test
  void anOptionInFlinksConfigurationFailsTheJobOnAnException() throws Exception {
    stage.play(deposit(null, 1, 1));

    assertThat(DEPOSITS.failure(CLUSTER, HEAP.set(TspOptions.FAIL_JOB_ON_EXCEPTION, true), stage))
        .contains("Function 'deposit' threw", "A key of table 'accounts' is null");
  }

  @Test
  void aSavepointWithoutCheckpointingIsDeclinedAndTheJobLivesOn() throws Exception {
    stage.play(deposit("ann", 1, 1));
    try (Job job = BOTH.start(CLUSTER, HEAP.withoutCheckpointing(), stage)) {
      assertThatThrownBy(job::savepoint)
          .hasStackTraceContaining("A savepoint of 'bank' needs exactly-once checkpointing");
      stage.play(deposit("ann", 2, 2));
      stage.end();
      job.awaitSuccess();
    }

    assertThat(summary(stage, "deposit")).containsExactly("COMMITTED 1", "COMMITTED 3");
  }

  @Test
  void aSingleTaskHasNothingToAlignAndNeedsNoCheckpointing() throws Exception {
    Setup setup = HEAP.withoutCheckpointing();
    String savepoint = DEPOSITS.runAndStop(CLUSTER, setup, stage, deposit("ann", 1, 1));
    DEPOSITS.runToEnd(CLUSTER, setup.from(savepoint), stage, deposit("ann", 2, 2));

    assertThat(summary(stage, "deposit")).containsExactly("COMMITTED 1", "COMMITTED 3");
  }

  private static void attach(DataStream<Deposit> deposits) {
    TransactionalOperator.builder("bank").tables(ACCOUNTS).input(deposits, DEPOSIT).build();
  }

  private String failureOf(StreamExecutionEnvironment env) throws Exception {
    stage.end();
    try (Job job = CLUSTER.submit(env)) {
      return job.awaitFailure();
    }
  }
}

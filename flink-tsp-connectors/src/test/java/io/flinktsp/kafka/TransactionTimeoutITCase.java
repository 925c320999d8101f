package io.flinktsp.kafka;

import static org.assertj.core.api.Assertions.assertThat;

import io.flinktsp.cluster.Cluster;
import io.flinktsp.cluster.Job;
import io.flinktsp.cluster.Setup;
import io.flinktsp.cluster.Stage;
import io.flinktsp.oracle.Cue;
import io.flinktsp.production.Metrics;
import java.time.Duration;
import java.util.concurrent.CountDownLatch;
import org.apache.flink.api.common.functions.MapFunction;
import org.apache.flink.api.common.typeinfo.Types;
import org.apache.flink.configuration.CheckpointingOptions;
import org.apache.flink.configuration.ExternalizedCheckpointRetention;
import org.apache.flink.runtime.state.FunctionInitializationContext;
import org.apache.flink.runtime.state.FunctionSnapshotContext;
import org.apache.flink.streaming.api.checkpoint.CheckpointedFunction;
import org.apache.flink.streaming.api.datastream.DataStream;
import org.apache.flink.streaming.api.environment.StreamExecutionEnvironment;
import org.apache.kafka.clients.consumer.ConsumerRecord;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.ExtendWith;

/** Kafka aborts a transaction that no checkpoint has committed in time. */
@ExtendWith(SharedBroker.class)
class TransactionTimeoutITCase {
  private static final Setup SETUP =
      Setup.on(Setup.Backend.HEAP)
          .set(CheckpointingOptions.CHECKPOINTING_TIMEOUT, Duration.ofSeconds(2));

  /** Shorter than any outage here, which lasts until the broker has acted. */
  private static final int SHORT_MILLIS = 3_000;

  @AutoClose private static final Cluster CLUSTER = Metrics.cluster();

  @AutoClose private final Stage stage = new Stage();
  private final Broker broker;

  TransactionTimeoutITCase(Broker broker) {
    this.broker = broker;
  }

  @Test
  void aJobWhoseCheckpointsDoNotCompleteFailsBeforeItsRecordsAreDropped() throws Exception {
    broker.createTopic("stalled", 1);
    Stall.holds = false;
    Setup tolerant = SETUP.set(CheckpointingOptions.TOLERABLE_FAILURE_NUMBER, 100);
    var env = CLUSTER.environment(tolerant);
    output("stalled", SHORT_MILLIS).write(lines(env), line -> null, Payments.text());
    stage.sink("other", stage.source(env, 1, Types.STRING).map(new Stall()));
    try (Job job = CLUSTER.submit(env)) {
      job.checkpoint();
      Stall.holds = true;
      job.await("a checkpoint to stall", () -> Stall.reached);
      stage.play(new Cue.Send(0, "one", 1));
      assertThat(job.awaitFailure())
          .contains(
              "No checkpoint has committed the records for topic 'stalled'",
              "transaction.timeout.ms");
    }
  }

  @Test
  void aTransactionThatTimesOutDuringAnOutageIsCountedAsLost() throws Exception {
    broker.createTopic("outage", 1);
    Setup retained =
        SETUP.set(
            CheckpointingOptions.EXTERNALIZED_CHECKPOINT_RETENTION,
            ExternalizedCheckpointRetention.RETAIN_ON_CANCELLATION);
    String checkpoint;
    try (Job job = start(retained, "outage", SHORT_MILLIS)) {
      job.checkpoint();
      CommitTrap.arm();
      stage.play(new Cue.Send(0, "lost", 1));
      job.await("a checkpoint that is not committed", CommitTrap::holdsCompletedCheckpoint);
      checkpoint = job.lastCheckpoint().getExternalPath();
    }
    assertThat(broker.settled("outage")).isEmpty();
    assertRestoreCounts(checkpoint, "outage", 1);
    assertThat(broker.settled("outage")).extracting(ConsumerRecord::value).containsExactly("after");
  }

  @Test
  void aTransactionThatWasCommittedBeforeTheRestoreRaisesNoAlarm() throws Exception {
    broker.createTopic("sound", 1);
    Setup rare =
        SETUP.set(CheckpointingOptions.MIN_PAUSE_BETWEEN_CHECKPOINTS, Duration.ofMinutes(5));
    String savepoint;
    try (Job job = start(rare, "sound", 900_000)) {
      job.checkpoint();
      stage.play(new Cue.Send(0, "before", 1));
      job.await("the record", () -> !broker.written("sound").isEmpty());
      savepoint = job.stopWithSavepoint();
    }
    assertRestoreCounts(savepoint, "sound", 0);
    assertThat(broker.settled("sound"))
        .extracting(ConsumerRecord::value)
        .containsExactly("before", "after");
  }

  private void assertRestoreCounts(String snapshot, String topic, long lost) throws Exception {
    try (Job job = start(Setup.on(Setup.Backend.HEAP).from(snapshot), topic, 900_000)) {
      stage.play(new Cue.Send(0, "after", 2));
      job.await(
          "the next commit",
          () ->
              broker.committed(topic).stream().anyMatch(record -> record.value().equals("after")));
      assertThat(Metrics.values(job.graph().getJobID(), "kafka.transactionsLost"))
          .containsExactly(lost);
      assertThat(Metrics.values(job.graph().getJobID(), "kafka.transactionsInDoubt"))
          .containsExactly(0L);
    }
  }

  private Job start(Setup setup, String topic, int timeoutMillis) throws Exception {
    var env = CLUSTER.environment(setup);
    output(topic, timeoutMillis)
        .write(CommitTrap.before(lines(env)), line -> null, Payments.text());
    return CLUSTER.submit(env);
  }

  private DataStream<String> lines(StreamExecutionEnvironment env) {
    return stage.source(env, 0, Types.STRING);
  }

  private KafkaOutput output(String topic, int timeoutMillis) {
    return KafkaOutput.to(
        broker.brokers().with("transaction.timeout.ms", "" + timeoutMillis), topic, "timeouts");
  }

  /** Stands for a slow upload in another part of the job. */
  private static final class Stall implements MapFunction<String, String>, CheckpointedFunction {
    private static final long serialVersionUID = 1L;
    static volatile boolean holds;
    static volatile boolean reached;

    @Override
    public String map(String line) {
      return line;
    }

    @Override
    public void initializeState(FunctionInitializationContext context) {}

    @Override
    public void snapshotState(FunctionSnapshotContext context) throws InterruptedException {
      if (holds) {
        reached = true;
        new CountDownLatch(1).await();
      }
    }
  }
}

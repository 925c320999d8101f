package io.flinktsp.kafka;

import static org.assertj.core.api.Assertions.assertThatCode;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.flinktsp.api.Change;
import io.flinktsp.cluster.Setup;
import java.time.Duration;
import java.util.List;
import org.apache.flink.api.common.typeinfo.Types;
import org.apache.flink.configuration.CheckpointingOptions;
import org.apache.flink.core.execution.CheckpointingMode;
import org.apache.flink.streaming.api.datastream.DataStream;
import org.apache.flink.streaming.api.environment.StreamExecutionEnvironment;
import org.junit.jupiter.api.Test;

/** Set-ups that are refused while the job is built, before any client exists. */
class RefusalTest {
  private static final Setup SETUP = Setup.on(Setup.Backend.HEAP);
  private static final Brokers BROKERS = Brokers.at("never contacted");

  @Test
  void anOutputNeedsExactlyOnceCheckpoints() {
    assertThatThrownBy(() -> write(BROKERS, SETUP.withoutCheckpointing()))
        .hasMessageContainingAll("'out'", "execution.checkpointing.interval");
    var atLeastOnce =
        SETUP.set(
            CheckpointingOptions.CHECKPOINTING_CONSISTENCY_MODE, CheckpointingMode.AT_LEAST_ONCE);
    assertThatThrownBy(() -> write(BROKERS, atLeastOnce)).hasMessageContaining("EXACTLY_ONCE");
    var noLastCheckpoint =
        SETUP.set(CheckpointingOptions.ENABLE_CHECKPOINTS_AFTER_TASKS_FINISH, false);
    assertThatThrownBy(() -> write(BROKERS, noLastCheckpoint))
        .hasMessageContaining("after-tasks-finish");
  }

  @Test
  void aCheckpointMustFitIntoTheTransactionTimeout() {
    Setup rare = SETUP.set(CheckpointingOptions.CHECKPOINTING_INTERVAL, Duration.ofMinutes(5));

    assertThatThrownBy(() -> write(BROKERS, rare))
        .hasMessageContainingAll("transaction.timeout.ms", "900000", "300000 ms", "600000 ms");
    assertThatCode(() -> write(BROKERS.with("transaction.timeout.ms", "900001"), rare))
        .doesNotThrowAnyException();
    assertThatThrownBy(() -> write(BROKERS.with("transaction.timeout.ms", "1 h"), SETUP))
        .hasMessage("transaction.timeout.ms is '1 h' but must be a number");
  }

  @Test
  void changesThatHaveLostTheirOrderAreRefused() {
    var env = new StreamExecutionEnvironment(SETUP.parallelism(2).configuration());
    var type = Change.type(Types.STRING, Types.STRING);
    DataStream<Change<String, String>> parallel =
        env.fromData(List.of(Change.of("k", null, "v", 1, 0, true, 1)), type)
            .filter(change -> true);

    assertThatThrownBy(
            () ->
                KafkaOutput.to(BROKERS, "out", "job")
                    .writeChanges(parallel, Payments.text(), Payments.text()))
        .hasMessageContaining("parallelism 1");
  }

  @Test
  void propertiesThatTheGuaranteesRestOnCannotBeSet() {
    assertThatThrownBy(() -> BROKERS.with("isolation.level", "read_uncommitted"))
        .hasMessageStartingWith("isolation.level cannot be set");
    assertThatThrownBy(() -> KafkaOutput.to(BROKERS, "out", " "))
        .hasMessage("transactionalIdPrefix is empty");
  }

  private static void write(Brokers brokers, Setup setup) {
    var env = new StreamExecutionEnvironment(setup.configuration());
    KafkaOutput.to(brokers, "out", "job")
        .write(env.fromData("a"), Payments.text(), Payments.text());
  }
}

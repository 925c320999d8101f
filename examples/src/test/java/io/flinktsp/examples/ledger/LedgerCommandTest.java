package io.flinktsp.examples.ledger;

import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.Map;
import org.apache.flink.configuration.CheckpointingOptions;
import org.apache.flink.configuration.Configuration;
import org.apache.flink.core.execution.CheckpointingMode;
import org.apache.flink.streaming.api.environment.StreamExecutionEnvironment;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** What the command does before a job starts. */
class LedgerCommandTest {
  @TempDir Path folder;

  @Test
  void badInputIsOneLineAndLeavesNoOutput() throws IOException {
    Path output = folder.resolve("out");
    Path noAmount = Files.writeString(folder.resolve("in.csv"), "time,from,to\n1,a,b\n");

    LedgerRun.of(output, "--input", "nowhere.csv").assertOneLineError(1, "nowhere.csv does not");
    LedgerRun.of(output, "--input", folder).assertOneLineError(1, "is a folder");
    LedgerRun.of(output, "--input", noAmount).assertOneLineError(1, "no column 'amount'");
    assertThat(output).doesNotExist();
  }

  @Test
  void badArgumentsAreOneLine() {
    Path output = folder.resolve("out");
    LedgerRun.of(output, "--workers", "0").assertOneLineError(2, "--workers");
    LedgerRun.of(output, "--rate", "0").assertOneLineError(2, "--rate");
    LedgerRun.of(output, "--columns", "payer=x").assertOneLineError(2, "payer");
  }

  @Test
  void aFolderInUseIsLeftAlone() throws IOException {
    Path mine = Files.writeString(folder.resolve("notes.txt"), "mine");

    LedgerRun.of(folder).assertOneLineError(1, "already in use");
    LedgerRun.of(mine).assertOneLineError(1, "is a file");
    assertThat(folder.toFile().list()).containsExactly("notes.txt");
  }

  @Test
  void aHeaderAloneGivesTwoEmptyFolders() throws IOException {
    Path input = Files.writeString(folder.resolve("in.csv"), "time,from,to,amount\n");
    LedgerRun run = LedgerRun.of(folder.resolve("out"), "--input", input);

    assertThat(run.statuses()).isEmpty();
    assertThat(run.balances()).isEmpty();
    assertThat(run.out()).startsWith("0 rows");
  }

  @Test
  void checkpointsAreExactlyOnceByDefault() {
    StreamExecutionEnvironment env = environmentWith(Map.of());

    assertThat(env.getCheckpointConfig().isCheckpointingEnabled()).isTrue();
    assertThat(env.getCheckpointConfig().getCheckpointingConsistencyMode())
        .isEqualTo(CheckpointingMode.EXACTLY_ONCE);
    assertThat(env.getParallelism()).isEqualTo(1);
  }

  @Test
  void defaultsGiveWayToSettingsEvenUnderOldKeys() {
    StreamExecutionEnvironment env =
        environmentWith(
            Map.of(
                "execution.checkpointing.interval", "100 ms",
                "state.checkpoints.dir", "file:///elsewhere",
                "parallelism.default", "3"));

    assertThat(env.getCheckpointInterval()).isEqualTo(100);
    assertThat(env.getConfiguration().get(CheckpointingOptions.MIN_PAUSE_BETWEEN_CHECKPOINTS))
        .isEqualTo(Duration.ZERO);
    assertThat(env.getConfiguration().get(CheckpointingOptions.CHECKPOINTS_DIRECTORY))
        .isEqualTo("file:///elsewhere");
    assertThat(env.getParallelism()).isEqualTo(3);
  }

  private StreamExecutionEnvironment environmentWith(Map<String, String> settings) {
    StreamExecutionEnvironment env = FlinkSettings.environment(Configuration.fromMap(settings));
    FlinkSettings.addJobDefaults(env, new OutputFolder(folder));
    return env;
  }
}

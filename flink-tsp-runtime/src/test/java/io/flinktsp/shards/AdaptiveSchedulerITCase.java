package io.flinktsp.shards;

import static org.assertj.core.api.Assertions.assertThat;

import io.flinktsp.cluster.Setup;
import io.flinktsp.cluster.Stage;
import io.flinktsp.oracle.Cue;
import io.flinktsp.oracle.Interpreter.Probe;
import io.flinktsp.oracle.SerialExecutor;
import io.flinktsp.oracle.Verdict;
import java.nio.file.Path;
import java.util.List;
import org.apache.flink.configuration.CheckpointingOptions;
import org.apache.flink.streaming.api.environment.StreamExecutionEnvironment;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class AdaptiveSchedulerITCase {
  @Test
  void shardsFollowTheTaskManagersThatComeAndGo(@TempDir Path checkpoints) throws Exception {
    List<Cue> script = Programs.script(41);
    Setup setup =
        Programs.shards(4)
            .parallelism(4)
            .unaligned(true)
            .restarts(Integer.MAX_VALUE)
            .set(CheckpointingOptions.CHECKPOINTS_DIRECTORY, checkpoints.toUri().toString());
    try (Stage stage = new Stage();
        ElasticCluster cluster = new ElasticCluster(2)) {
      cluster.submit(
          Programs.job(new StreamExecutionEnvironment(setup.configuration()), stage, Probe.NONE));
      cluster.awaitRunningShards(2);

      int[] sizes = {3, 2, 1};
      for (int step = 0; step < sizes.length; step++) {
        stage.play(Programs.part(script, 2 * step, 6));
        cluster.await("the sources to catch up", () -> stage.isRead(Programs.INPUTS));
        cluster.awaitCheckpoint();
        int restored = stage.restoredUnreleased();
        stage.play(Programs.part(script, 2 * step + 1, 6));
        if (step == 0) {
          cluster.addTaskManager();
        } else {
          cluster.removeTaskManager(step);
        }
        cluster.awaitRunningShards(sizes[step]);
        cluster.await("the sources to catch up", () -> stage.isRead(Programs.INPUTS));
        assertThat(stage.restoredUnreleased()).isGreaterThan(restored);
      }

      stage.end();
      cluster.awaitSuccess();
      Verdict.assertSame(stage.values(Programs.SINK), SerialExecutor.verdictsOf(script));
    }
  }
}

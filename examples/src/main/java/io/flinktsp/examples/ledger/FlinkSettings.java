package io.flinktsp.examples.ledger;

import java.time.Duration;
import org.apache.flink.configuration.CheckpointingOptions;
import org.apache.flink.configuration.ConfigOption;
import org.apache.flink.configuration.Configuration;
import org.apache.flink.configuration.CoreOptions;
import org.apache.flink.configuration.ExternalizedCheckpointRetention;
import org.apache.flink.configuration.JobManagerOptions;
import org.apache.flink.configuration.PipelineOptions;
import org.apache.flink.configuration.ReadableConfig;
import org.apache.flink.configuration.RestOptions;
import org.apache.flink.configuration.RestartStrategyOptions;
import org.apache.flink.configuration.StateRecoveryOptions;
import org.apache.flink.configuration.TaskManagerOptions;
import org.apache.flink.streaming.api.environment.LocalStreamEnvironment;
import org.apache.flink.streaming.api.environment.StreamExecutionEnvironment;

/** The ledger's defaults for Flink. Each gives way to the cluster's settings and to the user's. */
public final class FlinkSettings {
  private static final Duration CHECKPOINT_INTERVAL = Duration.ofSeconds(2);
  private static final String LOOPBACK = "127.0.0.1";

  private final ReadableConfig given;
  private final Configuration defaults = new Configuration();

  private FlinkSettings(ReadableConfig given) {
    this.given = given;
  }

  /** Returns the cluster's environment under {@code flink run}, and an embedded one otherwise. */
  public static StreamExecutionEnvironment environment(Configuration user) {
    var env = StreamExecutionEnvironment.getExecutionEnvironment(user);
    if (env instanceof LocalStreamEnvironment) {
      env.configure(new FlinkSettings(user).forEmbedded());
    }
    return env;
  }

  static boolean resumesEarlierRun(ReadableConfig config) {
    return config.getOptional(StateRecoveryOptions.SAVEPOINT_PATH).isPresent();
  }

  /** Makes a new run start from a savepoint. */
  static void startFrom(StreamExecutionEnvironment env, String savepoint) {
    env.configure(new Configuration().set(StateRecoveryOptions.SAVEPOINT_PATH, savepoint));
  }

  /** A job with no end can go on only from what it leaves behind. */
  static void retainCheckpoints(StreamExecutionEnvironment env) {
    FlinkSettings settings = new FlinkSettings(env.getConfiguration());
    settings.offer(
        CheckpointingOptions.EXTERNALIZED_CHECKPOINT_RETENTION,
        ExternalizedCheckpointRetention.RETAIN_ON_CANCELLATION);
    env.configure(settings.defaults);
  }

  static void addJobDefaults(StreamExecutionEnvironment env, OutputFolder output) {
    env.configure(new FlinkSettings(env.getConfiguration()).forJob(output));
  }

  private Configuration forJob(OutputFolder output) {
    // Every record of the job is immutable.
    offer(PipelineOptions.OBJECT_REUSE, true);
    if (offer(CheckpointingOptions.CHECKPOINTING_INTERVAL, CHECKPOINT_INTERVAL)) {
      // Shuffled input makes checkpoints large. They must leave time for the work.
      offer(CheckpointingOptions.MIN_PAUSE_BETWEEN_CHECKPOINTS, CHECKPOINT_INTERVAL);
    }
    // With no folder, Flink keeps checkpoints in the JobManager's memory and refuses those over 5
    // MB.
    offer(
        CheckpointingOptions.CHECKPOINTS_DIRECTORY,
        OutputFolder.forFlink(output.checkpoints()).toString());
    return defaults;
  }

  private Configuration forEmbedded() {
    offer(CoreOptions.DEFAULT_PARALLELISM, 1);
    offer(RestOptions.BIND_ADDRESS, LOOPBACK);
    offer(JobManagerOptions.BIND_HOST, LOOPBACK);
    offer(TaskManagerOptions.BIND_HOST, LOOPBACK);
    // Flink would retry for ever, and a full disk would look like a hang.
    if (offer(RestartStrategyOptions.RESTART_STRATEGY, "fixed-delay")) {
      offer(RestartStrategyOptions.RESTART_STRATEGY_FIXED_DELAY_ATTEMPTS, 2);
    }
    return defaults;
  }

  /** Sets a default, and tells whether it was needed. */
  private <T> boolean offer(ConfigOption<T> option, T value) {
    boolean unset = given.getOptional(option).isEmpty();
    if (unset) {
      defaults.set(option, value);
    }
    return unset;
  }
}

package io.flinktsp.cluster;

import java.time.Duration;
import org.apache.flink.configuration.CheckpointingOptions;
import org.apache.flink.configuration.ConfigOption;
import org.apache.flink.configuration.Configuration;
import org.apache.flink.configuration.CoreOptions;
import org.apache.flink.configuration.RestartStrategyOptions;
import org.apache.flink.configuration.StateBackendOptions;
import org.apache.flink.configuration.StateRecoveryOptions;

/** How a job runs. Immutable: each method returns a new set-up. */
public final class Setup {
  private final Configuration configuration;

  /** Flink's state backends. */
  public enum Backend {
    HEAP,
    ROCKSDB
  }

  private Setup(Configuration configuration) {
    this.configuration = configuration;
  }

  /** Starts with parallelism 1, frequent aligned checkpoints, and no restarts. */
  public static Setup on(Backend backend) {
    return new Setup(new Configuration())
        .set(StateBackendOptions.STATE_BACKEND, backend == Backend.HEAP ? "hashmap" : "rocksdb")
        .set(CheckpointingOptions.CHECKPOINTING_INTERVAL, Duration.ofMillis(100))
        .set(CheckpointingOptions.MIN_PAUSE_BETWEEN_CHECKPOINTS, Duration.ofMillis(50))
        .set(RestartStrategyOptions.RESTART_STRATEGY, "none")
        .parallelism(1);
  }

  public Setup parallelism(int parallelism) {
    return set(CoreOptions.DEFAULT_PARALLELISM, parallelism);
  }

  public Setup unaligned(boolean unaligned) {
    return set(CheckpointingOptions.ENABLE_UNALIGNED, unaligned);
  }

  /** Allows this many restarts and no more, so that an unplanned failure ends the job. */
  public Setup restarts(int restarts) {
    return set(RestartStrategyOptions.RESTART_STRATEGY, "fixed-delay")
        .set(RestartStrategyOptions.RESTART_STRATEGY_FIXED_DELAY_ATTEMPTS, restarts)
        .set(RestartStrategyOptions.RESTART_STRATEGY_FIXED_DELAY_DELAY, Duration.ZERO);
  }

  public Setup withoutCheckpointing() {
    Configuration copy = configuration();
    copy.removeConfig(CheckpointingOptions.CHECKPOINTING_INTERVAL);
    return new Setup(copy);
  }

  public Setup from(String savepoint) {
    return set(StateRecoveryOptions.SAVEPOINT_PATH, savepoint);
  }

  /** Sets any option of Flink or of the library. */
  public <T> Setup set(ConfigOption<T> option, T value) {
    return new Setup(configuration().set(option, value));
  }

  public Configuration configuration() {
    return new Configuration(configuration);
  }

  @Override
  public String toString() {
    return configuration.toString();
  }
}

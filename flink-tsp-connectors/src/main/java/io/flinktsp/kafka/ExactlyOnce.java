package io.flinktsp.kafka;

import org.apache.flink.configuration.CheckpointingOptions;
import org.apache.flink.core.execution.CheckpointingMode;
import org.apache.flink.streaming.api.environment.CheckpointConfig;
import org.apache.flink.streaming.api.environment.StreamExecutionEnvironment;
import org.apache.kafka.clients.producer.ProducerConfig;

/**
 * Refuses jobs in which a transactional sink would lose records, repeat them or never show them.
 */
final class ExactlyOnce {
  private ExactlyOnce() {}

  /**
   * Returns the age in milliseconds at which a transaction that is still open must fail the job.
   */
  static long require(StreamExecutionEnvironment env, String topic, long transactionTimeoutMillis) {
    CheckpointConfig checkpoints = env.getCheckpointConfig();
    if (!checkpoints.isCheckpointingEnabled()) {
      throw refusal(
          topic,
          "only a checkpoint commits records. Set %s before you add the output.",
          CheckpointingOptions.CHECKPOINTING_INTERVAL.key());
    }
    if (checkpoints.getCheckpointingConsistencyMode() != CheckpointingMode.EXACTLY_ONCE) {
      throw refusal(
          topic,
          "a failure would repeat records. Set %s to EXACTLY_ONCE.",
          CheckpointingOptions.CHECKPOINTING_CONSISTENCY_MODE.key());
    }
    if (!env.getConfiguration().get(CheckpointingOptions.ENABLE_CHECKPOINTS_AFTER_TASKS_FINISH)) {
      throw refusal(
          topic,
          "nothing would be committed once an input has ended. Set %s to true.",
          CheckpointingOptions.ENABLE_CHECKPOINTS_AFTER_TASKS_FINISH.key());
    }
    long gap =
        Math.max(checkpoints.getCheckpointInterval(), checkpoints.getMinPauseBetweenCheckpoints());
    if (transactionTimeoutMillis - gap <= checkpoints.getCheckpointTimeout()) {
      throw refusal(
          topic,
          "Kafka drops a transaction's records after %s, which is %s, but a checkpoint may start"
              + " after %s ms and take %s ms. Raise the first, or lower %s or %s.",
          ProducerConfig.TRANSACTION_TIMEOUT_CONFIG,
          transactionTimeoutMillis,
          gap,
          checkpoints.getCheckpointTimeout(),
          CheckpointingOptions.CHECKPOINTING_INTERVAL.key(),
          CheckpointingOptions.CHECKPOINTING_TIMEOUT.key());
    }
    // A tenth is left for a restart that must still commit. One slow checkpoint always has its
    // time.
    return Math.max(
        transactionTimeoutMillis - transactionTimeoutMillis / 10,
        gap + checkpoints.getCheckpointTimeout());
  }

  @SuppressWarnings("AnnotateFormatMethod") // The annotation is not among our dependencies.
  private static IllegalStateException refusal(String topic, String reason, Object... values) {
    return new IllegalStateException(
        "Topic '" + topic + "' cannot be written exactly once: " + reason.formatted(values));
  }
}

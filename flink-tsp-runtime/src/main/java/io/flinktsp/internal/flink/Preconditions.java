package io.flinktsp.internal.flink;

import io.flinktsp.api.TspOptions;
import io.flinktsp.internal.definition.Definition;
import org.apache.flink.api.common.RuntimeExecutionMode;
import org.apache.flink.configuration.CheckpointingOptions;
import org.apache.flink.configuration.ExecutionOptions;
import org.apache.flink.configuration.ReadableConfig;
import org.apache.flink.core.execution.CheckpointingMode;

/** Refuses set-ups in which the results would not be those of a serial run. */
final class Preconditions {
  private Preconditions() {}

  /** Called when the job is built, and again at its start, since settings can change between. */
  static void check(Definition definition, ReadableConfig job) {
    if (job.get(ExecutionOptions.RUNTIME_MODE) == RuntimeExecutionMode.BATCH) {
      throw batchMode(definition);
    }
    if (isCheckpointing(job) && !alignsBarriers(job)) {
      throw new IllegalStateException(
          "%s is AT_LEAST_ONCE, so '%s' would run some transactions twice after a failure. Set it to EXACTLY_ONCE."
              .formatted(
                  CheckpointingOptions.CHECKPOINTING_CONSISTENCY_MODE.key(), definition.name()));
    }
  }

  /** Called at the start only, since a job may turn checkpointing on after it has built us. */
  static void checkDeployment(Definition definition, ReadableConfig job, int shards, int tails) {
    check(definition, job);
    if (definition.settings().shards() == 1) {
      if (shards > 1) {
        throw new IllegalStateException(
            ("'%s' has one shard but was deployed with parallelism %d, which would split its tables."
                    + " Raise %s, or exempt it from parallelism overrides and autoscaling.")
                .formatted(definition.name(), shards, TspOptions.SHARDS.key()));
      }
    } else if (!alignsBarriers(job)) {
      throw new IllegalStateException(
          ("'%s' has several shards, which need exactly-once checkpointing: without it a savepoint"
                  + " can hold half a transaction. Set %s.")
              .formatted(definition.name(), CheckpointingOptions.CHECKPOINTING_INTERVAL.key()));
    } else if (tails < shards) {
      throw new IllegalStateException(
          ("'%s' was deployed with %d shards but %d tails. Give its tail the parallelism of its"
                  + " shard.")
              .formatted(definition.name(), shards, tails));
    }
  }

  static IllegalStateException batchMode(Definition definition) {
    return new IllegalStateException(
        "'%s' cannot run in BATCH mode, which drops keyed state from key to key. Set %s to STREAMING; bounded inputs work there too."
            .formatted(definition.name(), ExecutionOptions.RUNTIME_MODE.key()));
  }

  /** Without checkpointing, Flink lets records overtake the barrier of a savepoint. */
  static boolean alignsBarriers(ReadableConfig job) {
    return isCheckpointing(job)
        && job.get(CheckpointingOptions.CHECKPOINTING_CONSISTENCY_MODE)
            == CheckpointingMode.EXACTLY_ONCE;
  }

  private static boolean isCheckpointing(ReadableConfig job) {
    return job.getOptional(CheckpointingOptions.CHECKPOINTING_INTERVAL)
        .filter(interval -> interval.toMillis() > 0)
        .isPresent();
  }
}

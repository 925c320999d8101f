package io.flinktsp.api;

import org.apache.flink.configuration.ConfigOption;
import org.apache.flink.configuration.ConfigOptions;

/**
 * The library's settings. Set them on one operator's builder, or for all operators of a job in
 * Flink's configuration. None of them changes the order in which transactions take effect.
 */
public final class TspOptions {
  /** Over how many subtasks the tables are spread. More than one needs exactly-once checkpoints. */
  public static final ConfigOption<Integer> SHARDS =
      ConfigOptions.key("tsp.shards")
          .intType()
          .defaultValue(1)
          .withDescription(
              "Over how many subtasks the tables are spread, from 1 to 1024 and at most the job's"
                  + " max parallelism. More than one needs exactly-once checkpointing.");

  /** How many threads may run a shard's transactions at once, its own task thread included. */
  public static final ConfigOption<Integer> WORKERS =
      ConfigOptions.key("tsp.workers")
          .intType()
          .noDefaultValue()
          .withDescription(
              "How many threads may run a shard's transactions at once, from 1 to 1024."
                  + " The default is the number of cores of its TaskManager.");

  /** How the transactions that a watermark releases are spread over the workers. */
  public static final ConfigOption<Schedule> SCHEDULE =
      ConfigOptions.key("tsp.schedule")
          .enumType(Schedule.class)
          .defaultValue(Schedule.ADAPTIVE)
          .withDescription("How released transactions are spread over the workers.");

  /** Whether an exception in a function fails the job. An {@link Error} always does. */
  public static final ConfigOption<Boolean> FAIL_JOB_ON_EXCEPTION =
      ConfigOptions.key("tsp.fail-job-on-exception")
          .booleanType()
          .defaultValue(false)
          .withDescription(
              "Whether an exception in a function fails the job instead of only its transaction.");

  /** How many rows of each table a shard keeps in memory in front of RocksDB. */
  public static final ConfigOption<Integer> CACHE_ROWS =
      ConfigOptions.key("tsp.cache.rows")
          .intType()
          .defaultValue(100_000)
          .withDescription(
              "How many rows of each table a shard keeps in memory in front of RocksDB."
                  + " The heap backend holds all rows in memory and ignores this.");

  private TspOptions() {}

  /** The values of {@link #SCHEDULE}. Later releases may add to them. */
  public enum Schedule {
    /** Times the functions as they run, and calls in other workers when that pays. */
    ADAPTIVE,
    /** One transaction after another, on one thread. */
    SERIAL,
    /** Always on all workers, along the rows' operation chains. */
    CHAINS
  }
}

package io.flinktsp.internal.definition;

import io.flinktsp.api.TspOptions;
import java.io.Serializable;
import org.apache.flink.configuration.ConfigOption;
import org.apache.flink.configuration.Configuration;
import org.apache.flink.configuration.ReadableConfig;
import org.jspecify.annotations.Nullable;

/**
 * The values of {@link TspOptions} for one operator.
 *
 * @param workers empty for as many as the TaskManager has cores
 */
public record Settings(
    int shards,
    @Nullable Integer workers,
    TspOptions.Schedule schedule,
    boolean failJobOnException,
    int cacheRows)
    implements Serializable {
  private static final int MAX_SHARDS = 1024;
  private static final int MAX_WORKERS = 1024;
  private static final int MAX_CACHE_ROWS = 1 << 28;

  /** Reads and checks the options, of which an operator's own go before the job's. */
  public static Settings of(Configuration own, ReadableConfig job) {
    return new Settings(
        inRange(TspOptions.SHARDS, get(TspOptions.SHARDS, own, job), MAX_SHARDS),
        own.getOptional(TspOptions.WORKERS)
            .or(() -> job.getOptional(TspOptions.WORKERS))
            .map(workers -> inRange(TspOptions.WORKERS, workers, MAX_WORKERS))
            .orElse(null),
        get(TspOptions.SCHEDULE, own, job),
        get(TspOptions.FAIL_JOB_ON_EXCEPTION, own, job),
        inRange(TspOptions.CACHE_ROWS, get(TspOptions.CACHE_ROWS, own, job), MAX_CACHE_ROWS));
  }

  /** Returns how many workers a shard on this machine has. */
  public int workersHere() {
    if (schedule == TspOptions.Schedule.SERIAL) {
      return 1;
    }
    return workers != null ? workers : Runtime.getRuntime().availableProcessors();
  }

  private static <T> T get(ConfigOption<T> option, Configuration own, ReadableConfig job) {
    return own.getOptional(option).orElseGet(() -> job.get(option));
  }

  private static int inRange(ConfigOption<Integer> option, int value, int max) {
    if (value < 1 || value > max) {
      throw new IllegalArgumentException(
          "%s is %d but must be from 1 to %d".formatted(option.key(), value, max));
    }
    return value;
  }
}

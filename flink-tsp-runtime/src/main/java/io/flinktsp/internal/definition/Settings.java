package io.flinktsp.internal.definition;

import io.flinktsp.api.TspOptions;
import io.flinktsp.internal.coprocessor.Coprocessor;
import io.flinktsp.internal.coprocessor.NumaPolicy;
import io.flinktsp.internal.numa.Machine;
import java.io.Serializable;
import java.time.Duration;
import java.util.List;
import java.util.Optional;
import org.apache.flink.configuration.ConfigOption;
import org.apache.flink.configuration.Configuration;
import org.apache.flink.configuration.MemorySize;
import org.apache.flink.configuration.ReadableConfig;
import org.apache.flink.util.TimeUtils;
import org.jspecify.annotations.Nullable;

/** The values of {@link TspOptions} for one operator. Where one is null, the option is not set. */
public record Settings(
    int shards,
    int changesParallelism,
    @Nullable Integer workers,
    TspOptions.Schedule schedule,
    Graph graph,
    TspOptions.Grouping grouping,
    NumaPolicy numa,
    Hbm hbm,
    boolean failJobOnException,
    boolean refuseKryo,
    int cacheRows,
    Time time,
    Memory memory,
    int maxKeys,
    long maxRowBytes,
    int maxTransactionRows,
    long maxTransactionBytes,
    int hotKeys,
    long warnAfterMillis,
    List<Place> failEvents)
    implements Serializable {
  // For the messages of code that imports nothing from Flink.
  public static final String TRANSACTION_ROWS_KEY = TspOptions.MAX_TRANSACTION_ROWS.key();
  public static final String TRANSACTION_SIZE_KEY = TspOptions.MAX_TRANSACTION_SIZE.key();

  private static final int MAX_SHARDS = 1024;
  private static final int MAX_WORKERS = 1024;
  private static final int MAX_CACHE_ROWS = 1 << 28;
  private static final int MAX_KEYS = 10_000_000;
  private static final long MAX_ROW_BYTES = 1L << 30;
  private static final MemorySize MAX_TRANSACTION_SIZE = new MemorySize(1L << 40);
  private static final int MAX_HOT_KEYS = 100;
  private static final MemorySize MAX_BANDWIDTH = new MemorySize(10_000L << 30);
  private static final Duration MIN_DURATION = Duration.ofMillis(10);
  private static final Duration MAX_DURATION = Duration.ofDays(365);

  /** Reads and checks the options, of which an operator's own go before the job's. */
  public static Settings of(Configuration own, ReadableConfig job) {
    Source options = new Source(own, job);
    return new Settings(
        options.get(TspOptions.SHARDS, 1, MAX_SHARDS),
        options.get(TspOptions.CHANGES_PARALLELISM, 1, MAX_SHARDS),
        options.find(TspOptions.WORKERS, 1, MAX_WORKERS).orElse(null),
        options.get(TspOptions.SCHEDULE),
        new Graph(
            options.find(TspOptions.GRAPH_EXPLORATION).orElse(null),
            options.find(TspOptions.GRAPH_UNIT).orElse(null),
            options.find(TspOptions.GRAPH_ABORTS).orElse(null)),
        options.get(TspOptions.GROUPING),
        new NumaPolicy(options.get(TspOptions.NUMA_SHARING), options.get(TspOptions.NUMA_PINNING)),
        new Hbm(
            options.find(TspOptions.HBM_NODES).map(List::copyOf).orElse(null),
            options.find(TspOptions.HBM_LIMIT).map(MemorySize::getBytes).orElse(null),
            options.get(TspOptions.HBM_URGENT_RESERVE, 0.0, 1.0),
            options
                .find(TspOptions.HBM_DRAM_BANDWIDTH, MemorySize.ofMebiBytes(1), MAX_BANDWIDTH)
                .map(MemorySize::getBytes)
                .orElse(null)),
        options.get(TspOptions.FAIL_JOB_ON_EXCEPTION),
        options.get(TspOptions.REFUSE_KRYO),
        options.get(TspOptions.CACHE_ROWS, 1, MAX_CACHE_ROWS),
        new Time(
            options.get(TspOptions.ORDER) == TspOptions.Order.ARRIVAL,
            options.get(TspOptions.LATENCY_TARGET, Duration.ofMillis(1), MAX_DURATION).toMillis(),
            options
                .find(TspOptions.QUIET_WAIT, MIN_DURATION, MAX_DURATION)
                .map(Duration::toMillis)
                .orElse(null),
            options.get(TspOptions.RUN_LATE_EVENTS),
            options.find(TspOptions.FRONTIER_RESET).orElse(null)),
        new Memory(
            options.bytes(TspOptions.UNRELEASED_MEMORY),
            options.bytes(TspOptions.CACHE_MEMORY),
            options.bytes(TspOptions.WAVE_MEMORY)),
        options.get(TspOptions.MAX_KEYS, 1, MAX_KEYS),
        options
            .get(TspOptions.MAX_ROW_SIZE, new MemorySize(1024), new MemorySize(MAX_ROW_BYTES))
            .getBytes(),
        options.get(TspOptions.MAX_TRANSACTION_ROWS, 1, Integer.MAX_VALUE),
        options
            .get(TspOptions.MAX_TRANSACTION_SIZE, new MemorySize(1024), MAX_TRANSACTION_SIZE)
            .getBytes(),
        options.get(TspOptions.HOT_KEYS, 0, MAX_HOT_KEYS),
        options.get(TspOptions.WARN_AFTER, MIN_DURATION, MAX_DURATION).toMillis(),
        options.find(TspOptions.FAIL_EVENTS).orElse(List.of()).stream().map(Place::parse).toList());
  }

  /** Returns how many workers a shard on this machine has. */
  public int workersHere() {
    if (schedule == TspOptions.Schedule.SERIAL) {
      return 1;
    }
    // The JVM misses the quota of a control group above its own, but knows its own flags.
    return workers != null
        ? workers
        : Math.min(Machine.local().cores(), Runtime.getRuntime().availableProcessors());
  }

  /** Joins the pool with the given id, with a helper for each worker but the caller. */
  public Coprocessor joinPool(String id, ClassLoader classLoader) {
    return Coprocessor.acquire(id, workersHere() - 1, numa, classLoader);
  }

  /** A shard's budgets. Those that are not set follow the heap of a JVM with so many slots. */
  public record Memory(
      @Nullable Long unreleasedBytes, @Nullable Long cacheBytes, @Nullable Long waveBytes)
      implements Serializable {
    public long unreleasedBytesHere(int slots) {
      return orShare(unreleasedBytes, 8, slots);
    }

    /** Returns the budget of a {@code SpillFile}. */
    public long spillBytesHere(int slots) {
      return unreleasedBytesHere(slots) / 2;
    }

    public long cacheBytesHere(int slots) {
      return orShare(cacheBytes, 4, slots);
    }

    public long waveBytesHere(int slots) {
      return orShare(waveBytes, 64, slots);
    }

    private static long orShare(@Nullable Long set, int parts, int slots) {
      return set != null ? set : Runtime.getRuntime().maxMemory() / parts / slots;
    }
  }

  /** The dimensions of a graph schedule that the user has fixed. */
  public record Graph(
      TspOptions.@Nullable Exploration exploration,
      TspOptions.@Nullable Unit unit,
      TspOptions.@Nullable Aborts aborts)
      implements Serializable {}

  /** How high-bandwidth memory is found and shared. */
  public record Hbm(
      @Nullable List<Integer> nodes,
      @Nullable Long limitBytes,
      double urgentReserve,
      @Nullable Long dramBytesPerSecond)
      implements Serializable {
    public long limitOrAll() {
      return limitBytes != null ? limitBytes : Long.MAX_VALUE;
    }
  }

  /** The options that bear on timestamps and watermarks. */
  public record Time(
      boolean byArrival,
      long latencyTargetMillis,
      @Nullable Long quietWaitMillis,
      boolean runLateEvents,
      @Nullable Long frontierReset)
      implements Serializable {}

  private record Source(Configuration own, ReadableConfig job) {
    <T> Optional<T> find(ConfigOption<T> option) {
      return own.getOptional(option).or(() -> job.getOptional(option));
    }

    @Nullable Long bytes(ConfigOption<MemorySize> option) {
      return find(option).map(MemorySize::getBytes).orElse(null);
    }

    <T> T get(ConfigOption<T> option) {
      return find(option).orElse(option.defaultValue());
    }

    <T extends Comparable<T>> T get(ConfigOption<T> option, T min, T max) {
      return find(option, min, max).orElse(option.defaultValue());
    }

    <T extends Comparable<T>> Optional<T> find(ConfigOption<T> option, T min, T max) {
      Optional<T> value = find(option);
      if (value.isPresent() && (value.get().compareTo(min) < 0 || value.get().compareTo(max) > 0)) {
        throw new IllegalArgumentException(
            "%s is %s but must be from %s to %s"
                .formatted(option.key(), text(value.get()), text(min), text(max)));
      }
      return value;
    }

    private static String text(Object value) {
      return value instanceof Duration duration
          ? TimeUtils.formatWithHighestUnit(duration)
          : value.toString();
    }
  }
}

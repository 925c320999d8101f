package io.flinktsp.api;

import java.time.Duration;
import java.util.List;
import org.apache.flink.annotation.PublicEvolving;
import org.apache.flink.configuration.ConfigOption;
import org.apache.flink.configuration.ConfigOptions;
import org.apache.flink.configuration.MemorySize;

/**
 * The library's settings. Set them on one operator's builder, or for all operators of a job in
 * Flink's configuration.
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

  /** How many threads may run a shard's transactions at once. */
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

  /** How workers find what is ready in a wave's graph. Unless set, it is picked for each wave. */
  public static final ConfigOption<Exploration> GRAPH_EXPLORATION =
      ConfigOptions.key("tsp.graph.exploration")
          .enumType(Exploration.class)
          .noDefaultValue()
          .withDescription("How workers find what is ready in a wave's graph.");

  /** How much of a wave's graph a worker takes at once. Unless set, it is picked for each wave. */
  public static final ConfigOption<Unit> GRAPH_UNIT =
      ConfigOptions.key("tsp.graph.unit")
          .enumType(Unit.class)
          .noDefaultValue()
          .withDescription("How much of a wave's graph a worker takes at once.");

  /** What an abort does to a wave's graph. Unless set, it is picked for each wave. */
  public static final ConfigOption<Aborts> GRAPH_ABORTS =
      ConfigOptions.key("tsp.graph.aborts")
          .enumType(Aborts.class)
          .noDefaultValue()
          .withDescription("What an abort does to a wave's graph.");

  /** Which workers may take over each other's work. */
  public static final ConfigOption<Sharing> NUMA_SHARING =
      ConfigOptions.key("tsp.numa.sharing")
          .enumType(Sharing.class)
          .defaultValue(Sharing.SHARED_EVERYTHING)
          .withDescription("Which workers may take over each other's work.");

  /** What the library's own threads are pinned to. Flink's threads never are. */
  public static final ConfigOption<Pinning> NUMA_PINNING =
      ConfigOptions.key("tsp.numa.pinning")
          .enumType(Pinning.class)
          .defaultValue(Pinning.AUTO)
          .withDescription("What the library's own threads are pinned to.");

  /** The NUMA nodes that are high-bandwidth memory. Unless set, the firmware's figures decide. */
  public static final ConfigOption<List<Integer>> HBM_NODES =
      ConfigOptions.key("tsp.hbm.nodes")
          .intType()
          .asList()
          .noDefaultValue()
          .withDescription(
              "The NUMA nodes that are high-bandwidth memory. Unless set, the firmware's figures decide.");

  /** How much of each high-bandwidth node a job may hold on one TaskManager. Zero uses none. */
  public static final ConfigOption<MemorySize> HBM_LIMIT =
      ConfigOptions.key("tsp.hbm.limit")
          .memoryType()
          .noDefaultValue()
          .withDescription(
              "How much of each high-bandwidth node a job may hold on one TaskManager. Zero uses none.");

  /** The share of high-bandwidth memory that is kept for work that the output is waiting for. */
  public static final ConfigOption<Double> HBM_URGENT_RESERVE =
      ConfigOptions.key("tsp.hbm.urgent-reserve")
          .doubleType()
          .defaultValue(0.1)
          .withDescription(
              "The share of high-bandwidth memory, from 0 to 1, that is kept for work that the output is waiting for.");

  /** How much traffic in a second saturates a node's DRAM. Unless set, the firmware says. */
  public static final ConfigOption<MemorySize> HBM_DRAM_BANDWIDTH =
      ConfigOptions.key("tsp.hbm.dram-bandwidth")
          .memoryType()
          .noDefaultValue()
          .withDescription(
              "How much of the job's traffic in a second saturates a node's DRAM. Unless set, the firmware says.");

  /** How a wave is put in order, and its accesses into chains. The results are the same. */
  public static final ConfigOption<Grouping> GROUPING =
      ConfigOptions.key("tsp.grouping")
          .enumType(Grouping.class)
          .defaultValue(Grouping.AUTO)
          .withDescription("How a wave is put in order, and its accesses into chains.");

  /** Whether a stored type that falls to Kryo is refused when the job is built, or only logged. */
  public static final ConfigOption<Boolean> REFUSE_KRYO =
      ConfigOptions.key("tsp.refuse-kryo")
          .booleanType()
          .defaultValue(false)
          .withDescription(
              "Whether a type that is stored with Kryo, in whole or in part, is refused when the"
                  + " job is built. Otherwise it gets a warning.");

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
          .defaultValue(10_000_000)
          .withDescription(
              "The most rows of each table that a shard keeps in memory in front of RocksDB."
                  + " The heap backend holds all rows in memory and ignores this.");

  /** What gives a transaction its place in the serial order. */
  public static final ConfigOption<Order> ORDER =
      ConfigOptions.key("tsp.order")
          .enumType(Order.class)
          .defaultValue(Order.TIMESTAMP)
          .withDescription(
              "What gives a transaction its place in the serial order: its event's timestamp,"
                  + " or its arrival.");

  /** In arrival order, about how long an event may wait for its wave. */
  public static final ConfigOption<Duration> LATENCY_TARGET =
      ConfigOptions.key("tsp.latency-target")
          .durationType()
          .defaultValue(Duration.ofMillis(20))
          .withDescription(
              "In arrival order, about how long an event may wait for its wave. At least 1"
                  + " ms.");

  /**
   * How soon the last event completes when nothing follows it. An input that is silent for most of
   * this time is taken to have sent all its events so far, and one that it sends afterwards with an
   * earlier timestamp is late.
   */
  public static final ConfigOption<Duration> QUIET_WAIT =
      ConfigOptions.key("tsp.quiet-wait")
          .durationType()
          .noDefaultValue()
          .withDescription(
              "How soon the last event completes when nothing follows it, at least 10 ms."
                  + " Without this it waits for a watermark.");

  /** Whether late events run just above the watermark, {@linkplain Outcome#isLate marked}. */
  public static final ConfigOption<Boolean> RUN_LATE_EVENTS =
      ConfigOptions.key("tsp.run-late-events")
          .booleanType()
          .defaultValue(false)
          .withDescription(
              "Whether late events run just above the watermark, marked as late, instead of"
                  + " only being reported.");

  /**
   * A timestamp to move a restored frontier back to, after a wild watermark or a drained savepoint.
   * Each value acts once, so it may stay set. Events above it run again if they are sent again.
   */
  public static final ConfigOption<Long> FRONTIER_RESET =
      ConfigOptions.key("tsp.frontier-reset")
          .longType()
          .noDefaultValue()
          .withDescription(
              "A timestamp to move a restored frontier back to. Each value acts once.");

  /** How much heap a shard gives to unreleased transactions before it spills them. */
  public static final ConfigOption<MemorySize> UNRELEASED_MEMORY =
      ConfigOptions.key("tsp.unreleased.memory")
          .memoryType()
          .noDefaultValue()
          .withDescription(
              "How much heap a shard gives to unreleased transactions before it spills them to"
                  + " the state backend. The default is an eighth of its slot's share of the heap.");

  /** The most keys that one transaction may declare. */
  public static final ConfigOption<Integer> MAX_KEYS =
      ConfigOptions.key("tsp.limits.keys")
          .intType()
          .defaultValue(100_000)
          .withDescription("The most keys that one transaction may declare. One with more fails.");

  /** How many subtasks the change streams leave through. */
  @PublicEvolving
  public static final ConfigOption<Integer> CHANGES_PARALLELISM =
      ConfigOptions.key("tsp.changes.parallelism")
          .intType()
          .defaultValue(1)
          .withDescription(
              "How many subtasks the change streams leave through. With more than one, only the changes of each row are in the serial order.");

  /** The most bytes that a value may serialize to. */
  public static final ConfigOption<MemorySize> MAX_ROW_SIZE =
      ConfigOptions.key("tsp.limits.row-size")
          .memoryType()
          .defaultValue(MemorySize.ofMebiBytes(16))
          .withDescription(
              "The most bytes that a value may serialize to. A transaction that writes more"
                  + " fails.");

  /** The most rows that a transaction may use without having declared each. */
  @PublicEvolving
  public static final ConfigOption<Integer> MAX_TRANSACTION_ROWS =
      ConfigOptions.key("tsp.limits.transaction-rows")
          .intType()
          .defaultValue(1_000_000)
          .withDescription(
              "How often one transaction may read or write a row in a partitioned table, or in any"
                  + " table if its function declares nothing. One that goes on fails.");

  /** The most bytes that a transaction may write to such rows. */
  @PublicEvolving
  public static final ConfigOption<MemorySize> MAX_TRANSACTION_SIZE =
      ConfigOptions.key("tsp.limits.transaction-size")
          .memoryType()
          .defaultValue(MemorySize.ofMebiBytes(64))
          .withDescription(
              "The most bytes that one transaction may write to partitioned tables, or to any table"
                  + " if its function declares nothing. One that writes more fails.");

  /** How many of its hottest keys a shard shows in a metric. Keys may be personal data. */
  public static final ConfigOption<Integer> HOT_KEYS =
      ConfigOptions.key("tsp.metrics.hot-keys")
          .intType()
          .defaultValue(0)
          .withDescription(
              "How many of its hottest keys a shard shows in a metric, up to 100. Keys may be"
                  + " personal data.");

  /** How long a function may work on one event, or an input lack a watermark, without a warning. */
  public static final ConfigOption<Duration> WARN_AFTER =
      ConfigOptions.key("tsp.warn-after")
          .durationType()
          .defaultValue(Duration.ofSeconds(30))
          .withDescription(
              "How long a function may work on one event, or an input lack a watermark,"
                  + " without a warning in the log.");

  /**
   * Transactions and reads that are to fail without running, each as a failure or a warning has
   * named it.
   */
  @PublicEvolving
  public static final ConfigOption<List<String>> FAIL_EVENTS =
      ConfigOptions.key("tsp.fail-events")
          .stringType()
          .asList()
          .noDefaultValue()
          .withDescription(
              "Transactions and reads that fail without running, as FUNCTION@TIMESTAMP#CHECKSUM. Either of the last two parts may be left out.");

  /** How much heap the rows of all tables may take in front of RocksDB. */
  @PublicEvolving
  public static final ConfigOption<MemorySize> CACHE_MEMORY =
      ConfigOptions.key("tsp.cache.memory")
          .memoryType()
          .noDefaultValue()
          .withDescription(
              "Heap for the rows in front of RocksDB, of which each table gets an equal part. By default a quarter of a slot's share of the heap.");

  /**
   * How much heap a shard's output may take before it is emitted, and its input before it is read.
   */
  @PublicEvolving
  public static final ConfigOption<MemorySize> WAVE_MEMORY =
      ConfigOptions.key("tsp.wave.memory")
          .memoryType()
          .noDefaultValue()
          .withDescription(
              "Heap for the results and changes of a wave, beyond which it pauses to emit them. By default a 64th of a slot's share of the heap.");

  private TspOptions() {}

  /** The values of {@link #ORDER}. */
  public enum Order {
    /** By timestamp, then order key, then arrival. Inputs need timestamps and watermarks. */
    TIMESTAMP,
    /**
     * As events come, keeping each input partition's order. Timestamps, watermarks and order keys
     * are ignored, nothing is late, and outcomes are stamped with the time of arrival.
     */
    ARRIVAL
  }

  /** The values of {@link #SCHEDULE}. Later releases may add to them. */
  public enum Schedule {
    /** Times the functions as they run, and calls in other workers when that pays. */
    ADAPTIVE,
    /** One transaction after another, on one thread. */
    SERIAL,
    /** Always on all workers, along the graph of the wave's dependencies. */
    GRAPH
  }

  /** The values of {@link #GROUPING}. */
  public enum Grouping {
    /** By whichever of the two is measured to be faster. */
    AUTO,
    /** By a priority queue and a hash table, on the heap. */
    HASH,
    /**
     * By sorting key pointer arrays, off the heap and in high-bandwidth memory if there is some.
     */
    KPA
  }

  /** The values of {@link #GRAPH_EXPLORATION}. */
  public enum Exploration {
    /** The graph is cut into strata, and all workers finish one before they begin the next. */
    BREADTH_FIRST,
    /** Each worker has a share of each stratum, and waits only for what that share needs. */
    DEPTH_FIRST,
    /** Whoever finishes a unit tells those that depend on it. Idle workers steal. */
    NON_STRUCTURED
  }

  /** The values of {@link #GRAPH_UNIT}. */
  public enum Unit {
    /** One operation, or one whole transaction where that is not split. */
    OPERATION,
    /** All that is done to one row. Chains that need each other are merged. */
    CHAIN
  }

  /** The values of {@link #GRAPH_ABORTS}. A {@link Procedure} is never split and never redone. */
  public enum Aborts {
    /** Transactions are not split, and run on committed values only. An abort affects no other. */
    ISOLATED,
    /** Operations run ahead of earlier commits. An abort withdraws its values at once. */
    EAGER,
    /** All operations of the wave run first. Then aborts are dealt with, in one pass. */
    LAZY
  }

  /** The values of {@link #NUMA_SHARING}. */
  public enum Sharing {
    /** Each worker runs only what belongs to its own rows. */
    SHARED_NOTHING,
    /** An idle worker helps those on its own socket. */
    SHARED_PER_SOCKET,
    /** An idle worker helps any other, the nearest first. */
    SHARED_EVERYTHING
  }

  /** The values of {@link #NUMA_PINNING}. Where pinning is unavailable, all mean {@link #NONE}. */
  public enum Pinning {
    /** Each helper stays on one NUMA node, if the process may run on several. */
    AUTO,
    /** Each helper stays on one CPU. For a job that has the machine to itself. */
    CORE,
    /** The system moves helpers as it likes, and the machine counts as one node. */
    NONE
  }
}

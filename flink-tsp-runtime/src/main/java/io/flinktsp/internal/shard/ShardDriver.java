package io.flinktsp.internal.shard;

import io.flinktsp.internal.definition.Definition;
import io.flinktsp.internal.definition.Serializers;
import io.flinktsp.internal.exchange.LoopMessage;
import io.flinktsp.internal.exchange.Neighbours;
import io.flinktsp.internal.key.Placement;
import io.flinktsp.internal.order.Backlog;
import io.flinktsp.internal.order.Post;
import io.flinktsp.internal.order.ShardInput;
import io.flinktsp.internal.schedule.Schedule;
import io.flinktsp.internal.store.SpillFile;
import java.util.UUID;
import java.util.concurrent.Executor;
import java.util.function.IntFunction;
import java.util.function.LongSupplier;
import org.apache.flink.api.common.serialization.SerializerConfig;
import org.apache.flink.api.common.typeutils.TypeSerializer;
import org.jspecify.annotations.Nullable;

/**
 * Puts a shard's parts together, and takes them through its input one step at a time. The operator,
 * the test driver, the simulation and the engine benchmark all run a shard through this class.
 *
 * <p>One thread, the host's, makes all calls. None of them waits for a message or for the runner,
 * and the runner and the clock come from the host, so a seed can decide every interleaving. A host
 * keeps to three rules:
 *
 * <ol>
 *   <li>After it has passed in input, or has been {@linkplain ShardHost#wake woken}, it calls
 *       {@link #step} until that returns false.
 *   <li>It may read more input between those steps, but only while the driver {@linkplain
 *       #wantsInput wants input}. That is what bounds the input that is parked here.
 *   <li>At a barrier and at the end of the input it reads nothing until the driver {@linkplain
 *       #isIdle is idle}. Only then may it save the shard or look at its rows.
 * </ol>
 */
public final class ShardDriver implements AutoCloseable {
  private final Engine engine;
  private final Backlog backlog;
  private final Shard shard;
  private final Inbox inbox;
  private final InputQueue queue;
  private final Intake intake;

  /** Null with one shard. */
  private final @Nullable DistributedWaves distributed;

  private ShardDriver(Builder parts, ShardHost host) throws Exception {
    Definition definition = parts.definition;
    Neighbours peers = parts.peers;
    backlog =
        new Backlog(new Serializers(definition, parts.config), parts.store, parts.backlogBytes);
    engine =
        new Engine(
            definition,
            parts.config,
            parts.classLoader,
            parts.poolId,
            parts.store,
            parts.schedules);
    if (parts.spilling != null) {
      engine.spillTo(parts.spilling.file, parts.spilling.rows);
    }
    distributed =
        peers == null
            ? null
            : new DistributedWaves(engine, backlog, peers, parts.roundSize, parts.clockNanos);
    WaveSource waves = distributed != null ? distributed : new LocalWaves(engine, backlog);
    shard = new Shard(definition, engine, waves, parts.store, host);
    shard.timeBy(parts.clockNanos);
    shard.limitWavesTo(parts.waveBytes);
    if (!definition.observers().isEmpty()) {
      Definition own = definition.copy(parts.classLoader);
      shard.reportBy(
          new Reporter(
              own,
              new Serializers(own, parts.config),
              peers,
              parts.mergers,
              engine.declarers().activity()));
    }
    inbox = new Inbox(engine.tables(), host::wake);
    queue = new InputQueue(shard, backlog, this::stepShard, parts.clockNanos, host);
    if (definition.settings().time().byArrival()) {
      shard.aimWavesAt(definition.settings().time().latencyTargetMillis());
      intake = queue; // A router sizes its batches by how long they hold it up.
    } else if (peers != null) {
      intake = new ReadAhead(queue, backlog, statistics(), parts.waveBytes);
    } else if (parts.runner != null) {
      intake =
          new Overlap(queue, shard, backlog, statistics(), parts.runner, host, parts.waveBytes);
    } else {
      intake = queue;
    }
  }

  /** Begins with a single shard that has no runner, and the system's clock. */
  public static Builder builder(
      Definition definition, SerializerConfig config, ClassLoader classLoader, ShardStore store) {
    return new Builder(definition, config, classLoader, store);
  }

  /** Opens the functions. What the store has restored is read by the first steps. */
  public void open() throws Exception {
    shard.open();
  }

  /** Takes a record, which later steps give to the shard. */
  public void accept(ShardInput input) {
    intake.accept(input);
  }

  /** Takes a watermark. Later steps run what it releases, and then pass it on. */
  public void advance(long watermark) {
    intake.advance(watermark);
  }

  /**
   * Does the next piece of work, which is at most a wave. Returns false if there is none: either
   * the driver is idle, or it will wake the host when it can go on.
   */
  public boolean step() throws Exception {
    return intake.step();
  }

  /** Steps until there is no work, which leaves a shard with neither peers nor a runner idle. */
  public void stepWhilePossible() throws Exception {
    boolean worked = true;
    while (worked) {
      worked = step();
    }
  }

  /** Tells whether the host may read more input. Then the driver is idle, or nothing is spilled. */
  public boolean wantsInput() {
    return intake.wantsInput();
  }

  /** Tells whether the shard has had all input, is settled, and all its output is emitted. */
  public boolean isIdle() {
    return intake.isIdle();
  }

  /** Returns where the messages of the other shards go. Any thread may add to it. */
  public Inbox inbox() {
    return inbox;
  }

  /** Returns how many transactions one watermark should release at most. */
  public long strideTransactions() {
    return queue.stride().transactions();
  }

  /** Returns what this shard has had to do with the others. */
  public ExchangeStatistics exchange() {
    return distributed == null ? ExchangeStatistics.NONE : distributed.statistics();
  }

  /** Returns null with one shard. */
  public @Nullable Waits waits() {
    return distributed == null ? null : distributed.waits();
  }

  public ShardStatistics statistics() {
    return shard.statistics();
  }

  public Shard shard() {
    return shard;
  }

  public Engine engine() {
    return engine;
  }

  public Backlog backlog() {
    return backlog;
  }

  /** Call once the runner, if there is one, has stopped. */
  @Override
  public void close() throws Exception {
    shard.close();
  }

  /**
   * Passes an unsettled shard a message, or else steps it. What it waits for is at or below its own
   * frontier, which every other shard reaches without its help.
   */
  private boolean stepShard() throws Exception {
    if (distributed == null) {
      return shard.step();
    }
    LoopMessage message = inbox.poll();
    if (message == null) {
      if (shard.step() || shard.isSettled()) {
        return true;
      }
      message = inbox.pollOrWakeLater();
    }
    if (message != null) {
      distributed.receive(message);
    }
    return message != null;
  }

  private record Spilling(SpillFile file, IntFunction<TypeSerializer<Object>> rows) {}

  /** What differs from host to host. */
  public static final class Builder {
    private final Definition definition;
    private final SerializerConfig config;
    private final ClassLoader classLoader;
    private final ShardStore store;
    private String poolId = UUID.randomUUID().toString();
    private Engine.ScheduleFactory schedules = Schedule::of;
    private LongSupplier clockNanos = System::nanoTime;
    private long backlogBytes = Long.MAX_VALUE;
    private long waveBytes = Long.MAX_VALUE;
    private int mergers = 1;
    private int roundSize = DistributedWaves.ROUND_SIZE;
    private @Nullable Neighbours peers;
    private @Nullable Executor runner;
    private @Nullable Spilling spilling;

    private Builder(
        Definition definition, SerializerConfig config, ClassLoader classLoader, ShardStore store) {
      this.definition = definition;
      this.config = config;
      this.classLoader = classLoader;
      this.store = store;
    }

    /** Shares helper threads with the shards that have the same id. */
    public Builder poolId(String id) {
      poolId = id;
      return this;
    }

    public Builder schedules(Engine.ScheduleFactory factory) {
      schedules = factory;
      return this;
    }

    public Builder clockNanos(LongSupplier clock) {
      clockNanos = clock;
      return this;
    }

    /** Spills unreleased transactions to the store once they take more memory than this. */
    public Builder backlogBytes(long bytes) {
      backlogBytes = bytes;
      return this;
    }

    /** Bounds the outputs that wait to be emitted, and the input that is parked. */
    public Builder waveBytes(long bytes) {
      waveBytes = bytes;
      return this;
    }

    /**
     * Bounds the rows that come from other shards and the events that are scheduled. Takes, by
     * table, the serializer of what is held for a row. The host closes the file.
     */
    public Builder spillTo(SpillFile file, IntFunction<TypeSerializer<Object>> rows) {
      spilling = new Spilling(file, rows);
      return this;
    }

    /** Makes this one shard among several, which sends to the others through the post. */
    public Builder peers(int self, Placement placement, Post<LoopMessage> post) {
      peers = new Neighbours(self, placement, post);
      return this;
    }

    /** Spreads the changes over so many mergers, by their keys. The first gets all else. */
    public Builder mergers(int count) {
      mergers = count;
      return this;
    }

    /** Sets how many transactions a shard with peers takes from its backlog at once. */
    public Builder roundSize(int transactions) {
      roundSize = transactions;
      return this;
    }

    /**
     * Offers a single shard a runner to {@linkplain Overlap overlap} with. It must run its tasks
     * one at a time and in order, and the store's tables must have all their rows in memory.
     */
    public Builder runner(Executor executor) {
      runner = executor;
      return this;
    }

    /** Makes a driver, which is then {@linkplain ShardDriver#open opened}. */
    public ShardDriver build(ShardHost host) throws Exception {
      return new ShardDriver(this, host);
    }
  }
}

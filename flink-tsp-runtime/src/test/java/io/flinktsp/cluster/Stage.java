package io.flinktsp.cluster;

import io.flinktsp.oracle.Cue;
import java.io.Serializable;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.UUID;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.atomic.AtomicInteger;
import org.apache.flink.api.common.eventtime.WatermarkStrategy;
import org.apache.flink.api.common.typeinfo.TypeInformation;
import org.apache.flink.api.common.typeinfo.Types;
import org.apache.flink.streaming.api.datastream.DataStream;
import org.apache.flink.streaming.api.environment.StreamExecutionEnvironment;

/**
 * Where a test meets its job: it feeds the sources a script, arms failures, and sees what the sinks
 * hold. Tasks that deserialize a stage get the test's own instance. It may outlive a job, as a
 * message queue does, so that another can go on from a savepoint.
 */
public final class Stage implements Serializable, AutoCloseable {
  private static final long serialVersionUID = 1L;
  private static final Map<UUID, Stage> OPEN = new ConcurrentHashMap<>();

  private final UUID id = UUID.randomUUID();
  private final transient Map<String, List<?>> sinks = new ConcurrentHashMap<>();

  /** For each lane that a live source reader holds, the index of its next cue. */
  private final transient Map<String, Integer> positions = new ConcurrentHashMap<>();

  private final transient AtomicInteger restoredUnreleased = new AtomicInteger();

  // Guarded by this.
  private final transient List<Cue> script = new ArrayList<>();
  private transient CompletableFuture<Void> change = new CompletableFuture<>();
  private transient boolean ended;
  private transient Place armed;
  private transient int countdown;

  /** Where a failure can strike. */
  public enum Place {
    SOURCE,
    PRE_PROCESS,
    STATE_ACCESS,
    POST_PROCESS,
    SINK,
    SNAPSHOT,
    CHECKPOINT_COMPLETE
  }

  /** A record as it reached a sink, with the last watermark before it. */
  public record Received<T>(T value, long timestamp, long watermark) {}

  public Stage() {
    OPEN.put(id, this);
  }

  /** Adds a checkpointed source, at the job's parallelism, of the script's events for one input. */
  public <T> DataStream<T> source(
      StreamExecutionEnvironment env, int input, TypeInformation<T> type) {
    String name = "source " + input;
    return env.fromSource(
            new ScriptSource<>(this, input, type.getTypeClass()),
            WatermarkStrategy.noWatermarks(),
            name,
            type)
        .uid(name);
  }

  /** Adds an exactly-once sink. What it has received is its state, and rolls back with the job. */
  public <T> void sink(String name, DataStream<T> stream) {
    stream
        .transform(name, Types.VOID, new CollectingSink<>(this, name, stream.getType()))
        .uid("sink " + name)
        .setParallelism(1);
  }

  /** Appends to the script. */
  public void play(List<? extends Cue> cues) {
    announce(() -> script.addAll(cues));
  }

  public void play(Cue... cues) {
    play(List.of(cues));
  }

  /** Lets the sources finish at the end of the script. */
  public void end() {
    announce(() -> ended = true);
  }

  /** Tells whether the given number of sources have sent all of the script so far. */
  public synchronized boolean isRead(int sources) {
    return positions.values().stream().filter(next -> next == script.size()).count()
        == (long) sources * ScriptSource.LANES;
  }

  @SuppressWarnings("unchecked") // The test knows what it sent there.
  public <T> List<Received<T>> received(String sink) {
    return List.copyOf((List<Received<T>>) sinks.getOrDefault(sink, List.of()));
  }

  public <T> List<T> values(String sink) {
    return this.<T>received(sink).stream().map(Received::value).toList();
  }

  /** Makes the given pass of a place from now on throw, once. */
  public synchronized void arm(Place place, int pass) {
    armed = place;
    countdown = pass;
  }

  public synchronized boolean isArmed() {
    return armed != null;
  }

  /** Called by the job at each place. */
  public synchronized void pass(Place place) {
    if (place == armed && --countdown == 0) {
      armed = null;
      throw new InjectedFailure(place);
    }
  }

  /**
   * Counts, over all restores, events that the sources will not send again although no watermark of
   * theirs had reached them. These can have an outcome only if the snapshot held them.
   */
  public int restoredUnreleased() {
    return restoredUnreleased.get();
  }

  @Override
  public void close() {
    OPEN.remove(id);
  }

  /** Returns null beyond the script so far. */
  synchronized Cue cue(int index) {
    return index < script.size() ? script.get(index) : null;
  }

  synchronized boolean endsAt(int index) {
    return ended && index == script.size();
  }

  synchronized CompletableFuture<Void> whenAvailable(int index) {
    return ended || index < script.size() ? CompletableFuture.completedFuture(null) : change;
  }

  Map<String, Integer> positions() {
    return positions;
  }

  void noteRestoredUnreleased() {
    restoredUnreleased.incrementAndGet();
  }

  void show(String sink, List<?> received) {
    sinks.put(sink, received);
  }

  private void announce(Runnable edit) {
    CompletableFuture<Void> awaited;
    synchronized (this) {
      edit.run();
      awaited = change;
      change = new CompletableFuture<>();
    }
    awaited.complete(null);
  }

  private Object readResolve() {
    return OPEN.get(id);
  }

  /** An Error, so that it fails the job from inside a transaction function too. */
  private static final class InjectedFailure extends Error {
    private static final long serialVersionUID = 1L;

    InjectedFailure(Place place) {
      super("Injected at " + place);
    }
  }
}

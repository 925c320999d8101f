package io.flinktsp.internal.shard;

import static java.util.Objects.requireNonNull;

import io.flinktsp.api.Outcome;
import io.flinktsp.api.TspOptions;
import io.flinktsp.internal.definition.Definition;
import io.flinktsp.internal.order.Backlog;
import io.flinktsp.internal.order.Bundle;
import io.flinktsp.internal.order.HeldBytes;
import io.flinktsp.internal.order.ReadRequest;
import io.flinktsp.internal.order.Refusal;
import io.flinktsp.internal.order.ShardInput;
import io.flinktsp.internal.order.Stub;
import io.flinktsp.internal.order.Wave;
import io.flinktsp.internal.store.Seeding;
import io.flinktsp.internal.store.TableStore;
import io.flinktsp.internal.window.grouping.KpaGrouping;
import java.util.List;
import java.util.concurrent.TimeUnit;
import java.util.function.LongSupplier;
import org.jspecify.annotations.Nullable;

/**
 * Takes bundles, and runs their transactions in the serial order as the frontier passes them.
 *
 * <p>One thread at a time makes all calls. After {@link #open} and {@link #advance} it {@linkplain
 * #step steps} until the shard {@linkplain #isSettled is settled}, and only then passes it anything
 * more. The rows of a settled shard are exactly those of a serial run up to the frontier, so a
 * snapshot has nothing to wait for.
 */
public final class Shard implements AutoCloseable {
  /** However costly the functions, a wave is not cut so short that workers would stand idle. */
  private static final int MIN_WAVE_SIZE_PER_WORKER = 4;

  private final Definition definition;
  private final Engine engine;
  private final WaveSource waves;
  private final Backlog backlog;
  private final ShardStore store;
  private final Emitter emitter;
  private final ShardStatistics statistics;
  private final OutcomeEmitter outcomes;
  private final KpaGrouping sorting;

  /** Null unless this shard keeps timers. */
  private final @Nullable FollowUps followUps;

  private final HotKeys hotKeys = new HotKeys();

  /** Null if nothing observes the tables. */
  private @Nullable Reporter reporter;

  private boolean restored;

  /** Whether, in arrival order, what was restored has yet to run. */
  private boolean catchingUp;

  /** How long a wave should run at most, or 0 for as long as it likes. */
  private long waveTargetNanos;

  private LongSupplier clockNanos = System::nanoTime;
  private HeldBytes held = new HeldBytes(Long.MAX_VALUE);
  private long emittedBytes;

  /** Makes a shard, which is then {@linkplain #open opened}, and which closes the engine. */
  public Shard(
      Definition definition, Engine engine, WaveSource waves, ShardStore store, Emitter emitter) {
    this.definition = definition;
    this.engine = engine;
    this.waves = waves;
    this.backlog = waves.backlog();
    this.store = store;
    this.emitter = emitter;
    statistics = new ShardStatistics(definition.functions().size());
    outcomes = new OutcomeEmitter(statistics);
    sorting = new KpaGrouping(definition.settings());

    followUps =
        waves.keepsTimers() || engine.flows().hasPartitionTimers() ? engine.followUps() : null;
    backlog.sortBy(sorting);
  }

  /** Call before {@link #open} if the definition has observers. */
  public void reportBy(Reporter reporter) {
    this.reporter = reporter;
  }

  public void open() throws Exception {
    engine.open();
    Purging.start(definition, engine.catalog(), engine.tables(), backlog);
    long frontier = store.restoreFrontier();
    backlog.restoreReads(store.restoredReads());
    // The routers' clocks may now be behind the old ones. So in arrival order all that was restored
    // runs first, and then time starts afresh.
    catchingUp = definition.settings().time().byArrival();
    if (catchingUp) {
      backlog.catchUp();
    }
    waves.open(catchingUp && mayEndTime() ? Long.MAX_VALUE : frontier);
  }

  /**
   * Cuts each wave to run for about so long, going by the last. A router that is not chained to the
   * shard cannot do that by its watermarks, as it never feels what they cost.
   */
  public void aimWavesAt(long millis) {
    waveTargetNanos = TimeUnit.MILLISECONDS.toNanos(millis);
  }

  /** Pauses a wave to emit its outputs whenever they take more than this. */
  void limitWavesTo(long bytes) {
    held = new HeldBytes(bytes);
  }

  /**
   * Returns about what all outputs so far have taken on the heap, where they are not always small.
   */
  long emittedBytes() {
    return emittedBytes;
  }

  /** Measures waves by this clock. */
  void timeBy(LongSupplier clockNanos) {
    this.clockNanos = clockNanos;
  }

  public void accept(ShardInput input) throws Exception {
    checkSettled();
    if (input instanceof Refusal refusal) {
      refuse(refusal);
      return;
    }
    if (input instanceof ReadRequest request) {
      requireNonNull(reporter).accept(request, backlog, emitter);
      return;
    }
    Bundle bundle = (Bundle) input;
    int late = bundle.countUpTo(backlog.frontier());
    if (late > 0) {
      acceptLate(bundle, late);
    }
    backlog.add(bundle, late);
  }

  /** Does some of the work on input that is yet to be accepted, while another thread steps. */
  void prepare(ShardInput input) {
    if (input instanceof Bundle bundle) {
      engine.prepare(bundle);
    }
  }

  /** Moves the frontier up to a watermark. */
  public void advance(long watermark) throws Exception {
    checkSettled();
    backlog.advance(watermark);
    if (followUps != null) {
      followUps.restartOrdinals();
      if (watermark == Long.MAX_VALUE) {
        followUps.hold(backlog);
      }
    }
  }

  public boolean isSettled() {
    return restored && waves.isSettled() && !backlog.isReadDue() && !catchingUp;
  }

  /** Works toward being settled. Returns false if it cannot until another shard sends something. */
  public boolean step() throws Exception {
    return step(emitter);
  }

  /** The same, for a thread that must not use the shard's own emitter. */
  boolean step(Emitter out) throws Exception {
    if (Thread.interrupted()) {
      throw new InterruptedException();
    }
    if (!restored && waves.isRestored()) {
      finishRestore();
      reportProgress(out);
      return true;
    }
    if (backlog.isReadDue() && waves.isSettled()) {
      requireNonNull(reporter).read(backlog.takeRead(), engine.tables(), out);
      return true;
    }
    if (catchingUp && waves.isSettled()) {
      reportProgress(out);
      waves.rewind();
      catchingUp = false;
      return true;
    }
    FollowUps.FailureSink failures = (output, at) -> outcomes.emit(output, at, out);
    if (followUps != null && backlog.isTimerNext() && waves.hasRunAllTaken()) {
      admit(followUps.takeDue(backlog, failures));
      reportProgress(out);
      return true;
    }
    boolean worked = waves.step(wave -> run(wave, out));
    for (Restorer.Failure failure; (failure = engine.restorer().takeFailure()) != null; ) {
      outcomes.emit(failure.output(), failure.timestamp(), out);
    }
    if (followUps != null && waves.hasRunAllTaken()) {
      admit(followUps.flush(backlog, failures));
    }
    reportProgress(out);
    return worked;
  }

  /** Tells whether a step may add to the backlog, and so spill to the store. */
  boolean schedules() {
    return followUps != null;
  }

  /** Brings the store up to date. */
  public void save() throws Exception {
    checkSettled();
    if (followUps != null) {
      store.saveTimers(followUps.timers().save(backlog));
    }
    for (TableStore cache : engine.tables()) {
      cache.save();
    }
    backlog.save();
  }

  /** Returns the rows of a table, to look at or seed while the shard is settled. */
  public TableStore table(int index) {
    return engine.tables()[index];
  }

  /** Sets a row outside any transaction, with its entries in indexes and among the deadlines. */
  public void seed(int table, Object key, Object held) throws Exception {
    checkSettled();
    new Seeding(engine.catalog(), engine.tables()).put(table, key, held, backlog.frontier());
    if (followUps != null) {
      followUps.timers().forget();
      followUps.hold(backlog);
    }
  }

  public ShardStatistics statistics() {
    return statistics;
  }

  public HotKeys hotKeys() {
    return hotKeys;
  }

  @Override
  public void close() throws Exception {
    sorting.close();
    engine.close();
  }

  /**
   * The end of time would fire all timers, and hide from an index or a history where it begins.
   * Only shard 0 can tell that no timers are left from earlier code, and the others take its
   * frontier.
   */
  private boolean mayEndTime() {
    return waves.keepsTimers()
        && !engine.flows().hasFollowUps()
        && !engine.catalog().hasDerivedTables()
        && !store.hasHadTimers();
  }

  /** The first timer can be known only now, since a restore may build the deadlines anew. */
  private void finishRestore() throws Exception {
    restored = true;
    store.finishRestore(backlog.frontier());
    if (followUps != null) {
      followUps.timers().open(backlog, waves.keepsTimers());
      followUps.hold(backlog);
    }
  }

  private void admit(List<Bundle> bundles) throws Exception {
    for (Bundle bundle : bundles) {
      waves.admit(bundle);
    }
  }

  private void reportProgress(Emitter out) {
    if (reporter != null && restored && waves.hasRunAllTaken()) {
      reporter.reportProgress(
          waves.isSettled() ? backlog.releasedUpTo() : backlog.lastReleased(), catchingUp, out);
    }
  }

  /**
   * Deals with a bundle's first transactions, which are at or below a restored frontier that their
   * router knew nothing of. Every shard has that frontier, so all do the same.
   */
  private void acceptLate(Bundle bundle, int count) throws Exception {
    long frontier = backlog.frontier();
    if (frontier == Long.MAX_VALUE) {
      throw new IllegalStateException(
          ("'%s' was restored at the end of time, where every event is late. That is where stopping"
                  + " a job with --drain, or the end of its inputs, leaves it. To go on, set %s to"
                  + " the timestamp of the last event that has run, and restore again.")
              .formatted(definition.name(), TspOptions.FRONTIER_RESET.key()));
    }
    if (definition.settings().time().runLateEvents()) {
      backlog.addRestored(bundle.postponed(count, frontier + 1));
      return;
    }
    for (int index = 0; index < count; index++) {
      Object event = bundle.event(index);
      if (!(event instanceof Stub)) {
        refuse(new Refusal(bundle.input(), Outcome.late(event, bundle.timestamp(index))));
      }
    }
  }

  private void run(Wave wave, Emitter out) throws Exception {
    boolean begins = !wave.isPaused();
    if (begins && reporter != null) {
      reporter.watch(wave);
    }
    wave.countOutputsIn(held);
    long start = clockNanos.getAsLong();
    engine.run(wave);
    long nanos = Math.max(1, clockNanos.getAsLong() - start);
    int from = wave.emitted();
    int to = wave.endOfRan();
    emittedBytes += held.take();
    if (to > from) {
      statistics.countWave(to - from, nanos);
    }
    if (begins && waveTargetNanos > 0) {
      long fitting = (long) ((double) waveTargetNanos / (double) nanos * to);
      wave.limitTo(Math.max(fitting, (long) MIN_WAVE_SIZE_PER_WORKER * engine.workers()));
    }
    if (begins && definition.settings().hotKeys() > 0) {
      hotKeys.sample(wave);
    }
    outcomes.emit(wave, from, to, out);
    if (followUps != null) {
      followUps.collect(wave, from, to);
    }
    if (reporter != null) {
      reporter.reportCommits(wave, from, to, catchingUp, out);
    }
    wave.markEmitted(to);
  }

  private void refuse(Refusal refusal) throws Exception {
    statistics.countOutcome(refusal.input(), refusal.outcome().status());
    emitter.emit(refusal.input(), engine.outputOf(refusal), refusal.outcome().timestamp());
  }

  private void checkSettled() {
    if (!isSettled()) {
      throw new IllegalStateException("The shard has not finished what was released");
    }
  }
}

package io.flinktsp.internal.shard;

import io.flinktsp.internal.definition.Flows;
import io.flinktsp.internal.exchange.Lending;
import io.flinktsp.internal.exchange.LocalWork;
import io.flinktsp.internal.exchange.LoopMessage;
import io.flinktsp.internal.exchange.Neighbours;
import io.flinktsp.internal.order.Backlog;
import io.flinktsp.internal.order.Wave;
import io.flinktsp.internal.order.WaveRunner;
import io.flinktsp.internal.store.TableStore;
import java.util.function.LongSupplier;

/**
 * The released transactions and stubs that one shard among several has taken from its backlog.
 *
 * <p>They go stretch by stretch, since those that declare nothing must not meet the others. Of each
 * stretch the {@linkplain LocalWork local work} runs first, and {@link Lending} takes the rest.
 */
final class Round {
  private static final int MAX_ACCESSES = 512 * 1024;

  /**
   * How long a wave may keep a row from another shard, for each worker that it has to feed. It is
   * also for each other shard, since each may get a message after it, which takes about a tenth of
   * this.
   */
  private static final long HURRIED_NANOS_PER_WORKER = 250_000;

  /** While much is ready here, much is ready elsewhere too, and each message costs all shards. */
  private static final int WAVES_PER_READY_SET = 8;

  private final TableStore[] tables;
  private final Flows flows;
  private final LocalWork localWork;
  private final Lending lending;
  private final LongSupplier clockNanos;
  private final long hurriedNanos;
  private final int localWaveSize;
  private final Waits waits;
  private final Wave taken;
  private final Wave local;
  private final Wave others;
  private final Wave wave;

  // How far each of the first two has got.
  private int nextTaken;
  private int nextLocal;

  private int hurriedSize = 1;
  private long localTransactions;

  Round(Engine engine, Neighbours neighbours, int size, LongSupplier clockNanos) {
    this.clockNanos = clockNanos;
    tables = engine.tables();
    flows = engine.flows();
    localWork = new LocalWork(neighbours.self(), neighbours.placement(), flows);
    lending =
        new Lending(
            neighbours, flows, engine.catalog(), tables, engine.limits(), engine.eventCopiers());
    hurriedNanos =
        HURRIED_NANOS_PER_WORKER * Math.max(engine.workers(), neighbours.placement().shards() - 1);
    localWaveSize = LocalWaves.waveSizeOf(engine);
    waits = new Waits(flows.functions(), tables.length);
    taken = new Wave(size);
    local = new Wave(size);
    others = new Wave(size);
    wave = new Wave(Math.min(size, LocalWaves.MAX_WAVE_SIZE));
  }

  /** Tells whether some of what was taken has yet to run, here or at its home. */
  boolean isOpen() {
    return taken.size() > 0;
  }

  void begin(Backlog backlog) throws Exception {
    backlog.release(taken, MAX_ACCESSES);
    nextTaken = 0;
  }

  void receive(LoopMessage message) throws Exception {
    waits.end(clockNanos);
    lending.receive(message);
  }

  /**
   * Does the next piece of work. Returns false if there is none until another shard sends
   * something.
   */
  boolean step(WaveRunner runner) throws Exception {
    if (nextLocal == local.size() && others.size() == 0) {
      takeStretch();
    }
    if (nextLocal < local.size()) {
      runLocal(runner);
    } else if (others.size() > 0 && !stepLending(runner)) {
      waits.begin(lending.obstacle(), clockNanos);
      return false;
    }
    if (nextLocal == local.size() && others.size() == 0 && nextTaken == taken.size()) {
      // Only now may rows be purged, as that goes by the last transaction taken.
      taken.reset(0);
      local.reset(0);
      nextLocal = 0;
      for (TableStore store : tables) {
        store.trim();
      }
    }
    return true;
  }

  ExchangeStatistics statistics() {
    return new ExchangeStatistics(
        localTransactions, lending.loans(), lending.fetches(), lending.hops());
  }

  Waits waits() {
    return waits;
  }

  private void takeStretch() {
    int from = nextTaken;
    boolean declaresNothing = declaresNothing(from);
    while (nextTaken < taken.size() && declaresNothing(nextTaken) == declaresNothing) {
      nextTaken++;
    }
    nextLocal = 0;
    if (!declaresNothing) {
      localWork.divide(taken, from, nextTaken, local, others);
      return;
    }
    local.reset(0);
    others.reset(nextTaken - from);
    for (int position = from; position < nextTaken; position++) {
      others.add(taken.bundle(position), taken.index(position));
    }
  }

  private boolean declaresNothing(int position) {
    return flows.declaresNothing(taken.bundle(position).input());
  }

  private void runLocal(WaveRunner runner) throws Exception {
    wave.reset(Math.min(localWaveSize, local.size() - nextLocal));
    for (; !wave.isFull(); nextLocal++) {
      wave.add(local.bundle(nextLocal), local.index(nextLocal));
    }
    localTransactions += wave.size();
    LocalWaves.findSlots(wave, tables);
    run(runner);
  }

  private boolean stepLending(WaveRunner runner) throws Exception {
    if (!lending.isOpen()) {
      lending.begin(others);
    }
    lending.send(); // Before running anything, or the shards would take turns.
    boolean ran = lending.hasReady();
    if (ran) {
      lending.takeWave(wave, Math.max(hurriedSize, lending.readyCount() / WAVES_PER_READY_SET));
      run(runner);
    } else {
      ran = lending.runTentative(wave, runner);
    }
    lending.send();
    if (!lending.tryEnd()) {
      return ran;
    }
    others.reset(0);
    return true;
  }

  private void run(WaveRunner runner) throws Exception {
    long start = clockNanos.getAsLong();
    do {
      runner.run(wave);
    } while (wave.isPaused());
    long nanos = Math.max(1, clockNanos.getAsLong() - start);
    hurriedSize = (int) Math.min(LocalWaves.MAX_WAVE_SIZE, 1 + hurriedNanos * wave.size() / nanos);
    wave.reset(0);
  }
}

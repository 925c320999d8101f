package io.flinktsp.internal.shard;

import io.flinktsp.internal.order.Backlog;
import io.flinktsp.internal.order.Bundle;
import io.flinktsp.internal.order.DeclaredKeys;
import io.flinktsp.internal.order.Wave;
import io.flinktsp.internal.order.WaveRunner;
import io.flinktsp.internal.store.MovedRows;
import io.flinktsp.internal.store.TableStore;

/** The waves of a shard that owns all rows: simply the next so many transactions. */
public final class LocalWaves implements WaveSource {
  static final int MAX_WAVE_SIZE = 4096;

  /** Enough to keep a worker busy, and little enough to stay in a core's store. */
  private static final int WAVE_SIZE_PER_WORKER = 512;

  private static final int MAX_WAVE_ACCESSES = 64 * 1024;

  private final TableStore[] tables;
  private final Backlog backlog;
  private final Restorer restorer;
  private final Wave wave;

  private boolean restoring = true;

  public LocalWaves(Engine engine, Backlog backlog) {
    this.backlog = backlog;
    tables = engine.tables();
    restorer = engine.restorer();
    if (engine.flows().hasFollowUps()) {
      backlog.cutBy(engine.flows().lookaheads(true));
    }
    wave = new Wave(waveSizeOf(engine));
  }

  static int waveSizeOf(Engine engine) {
    return Math.min(MAX_WAVE_SIZE, WAVE_SIZE_PER_WORKER * engine.workers());
  }

  @Override
  public void open(long frontier) {
    backlog.advance(frontier);
  }

  @Override
  public Backlog backlog() {
    return backlog;
  }

  @Override
  public boolean isSettled() {
    return !restoring && !wave.isPaused() && backlog.isDrained();
  }

  @Override
  public boolean isRestored() {
    return !restoring;
  }

  @Override
  public boolean keepsTimers() {
    return true;
  }

  @Override
  public void admit(Bundle followUps) throws Exception {
    backlog.add(followUps, 0);
  }

  @Override
  public void rewind() {
    backlog.rewind();
  }

  @Override
  public boolean hasRunAllTaken() {
    return !wave.isPaused();
  }

  @Override
  public boolean step(WaveRunner runner) throws Exception {
    if (restoring) {
      restoring = restoreNext();
      return true;
    }
    if (!wave.isPaused()) {
      backlog.release(wave, MAX_WAVE_ACCESSES);
      findSlots(wave, tables);
    }
    runner.run(wave);
    if (wave.isPaused()) {
      return true;
    }
    wave.reset(0);
    for (TableStore store : tables) {
      store.trim();
    }
    return true;
  }

  /** Takes the next piece of what was restored, and tells whether there was any. */
  private boolean restoreNext() throws Exception {
    MovedRows moved = restorer.nextMoved();
    if (moved != null) {
      restorer.adopt(moved);
      return true;
    }
    Bundle bundle = backlog.takeRestored();
    if (bundle != null) {
      backlog.add(restorer.declare(bundle), 0);
    }
    return bundle != null;
  }

  /** Takes neighbours in a bundle together: a long, plain loop lets the cache misses overlap. */
  static void findSlots(Wave wave, TableStore[] tables) throws Exception {
    int[] reservations = new int[tables.length];
    for (int from = 0, to; from < wave.size(); from = to) {
      Bundle bundle = wave.bundle(from);
      to = wave.endOfRun(from);
      DeclaredKeys keys = bundle.keys();
      int[] hints = keys.slotHints(tables);
      int key = bundle.firstKey(wave.index(from));
      if (keys.hasBodies()) {
        keys.touch(key, key + wave.firstAccess(to) - wave.firstAccess(from), tables);
      }
      for (int access = wave.firstAccess(from); access < wave.firstAccess(to); access++, key++) {
        int table = keys.table(key);
        reservations[table]++;
        wave.setSlot(access, tables[table].reserve(keys.code(key), keys.body(key), hints[key]));
      }
    }
    for (int table = 0; table < tables.length; table++) {
      tables[table].loadReserved(reservations[table]);
    }
  }
}

package io.flinktsp.internal.shard;

import io.flinktsp.internal.bundle.Bundle;
import io.flinktsp.internal.bundle.DeclaredKeys;
import io.flinktsp.internal.engine.Wave;
import io.flinktsp.internal.row.RowCache;

/** The waves of a shard that owns all rows: simply the next so many transactions. */
public final class SoleSupply implements WaveSupply {
  static final int MAX_WAVE_SIZE = 4096;
  private static final int MAX_WAVE_ACCESSES = 64 * 1024;

  private final RowCache[] caches;
  private final Backlog backlog;
  private final Wave wave = new Wave(MAX_WAVE_SIZE);

  private boolean restoring = true;

  public SoleSupply(Engine engine, Backlog backlog) {
    this.backlog = backlog;
    caches = engine.caches();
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
    return !restoring && !backlog.hasReleased();
  }

  @Override
  public boolean step(Runner runner) throws Exception {
    if (restoring) {
      restoring = backlog.restoreNext() != null;
      return true;
    }
    backlog.release(wave, MAX_WAVE_ACCESSES);
    findSlots();
    runner.run(wave);
    wave.reset(0);
    for (RowCache cache : caches) {
      cache.trim();
    }
    return true;
  }

  private void findSlots() throws Exception {
    int access = 0;
    for (int position = 0; position < wave.size(); position++) {
      Bundle bundle = wave.bundle(position);
      DeclaredKeys keys = bundle.keys();
      int index = wave.index(position);
      for (int key = bundle.firstKey(index); key < bundle.endKey(index); key++) {
        wave.setSlot(access++, caches[keys.table(key)].slot(keys.code(key), keys.body(key)));
      }
    }
  }
}

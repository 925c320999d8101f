package io.flinktsp.internal.shard;

import io.flinktsp.api.Outcome;
import io.flinktsp.internal.bundle.Bundle;
import io.flinktsp.internal.bundle.DeclaredKeys;
import io.flinktsp.internal.bundle.Refusal;
import io.flinktsp.internal.bundle.ShardInput;
import io.flinktsp.internal.definition.Definition;
import io.flinktsp.internal.definition.Serializers;
import io.flinktsp.internal.engine.Wave;
import io.flinktsp.internal.row.RowCache;
import java.util.List;
import java.util.function.UnaryOperator;
import java.util.stream.IntStream;

/**
 * Takes bundles, and runs their transactions in the serial order as the frontier passes them.
 *
 * <p>One thread makes all calls, and each call finishes what it releases. So between calls the rows
 * are exactly those of a serial run up to the frontier, and a snapshot has nothing to wait for.
 */
public final class Shard implements AutoCloseable {
  private static final int MAX_WAVE_SIZE = 4096;
  private static final int MAX_WAVE_ACCESSES = 64 * 1024;

  private final Engine engine;
  private final RowCache[] caches;
  private final ShardStore store;
  private final Emitter emitter;
  private final List<UnaryOperator<Object>> eventCopiers;
  private final Backlog backlog = new Backlog();
  private final Wave wave = new Wave(MAX_WAVE_SIZE);
  private long frontier = Long.MIN_VALUE;

  /** Makes a shard, which is then {@linkplain #open opened}, and which closes the engine. */
  public Shard(
      Definition definition,
      Serializers serializers,
      Engine engine,
      ShardStore store,
      Emitter emitter) {
    this.engine = engine;
    this.caches = engine.caches();
    this.store = store;
    this.emitter = emitter;
    eventCopiers =
        IntStream.range(0, definition.functions().size())
            .mapToObj(serializers::eventCopier)
            .toList();
  }

  public void open() throws Exception {
    engine.open();
    Progress restored = store.restore();
    frontier = restored.frontier();
    for (Bundle bundle : restored.unreleased()) {
      backlog.add(bundle, 0);
    }
  }

  public void accept(ShardInput input) throws Exception {
    if (input instanceof Refusal refusal) {
      refuse(refusal);
      return;
    }
    // A router does not know the frontier that was restored, or reached while it was idle.
    Bundle bundle = (Bundle) input;
    int index = 0;
    for (; index < bundle.size() && bundle.timestamp(index) <= frontier; index++) {
      refuse(
          new Refusal(bundle.input(), Outcome.late(bundle.event(index), bundle.timestamp(index))));
    }
    backlog.add(bundle, index);
  }

  /** Moves the frontier up to a watermark, and runs and emits everything at or below it. */
  public void advance(long watermark) throws Exception {
    frontier = Math.max(frontier, watermark);
    while (backlog.hasReleased(frontier)) {
      if (Thread.interrupted()) {
        throw new InterruptedException();
      }
      backlog.release(frontier, wave, MAX_WAVE_ACCESSES);
      findSlots();
      engine.run(wave);
      emit();
      for (RowCache cache : caches) {
        cache.trim();
      }
    }
    wave.reset(0);
  }

  /** Brings the store up to date. */
  public void save() throws Exception {
    for (RowCache cache : caches) {
      cache.save();
    }
    store.save(new Progress(frontier, backlog.snapshot(eventCopiers)));
  }

  /** Returns the rows of a table, to look at or seed between calls. */
  public RowCache table(int index) {
    return caches[index];
  }

  @Override
  public void close() throws Exception {
    engine.close();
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

  private void emit() {
    for (int position = 0; position < wave.size(); position++) {
      Bundle bundle = wave.bundle(position);
      emitter.emit(bundle.input(), wave.output(position), bundle.timestamp(wave.index(position)));
    }
  }

  private void refuse(Refusal refusal) throws Exception {
    emitter.emit(refusal.input(), engine.outputOf(refusal), refusal.outcome().timestamp());
  }
}

package io.flinktsp.internal.shard;

import io.flinktsp.api.Outcome;
import io.flinktsp.internal.bundle.Bundle;
import io.flinktsp.internal.bundle.Refusal;
import io.flinktsp.internal.bundle.ShardInput;
import io.flinktsp.internal.bundle.Stub;
import io.flinktsp.internal.definition.Serializers;
import io.flinktsp.internal.engine.Wave;
import io.flinktsp.internal.row.RowCache;
import java.util.List;
import java.util.function.UnaryOperator;

/**
 * Takes bundles, and runs their transactions in the serial order as the frontier passes them.
 *
 * <p>One thread makes all calls. After {@link #open} and {@link #advance} it {@linkplain #step
 * steps} until the shard {@linkplain #isSettled is settled}, and only then passes it input or saves
 * it. The rows of a settled shard are exactly those of a serial run up to the frontier, so a
 * snapshot has nothing to wait for.
 */
public final class Shard implements AutoCloseable {
  private final Engine engine;
  private final WaveSupply supply;
  private final Backlog backlog;
  private final ShardStore store;
  private final Emitter emitter;
  private final List<UnaryOperator<Object>> eventCopiers;

  /** Makes a shard, which is then {@linkplain #open opened}, and which closes the engine. */
  public Shard(
      Serializers serializers,
      Engine engine,
      WaveSupply supply,
      ShardStore store,
      Emitter emitter) {
    this.engine = engine;
    this.supply = supply;
    this.backlog = supply.backlog();
    this.store = store;
    this.emitter = emitter;
    eventCopiers = serializers.eventCopiers();
  }

  public void open() throws Exception {
    engine.open();
    supply.open(store.restore());
  }

  public void accept(ShardInput input) throws Exception {
    checkSettled();
    if (input instanceof Refusal refusal) {
      refuse(refusal);
      return;
    }
    // A router does not know the frontier that was restored, or reached while it was idle.
    Bundle bundle = (Bundle) input;
    int index = 0;
    for (; index < bundle.size() && bundle.timestamp(index) <= backlog.frontier(); index++) {
      Object event = bundle.event(index);
      if (!(event instanceof Stub)) {
        refuse(new Refusal(bundle.input(), Outcome.late(event, bundle.timestamp(index))));
      }
    }
    backlog.add(bundle, index);
  }

  /** Moves the frontier up to a watermark. */
  public void advance(long watermark) {
    backlog.advance(watermark);
  }

  public boolean isSettled() {
    return supply.isSettled();
  }

  /** Works toward being settled. Returns false if it cannot until another shard sends something. */
  public boolean step() throws Exception {
    if (Thread.interrupted()) {
      throw new InterruptedException();
    }
    return supply.step(this::run);
  }

  /** Brings the store up to date. */
  public void save() throws Exception {
    checkSettled();
    for (RowCache cache : engine.caches()) {
      cache.save();
    }
    store.save(backlog.snapshot(eventCopiers));
  }

  /** Returns the rows of a table, to look at or seed while the shard is settled. */
  public RowCache table(int index) {
    return engine.caches()[index];
  }

  @Override
  public void close() throws Exception {
    engine.close();
  }

  private void run(Wave wave) throws Exception {
    engine.run(wave);
    for (int position = 0; position < wave.size(); position++) {
      Bundle bundle = wave.bundle(position);
      emitter.emit(bundle.input(), wave.output(position), bundle.timestamp(wave.index(position)));
    }
  }

  private void refuse(Refusal refusal) throws Exception {
    emitter.emit(refusal.input(), engine.outputOf(refusal), refusal.outcome().timestamp());
  }

  private void checkSettled() {
    if (!isSettled()) {
      throw new IllegalStateException("The shard has not finished what was released");
    }
  }
}

package io.flinktsp.internal.exchange;

import io.flinktsp.internal.store.AccessError;
import java.util.function.Consumer;

/** Ends a run that needs rows of another shard. It is run again once they have been fetched. */
public final class MissingRows extends AccessError {
  private static final long serialVersionUID = 1L;

  final int owner;
  final transient LoopMessage.Wanted wanted;

  /** Takes the answer. */
  final transient Consumer<Excerpt> receiver;

  MissingRows(int owner, LoopMessage.Wanted wanted, Consumer<Excerpt> receiver) {
    this.owner = owner;
    this.wanted = wanted;
    this.receiver = receiver;
  }
}

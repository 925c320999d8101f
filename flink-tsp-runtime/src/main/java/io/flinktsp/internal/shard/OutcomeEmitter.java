package io.flinktsp.internal.shard;

import io.flinktsp.internal.order.Bundle;
import io.flinktsp.internal.order.Wave;
import io.flinktsp.internal.txn.Effects;

/** Emits the records of a shard's transactions, and counts them. */
final class OutcomeEmitter {
  private final ShardStatistics statistics;

  OutcomeEmitter(ShardStatistics statistics) {
    this.statistics = statistics;
  }

  /** Emits those of a stretch of a wave that has run. */
  void emit(Wave wave, int from, int to, Emitter out) {
    for (int position = from; position < to; position++) {
      Bundle bundle = wave.bundle(position);
      long timestamp = bundle.timestamp(wave.index(position));
      Object record = wave.output(position);
      if (record instanceof Effects effects) {
        for (Effects.Output output : effects.outputs()) {
          emit(output, timestamp, out);
        }
      } else {
        statistics.countOutcome(bundle.input(), wave.status(position));
        out.emit(bundle.input(), record, timestamp);
      }
    }
  }

  void emit(Effects.Output output, long timestamp, Emitter out) {
    statistics.countOutcome(output.function(), output.status());
    out.emit(output.function(), output.record(), timestamp);
  }
}

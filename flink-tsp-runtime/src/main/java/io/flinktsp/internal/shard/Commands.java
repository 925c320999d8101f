package io.flinktsp.internal.shard;

import io.flinktsp.api.LogScope;
import io.flinktsp.internal.definition.Serializers;
import io.flinktsp.internal.log.Command;
import io.flinktsp.internal.order.Bundle;
import io.flinktsp.internal.order.LateEvent;
import io.flinktsp.internal.order.Wave;
import io.flinktsp.internal.txn.Effects;
import java.io.IOException;
import java.util.ArrayList;
import java.util.List;
import org.apache.flink.api.common.typeutils.TypeSerializer;
import org.apache.flink.core.memory.DataOutputSerializer;
import org.jspecify.annotations.Nullable;

/** Makes the command log's entries for what a wave runs. */
final class Commands {
  private static final byte[] LEFT_OUT = {};

  private final boolean all;
  private final List<TypeSerializer<Object>> events;
  private final DataOutputSerializer buffer = new DataOutputSerializer(256);
  private final List<byte[]> waveEvents = new ArrayList<>();

  Commands(LogScope scope, Serializers serializers) {
    all = scope == LogScope.ALL;
    events = serializers.events();
  }

  /** Call before the wave runs, since a function may change its event. */
  void prepare(Wave wave) throws IOException {
    waveEvents.clear();
    for (int position = 0; position < wave.size(); position++) {
      Bundle bundle = wave.bundle(position);
      Object held = bundle.event(wave.index(position));
      boolean kept = all || !bundle.arrival(wave.index(position)).isFollowUp();
      waveEvents.add(
          kept
              ? bytesOf(bundle.input(), held instanceof LateEvent late ? late.event() : held)
              : LEFT_OUT);
    }
  }

  /** Returns the entry for a transaction that has a place of its own. */
  Command of(Wave wave, int position) {
    Bundle bundle = wave.bundle(position);
    int index = wave.index(position);
    return new Command(
        bundle.arrival(index).isFollowUp() ? Command.Origin.SCHEDULED : Command.Origin.INPUT,
        bundle.input(),
        bundle.timestamp(index),
        wave.status(position),
        waveEvents.get(position));
  }

  /** Returns the entry for a triggered transaction, or null if the scope leaves it out. */
  @Nullable Command of(Effects.Run run, long timestamp) throws IOException {
    return all
        ? new Command(
            Command.Origin.TRIGGERED,
            run.function(),
            timestamp,
            run.status(),
            bytesOf(run.function(), run.event()))
        : null;
  }

  private byte[] bytesOf(int function, Object event) throws IOException {
    buffer.clear();
    events.get(function).serialize(event, buffer);
    return buffer.getCopyOfBuffer();
  }
}

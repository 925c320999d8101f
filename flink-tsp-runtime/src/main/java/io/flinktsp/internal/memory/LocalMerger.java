package io.flinktsp.internal.memory;

import io.flinktsp.internal.definition.Definition;
import io.flinktsp.internal.definition.Serializers;
import io.flinktsp.internal.format.MergerInputSerializer;
import io.flinktsp.internal.merge.Merger;
import io.flinktsp.internal.merge.MergerInput;
import io.flinktsp.internal.store.SpillFile;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.List;
import java.util.Queue;
import org.apache.flink.api.common.serialization.SerializerConfig;
import org.apache.flink.api.common.typeutils.TypeSerializer;

/** A merger on the calling thread, behind the real serializers, that keeps what it emits. */
final class LocalMerger {
  private final MergerInputSerializer network;
  private final List<TypeSerializer<Object>> streamSerializers;
  private final List<List<Object>> streams = new ArrayList<>();
  private final Queue<MergerInput> inFlight = new ArrayDeque<>();
  private final Definition definition;
  private final Serializers serializers;
  private Merger merger;

  LocalMerger(Definition definition, SerializerConfig config) {
    this.definition = definition;
    serializers = new Serializers(definition, config);
    network = MergerInputSerializer.of(definition, config);
    streamSerializers = serializers.streams();
    streamSerializers.forEach(unused -> streams.add(new ArrayList<>()));
    restart();
  }

  void send(MergerInput message) {
    inFlight.add(Wire.roundTrip(network, message));
  }

  /** Takes in what was sent, and emits all of it, as at a barrier. The shard must be settled. */
  void flush() throws Exception {
    while (!inFlight.isEmpty()) {
      merger.accept(inFlight.remove());
    }
    merger.flush();
  }

  void restart() {
    merger = new Merger(definition, serializers, SpillFile.unlimited(), network, this::keep);
  }

  List<?> stream(int index) {
    return List.copyOf(streams.get(index));
  }

  private void keep(int stream, Object record, long timestamp) {
    streams.get(stream).add(Wire.roundTrip(streamSerializers.get(stream), record));
  }
}

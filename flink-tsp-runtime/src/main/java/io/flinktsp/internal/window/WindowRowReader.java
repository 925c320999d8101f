package io.flinktsp.internal.window;

import io.flinktsp.internal.window.kpa.Kpa;
import io.flinktsp.internal.window.kpa.RecordLayout;
import java.io.IOException;
import java.util.List;
import org.apache.flink.api.common.serialization.SerializerConfig;
import org.apache.flink.api.common.typeutils.TypeSerializer;
import org.apache.flink.core.memory.DataInputDeserializer;

/** Reads keys and events back from rows, for one thread. */
final class WindowRowReader<K> {
  private final KeyCoder<K> keys;
  private final RecordLayout layout;
  private final List<TypeSerializer<?>> serializers;
  private final List<KeyRun> groups;
  private final DataInputDeserializer in = new DataInputDeserializer();
  private byte[] tail = {};

  WindowRowReader(WindowSpec<K, ?> plan, SerializerConfig config) {
    keys = new KeyCoder<>(plan.keyType(), plan.name());
    layout = plan.computation().content().layout(keys.hasBytes());
    serializers =
        plan.eventTypes().stream()
            .<TypeSerializer<?>>map(type -> type.createSerializer(config))
            .toList();
    groups = serializers.stream().map(unused -> new KeyRun(layout, keys)).toList();
  }

  RecordLayout layout() {
    return layout;
  }

  TypeSerializer<?> serializer(int side) {
    return serializers.get(side);
  }

  KeyRun group(int side) {
    return groups.get(side);
  }

  <X extends Exception> void forEachKey(Kpa sorted, Visitor<X> visitor) throws X {
    KeyRun group = group(0);
    sorted.reduceByKey(
        (code, from, to) -> {
          for (group.load(sorted, from, to); group.nextKey(); ) {
            visitor.visit(group);
          }
        });
  }

  K key(KeyRun group) throws IOException {
    if (keys.hasBytes()) {
      readTail(group.pointer(0), 0);
    }
    return keys.decode(group.code(), tail);
  }

  /** Returns a new copy of one of the events in a side's group. */
  Object event(int side, int index) throws IOException {
    KeyRun group = group(side);
    readTail(group.pointer(index), keys.bytesOf(group.code()));
    return serializer(side).deserialize(in);
  }

  private void readTail(long pointer, int from) {
    int length = layout.tailBytes(pointer);
    if (tail.length < length) {
      tail = new byte[Math.max(length, 2 * tail.length)];
    }
    layout.copyTail(pointer, tail, 0);
    in.setBuffer(tail, from, length - from);
  }

  interface Visitor<X extends Exception> {
    void visit(KeyRun group) throws X;
  }
}

package io.flinktsp.internal.flink;

import io.flinktsp.internal.key.RowKey;
import io.flinktsp.internal.store.RowState;
import java.io.IOException;
import java.io.Reader;
import java.util.stream.Stream;
import org.apache.flink.api.common.state.ValueState;
import org.apache.flink.api.common.state.ValueStateDescriptor;
import org.jspecify.annotations.Nullable;

/** A keyed state of bytes. */
final class KeyedEntries implements RowState<byte[]> {
  private final KeyedScope scope;
  private final ValueStateDescriptor<byte[]> descriptor;
  private final ValueState<byte[]> state;

  KeyedEntries(KeyedScope scope, ValueStateDescriptor<byte[]> descriptor) throws Exception {
    this.scope = scope;
    this.descriptor = descriptor;
    state = scope.state(descriptor);
  }

  /**
   * Workers read and write while a wave runs, and all states of a backend share its current key.
   */
  @Override
  public byte @Nullable [] read(RowKey key) throws IOException {
    synchronized (scope) {
      scope.selectRow(key);
      return state.value();
    }
  }

  @Override
  public @Nullable Reader<byte[]> newReader() {
    return scope.newReaderOf(state);
  }

  @Override
  public void write(RowKey key, byte @Nullable [] value) throws IOException {
    synchronized (scope) {
      scope.selectRow(key);
      if (value == null) {
        state.clear();
      } else {
        state.update(value);
      }
    }
  }

  /** RocksDB sorts by key group and then by key. Keys that are counted up fit in the bits left. */
  @Override
  public long placeOf(long code) {
    int groupBits = Integer.SIZE - Integer.numberOfLeadingZeros(scope.keyGroups().count());
    return (long) scope.keyGroups().groupOf(code) << (Long.SIZE - 1 - groupBits)
        | (code << Integer.SIZE) >>> (1 + groupBits);
  }

  @Override
  public Stream<RowKey> keys() {
    return scope.keysOf(descriptor.getName());
  }
}

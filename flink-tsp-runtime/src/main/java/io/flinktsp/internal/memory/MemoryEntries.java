package io.flinktsp.internal.memory;

import io.flinktsp.internal.key.RowKey;
import io.flinktsp.internal.store.RowState;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** A state of bytes in a map. */
public record MemoryEntries(Map<RowKey, byte[]> entries) implements RowState<byte[]> {
  public MemoryEntries() {
    this(new HashMap<>());
  }

  @Override
  public byte @Nullable [] read(RowKey key) {
    return entries.get(key);
  }

  @Override
  public void write(RowKey key, byte @Nullable [] value) {
    if (value == null) {
      entries.remove(key);
    } else {
      entries.put(key, value);
    }
  }

  @Override
  public Stream<RowKey> keys() {
    return List.copyOf(entries.keySet()).stream();
  }
}

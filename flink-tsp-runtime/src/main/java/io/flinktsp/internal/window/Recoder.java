package io.flinktsp.internal.window;

import io.flinktsp.internal.key.KeyFormat;
import io.flinktsp.internal.window.kpa.RecordLayout;
import java.io.IOException;
import java.util.Arrays;
import java.util.Map;
import org.apache.flink.api.common.typeutils.TypeSerializer;
import org.apache.flink.core.memory.DataInputDeserializer;
import org.apache.flink.core.memory.DataOutputSerializer;
import org.jspecify.annotations.Nullable;

/** Writes the rows that an earlier job stored as this job would have written them. */
public final class Recoder {
  private final KeyCoder<?> keys;
  private final RecordLayout layout;
  private final KeyFormat.@Nullable Decoder storedKeys;
  private final Map<Integer, Events> changedSides;
  private final DataOutputSerializer tail = new DataOutputSerializer(64);

  /** The serializers that read one side's stored events, and that write them today. */
  public record Events(TypeSerializer<Object> stored, TypeSerializer<Object> present) {}

  /**
   * Takes the readers of what has changed.
   *
   * @param storedKeys null if the keys keep their bytes
   */
  public Recoder(
      WindowSpec<?, ?> plan,
      KeyFormat.@Nullable Decoder storedKeys,
      Map<Integer, Events> changedSides) {
    this.storedKeys = storedKeys;
    this.changedSides = changedSides;
    keys = new KeyCoder<>(plan.keyType(), plan.name());
    layout = plan.computation().content().layout(keys.hasBytes());
  }

  /** Tells whether rows get other codes, and so need a {@link Regrouping}. */
  public boolean changesKeys() {
    return storedKeys != null;
  }

  public boolean changesRowsOf(int side) {
    return changesKeys() || changedSides.containsKey(side);
  }

  /** Returns a new segment, for a side whose rows change. Such rows have tails. */
  public byte[] recode(int side, byte[] segment) throws IOException {
    RowBuffer out = new RowBuffer(segment.length);
    Events events = changedSides.get(side);
    for (StoredRows row = new StoredRows(layout, segment); row.next(); ) {
      int keyEnd = row.tailStart() + keys.bytesOf(row.code());
      byte[] key = Arrays.copyOfRange(segment, row.tailStart(), keyEnd);
      tail.clear();
      if (storedKeys == null) {
        out.putLong(row.code());
        tail.write(key);
      } else {
        out.putLong(keys.encode(storedKeys.decode(key), tail));
      }
      for (int column = 1; column < layout.columns(); column++) {
        out.putLong(row.column(column));
      }
      if (events == null) {
        tail.write(segment, keyEnd, row.end() - keyEnd);
      } else {
        DataInputDeserializer event =
            new DataInputDeserializer(segment, keyEnd, row.end() - keyEnd);
        events.present().serialize(events.stored().deserialize(event), tail);
      }
      out.putInt(tail.length());
      out.put(tail.getSharedBuffer(), 0, tail.length());
    }
    return Arrays.copyOf(out.array(), out.length());
  }
}

package io.flinktsp.internal.flink;

import io.flinktsp.internal.format.ImmutableSerializer;
import io.flinktsp.internal.format.StoredBytes;
import io.flinktsp.internal.format.TableFormat;
import java.io.IOException;
import java.util.List;
import java.util.concurrent.atomic.AtomicReference;
import org.apache.flink.api.common.typeutils.SimpleTypeSerializerSnapshot;
import org.apache.flink.api.common.typeutils.TypeSerializer;
import org.apache.flink.api.common.typeutils.TypeSerializerSchemaCompatibility;
import org.apache.flink.api.common.typeutils.TypeSerializerSnapshot;
import org.apache.flink.api.common.typeutils.base.ListSerializer;
import org.apache.flink.api.common.typeutils.base.MapSerializer;
import org.apache.flink.api.java.typeutils.runtime.DataInputViewStream;
import org.apache.flink.core.memory.DataInputView;
import org.apache.flink.core.memory.DataOutputView;
import org.jspecify.annotations.Nullable;

/**
 * Takes over the state in which format 1 kept a table row by row, with the user's own serializer.
 * Flink cannot delete a state, so it is emptied, and from then on names none of the user's classes.
 */
public final class RetiredSerializer extends ImmutableSerializer<Object> {
  private static final long serialVersionUID = 1L;

  private final transient AtomicReference<@Nullable TypeSerializerSnapshot<?>> restored =
      new AtomicReference<>();
  private final String kind;

  private RetiredSerializer(String kind) {
    this.kind = kind;
  }

  /** Returns the serializer that can follow the one with which the table was stored. */
  public static RetiredSerializer after(TableFormat stored) {
    return new RetiredSerializer(
        stored.expires() || stored.isOrdered() ? "" : stored.values().structure().kind());
  }

  /**
   * Returns the format of the rows, once the state is registered. It can differ from that of the
   * blocks after a rewrite, for which the heap backend has read the rows and written them anew.
   */
  public TableFormat restoredFormat(TableFormat ofBlocks) {
    TypeSerializerSnapshot<?> stored = restored.get();
    return stored == null ? ofBlocks : TableFormat.inFormatOne(ofBlocks.keys(), stored);
  }

  @Override
  public void serialize(Object value, DataOutputView out) {
    throw new UnsupportedOperationException("Nothing new is stored in format 1");
  }

  /** Only a backend that holds bytes calls this, and it gives one value at a time. */
  @Override
  public StoredBytes deserialize(DataInputView in) throws IOException {
    return StoredBytes.of(new DataInputViewStream(in).readAllBytes());
  }

  @Override
  public TypeSerializer<Object> duplicate() {
    return this;
  }

  /** Flink compares the snapshot of a list or map only with one of its own kind. */
  @Override
  @SuppressWarnings("unchecked") // No value is ever written.
  public TypeSerializerSnapshot<Object> snapshotConfiguration() {
    RetiredSerializer part = new RetiredSerializer("");
    return (TypeSerializerSnapshot<Object>)
        switch (kind) {
          case "List" -> new ListSerializer<>(part).snapshotConfiguration();
          case "Map" -> new MapSerializer<>(part, part).snapshotConfiguration();
          default -> new Snapshot(restored);
        };
  }

  @Override
  protected List<?> parts() {
    return List.of(kind);
  }

  /** Stands for the serializer in savepoints. */
  public static final class Snapshot extends SimpleTypeSerializerSnapshot<Object> {
    private final AtomicReference<@Nullable TypeSerializerSnapshot<?>> restored;

    public Snapshot() {
      this(new AtomicReference<>());
    }

    private Snapshot(AtomicReference<@Nullable TypeSerializerSnapshot<?>> restored) {
      super(() -> new RetiredSerializer(""));
      this.restored = restored;
    }

    @Override
    public TypeSerializerSchemaCompatibility<Object> resolveSchemaCompatibility(
        TypeSerializerSnapshot<Object> stored) {
      restored.set(stored);
      return TypeSerializerSchemaCompatibility.compatibleAsIs();
    }
  }
}

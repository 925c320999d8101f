package io.flinktsp.internal.format;

import static java.util.Objects.requireNonNull;

import io.flinktsp.internal.type.StoredType;
import java.io.IOException;
import java.util.List;
import java.util.concurrent.atomic.AtomicReference;
import org.apache.flink.api.common.typeutils.TypeSerializer;
import org.apache.flink.api.common.typeutils.TypeSerializerSnapshot;
import org.apache.flink.core.memory.DataInputView;
import org.apache.flink.core.memory.DataOutputView;
import org.jspecify.annotations.Nullable;

/** Writes the unreleased transactions of one input. Its description is the type of the events. */
public final class StoredBundleSerializer extends FramedSerializer {
  private static final long serialVersionUID = 1L;

  private final TypeSerializer<Object> events;

  public StoredBundleSerializer(TypeSerializer<Object> events) {
    this(events, new AtomicReference<>());
  }

  private StoredBundleSerializer(
      TypeSerializer<Object> events,
      AtomicReference<@Nullable TypeSerializerSnapshot<?>> restored) {
    super(restored);
    this.events = events;
  }

  /** Returns the type of the events in state that this kind of serializer has written. */
  public static StoredType eventTypeIn(TypeSerializerSnapshot<?> stored) throws IOException {
    return stored instanceof Snapshot old
        ? StoredType.of(old.inner())
        : StoredType.read(((Described) stored).description());
  }

  /** Returns the type that the events had. Call once a state that was restored is registered. */
  public StoredType restoredEventType() throws IOException {
    return eventTypeIn(requireNonNull(restored.get()));
  }

  /** Returns the bundle in what a state gives back for one that this job has put there. */
  public StoredBundle bundleIn(Object held) throws IOException {
    return held instanceof StoredBytes bytes
        ? StoredBundle.read(events::deserialize, bytes.open())
        : (StoredBundle) held;
  }

  @Override
  void writeDescription(DataOutputView out) throws IOException {
    StoredType.of(events.snapshotConfiguration()).write(out);
  }

  @Override
  void writeContent(Object value, Chunks chunks) throws IOException {
    ((StoredBundle) value).write(events, chunks.next());
  }

  @Override
  public TypeSerializer<Object> duplicate() {
    return new StoredBundleSerializer(events.duplicate(), restored);
  }

  @Override
  protected List<?> parts() {
    return List.of(events);
  }

  /** Holds the snapshot of the events. */
  public static final class Snapshot extends FormatOneSnapshot {
    @Override
    void skip(DataInputView in, ValueReader inner) throws IOException {
      StoredBundle.read(inner, in);
    }
  }
}

package io.flinktsp.internal.flink.window;

import io.flinktsp.internal.key.KeyCodec;
import io.flinktsp.internal.key.KeyFormat;
import io.flinktsp.internal.type.Snapshots;
import io.flinktsp.internal.type.StoredType;
import io.flinktsp.internal.type.Structure;
import io.flinktsp.internal.window.Recoder;
import io.flinktsp.internal.window.WindowSpec;
import java.io.IOException;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import org.apache.flink.api.common.serialization.SerializerConfig;
import org.apache.flink.api.common.typeinfo.TypeInformation;
import org.apache.flink.api.common.typeutils.TypeSerializer;
import org.apache.flink.api.common.typeutils.TypeSerializerSnapshot;
import org.apache.flink.core.memory.DataInputDeserializer;
import org.apache.flink.core.memory.DataInputView;
import org.apache.flink.core.memory.DataOutputSerializer;
import org.jspecify.annotations.Nullable;

/**
 * Says how stored rows are to be read: a version, what the rows mean, how their keys are written,
 * and the snapshots of their events' serializers. Version 1 has a snapshot for the keys too, and
 * version 2 their {@link Structure}.
 */
final class WindowFormat {
  private static final int SERIALIZED_KEYS = 1;
  private static final int VERSION = 2;

  private final WindowSpec<?, ?> plan;
  private final SerializerConfig config;
  private final KeyCodec codec;

  WindowFormat(WindowSpec<?, ?> plan, SerializerConfig config) {
    this.plan = plan;
    this.config = config;
    codec = KeyCodec.of(plan.keyType(), "'" + plan.name() + "'");
  }

  byte[] toBytes() throws IOException {
    DataOutputSerializer out = new DataOutputSerializer(256);
    out.writeInt(VERSION);
    out.writeUTF(plan.describeRows());
    keyStructure().write(out);
    for (TypeInformation<?> type : plan.storedEventTypes()) {
      TypeSerializerSnapshot.writeVersionedSnapshot(
          out, serializerOf(type).snapshotConfiguration());
    }
    return out.getCopyOfBuffer();
  }

  /** Returns what turns rows of a stored format into rows of this one, or throws if nothing can. */
  Recoder recoderFrom(byte[] stored, ClassLoader classLoader) throws IOException {
    DataInputDeserializer in = new DataInputDeserializer(stored);
    int version = in.readInt();
    if (version != SERIALIZED_KEYS && version != VERSION) {
      throw refusal(
          "is in format %d, but this library reads formats %d and %d"
              .formatted(version, SERIALIZED_KEYS, VERSION),
          null);
    }
    String rows = in.readUTF();
    if (!rows.equals(plan.describeRows())) {
      throw refusal("holds " + rows + ", but the job needs " + plan.describeRows(), null);
    }
    KeyFormat keys =
        version == VERSION
            ? new KeyFormat.Encoded(Structure.read(in))
            : new KeyFormat.Serialized(StoredType.of(readSnapshot("keys", in, classLoader)));
    return new Recoder(plan, decoderIfChanged(keys), changedSides(in, classLoader));
  }

  /** Returns the failure for a stored row that a recoder cannot read. */
  IllegalStateException unreadable(Exception cause) {
    return refusal("holds a row that the job's types cannot express (" + cause + ")", cause);
  }

  private Structure keyStructure() {
    return plan.encodesKeys() ? codec.structure() : Structure.of("plain", codec.structure());
  }

  /** Returns null if the stored keys have the bytes that this job gives them. */
  private KeyFormat.@Nullable Decoder decoderIfChanged(KeyFormat stored) {
    if (stored instanceof KeyFormat.Encoded encoded
        && keyStructure().canRead(encoded.structure())) {
      return null;
    }
    KeyFormat.Decoder decoder = stored.decoderFor(plan.keyType(), codec, config);
    if (decoder == null || (!plan.encodesKeys() && stored instanceof KeyFormat.Encoded)) {
      throw refusal(
          "holds keys of another type than %s, namely %s".formatted(plan.keyType(), stored), null);
    }
    return plan.encodesKeys() ? decoder : null;
  }

  @SuppressWarnings("ReferenceEquality") // A reconfigured serializer may equal the original.
  private Map<Integer, Recoder.Events> changedSides(DataInputView in, ClassLoader classLoader) {
    Map<Integer, Recoder.Events> changed = new HashMap<>();
    List<TypeInformation<?>> types = plan.storedEventTypes();
    for (int side = 0; side < types.size(); side++) {
      TypeSerializer<Object> present = serializerOf(types.get(side));
      TypeSerializer<Object> reader =
          Snapshots.readerOf(readSnapshot("events", in, classLoader), present);
      if (reader == null) {
        throw refusal("holds events of another type than " + types.get(side), null);
      }
      if (reader != present) {
        changed.put(side, new Recoder.Events(reader, present));
      }
    }
    return changed;
  }

  private TypeSerializerSnapshot<Object> readSnapshot(
      String what, DataInputView in, ClassLoader classLoader) {
    try {
      return TypeSerializerSnapshot.readVersionedSnapshot(in, classLoader);
    } catch (IOException | RuntimeException e) {
      throw refusal(
          "holds %s of a class, or with an enum constant, that is gone (%s)".formatted(what, e), e);
    }
  }

  @SuppressWarnings("unchecked") // It is given only what a serializer of the same type has read.
  private TypeSerializer<Object> serializerOf(TypeInformation<?> type) {
    return (TypeSerializer<Object>) type.createSerializer(config);
  }

  private IllegalStateException refusal(String problem, @Nullable Exception cause) {
    return new IllegalStateException(
        ("The state of '%s' %s. Undo the change, or use another name, and allow non-restored"
                + " state, to start with empty windows.")
            .formatted(plan.name(), problem),
        cause);
  }
}

package io.flinktsp.internal.flink.window;

import io.flinktsp.internal.window.Plan;
import java.io.IOException;
import java.util.List;
import org.apache.flink.api.common.serialization.SerializerConfig;
import org.apache.flink.api.common.typeutils.TypeSerializerSnapshot;
import org.apache.flink.core.memory.DataInputDeserializer;
import org.apache.flink.core.memory.DataInputView;
import org.apache.flink.core.memory.DataOutputSerializer;

/**
 * Says how stored rows are to be read. They are never migrated, so a job that differs is refused.
 */
final class StoredFormat {
  private static final int VERSION = 1;

  private final Plan<?, ?> plan;
  private final List<TypeSerializerSnapshot<?>> serializers;

  StoredFormat(Plan<?, ?> plan, SerializerConfig config) {
    this.plan = plan;
    serializers =
        plan.storedTypes().stream()
            .<TypeSerializerSnapshot<?>>map(t -> t.createSerializer(config).snapshotConfiguration())
            .toList();
  }

  byte[] toBytes() throws IOException {
    DataOutputSerializer out = new DataOutputSerializer(256);
    out.writeInt(VERSION);
    out.writeUTF(plan.describeRows());
    for (TypeSerializerSnapshot<?> serializer : serializers) {
      TypeSerializerSnapshot.writeVersionedSnapshot(out, serializer);
    }
    return out.getCopyOfBuffer();
  }

  void checkCanRead(byte[] stored, ClassLoader classLoader) throws IOException {
    DataInputDeserializer in = new DataInputDeserializer(stored);
    int version = in.readInt();
    if (version != VERSION) {
      throw refusal("is in format " + version + ", but this library reads format " + VERSION);
    }
    String rows = in.readUTF();
    if (!rows.equals(plan.describeRows())) {
      throw refusal("holds " + rows + ", but the job needs " + plan.describeRows());
    }
    for (int i = 0; i < serializers.size(); i++) {
      if (!readsAsIs(serializers.get(i), in, classLoader)) {
        throw refusal(
            "holds %s of another type than %s"
                .formatted(i == 0 ? "keys" : "events", plan.storedTypes().get(i)));
      }
    }
  }

  private static <T> boolean readsAsIs(
      TypeSerializerSnapshot<T> serializer, DataInputView stored, ClassLoader classLoader)
      throws IOException {
    TypeSerializerSnapshot<T> old =
        TypeSerializerSnapshot.readVersionedSnapshot(stored, classLoader);
    return serializer.resolveSchemaCompatibility(old).isCompatibleAsIs();
  }

  private IllegalStateException refusal(String problem) {
    return new IllegalStateException(
        "The state of '%s' %s. Undo the change, or use another name to start with empty windows."
            .formatted(plan.name(), problem));
  }
}

package io.flinktsp.internal.flink;

import io.flinktsp.internal.format.WireSerializer;
import io.flinktsp.internal.type.VarInts;
import java.io.IOException;
import java.util.List;
import org.apache.flink.api.common.typeinfo.TypeInformation;
import org.apache.flink.api.common.typeutils.TypeSerializer;
import org.apache.flink.core.memory.DataInputView;
import org.apache.flink.core.memory.DataOutputView;

/** A message with the subtask it is for. Only the sender's partitioner needs that. */
record Addressed<T>(int subtask, T message) {
  @SuppressWarnings("unchecked") // A class literal has no type parameters.
  static <T> TypeInformation<Addressed<T>> type(InternalType.SerializerFactory<T> messages) {
    return new InternalType<>(
        (Class<Addressed<T>>) (Class<?>) Addressed.class,
        config -> new Serializer<>(messages.create(config)));
  }

  private static final class Serializer<T> extends WireSerializer<Addressed<T>> {
    private static final long serialVersionUID = 1L;

    private final TypeSerializer<T> messages;

    Serializer(TypeSerializer<T> messages) {
      this.messages = messages;
    }

    @Override
    public void serialize(Addressed<T> record, DataOutputView out) throws IOException {
      VarInts.write(record.subtask(), out);
      messages.serialize(record.message(), out);
    }

    @Override
    public Addressed<T> deserialize(DataInputView in) throws IOException {
      return new Addressed<>(VarInts.readInt(in), messages.deserialize(in));
    }

    @Override
    public TypeSerializer<Addressed<T>> duplicate() {
      return new Serializer<>(messages.duplicate());
    }

    @Override
    protected List<?> parts() {
      return List.of(messages);
    }
  }
}

package io.flinktsp.internal.format;

import io.flinktsp.api.Outcome;
import io.flinktsp.internal.bundle.Bundle;
import io.flinktsp.internal.bundle.Refusal;
import io.flinktsp.internal.bundle.ShardInput;
import io.flinktsp.internal.definition.Definition;
import io.flinktsp.internal.definition.Serializers;
import java.io.IOException;
import java.util.List;
import java.util.stream.IntStream;
import org.apache.flink.api.common.serialization.SerializerConfig;
import org.apache.flink.api.common.typeutils.TypeSerializer;
import org.apache.flink.core.memory.DataInputView;
import org.apache.flink.core.memory.DataOutputView;

/** Writes what routers send to shards. These bytes are never stored. */
public final class ShardInputSerializer extends WireSerializer<ShardInput> {
  private static final long serialVersionUID = 1L;

  private final List<TypeSerializer<Object>> events;
  private final List<TypeSerializer<Outcome<Object, Object>>> refusals;

  private ShardInputSerializer(
      List<TypeSerializer<Object>> events, List<TypeSerializer<Outcome<Object, Object>>> refusals) {
    this.events = events;
    this.refusals = refusals;
  }

  public static ShardInputSerializer of(Definition definition, SerializerConfig config) {
    Serializers serializers = new Serializers(definition, config);
    int inputs = definition.functions().size();
    return new ShardInputSerializer(
        serializers.events(), IntStream.range(0, inputs).mapToObj(serializers::refusals).toList());
  }

  @Override
  public void serialize(ShardInput record, DataOutputView out) throws IOException {
    VarInts.write(record.input(), out);
    out.writeBoolean(record instanceof Refusal);
    if (record instanceof Refusal refusal) {
      refusals.get(record.input()).serialize(refusal.outcome(), out);
    } else {
      BundleFormat.write((Bundle) record, events.get(record.input()), out);
    }
  }

  @Override
  public ShardInput deserialize(DataInputView in) throws IOException {
    int input = VarInts.readInt(in);
    return in.readBoolean()
        ? new Refusal(input, refusals.get(input).deserialize(in))
        : BundleFormat.read(input, events.get(input), in);
  }

  @Override
  public TypeSerializer<ShardInput> duplicate() {
    return new ShardInputSerializer(
        events.stream().map(TypeSerializer::duplicate).toList(),
        refusals.stream().map(TypeSerializer::duplicate).toList());
  }

  @Override
  protected List<?> parts() {
    return events;
  }
}

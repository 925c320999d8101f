package io.flinktsp.internal.format;

import io.flinktsp.api.Outcome;
import io.flinktsp.internal.definition.Definition;
import io.flinktsp.internal.definition.Serializers;
import io.flinktsp.internal.order.Bundle;
import io.flinktsp.internal.order.HandedBundle;
import io.flinktsp.internal.order.ReadRequest;
import io.flinktsp.internal.order.Refusal;
import io.flinktsp.internal.order.ShardInput;
import io.flinktsp.internal.type.VarInts;
import java.io.IOException;
import java.util.List;
import java.util.stream.IntStream;
import org.apache.flink.api.common.serialization.SerializerConfig;
import org.apache.flink.api.common.typeutils.TypeSerializer;
import org.apache.flink.core.memory.DataInputView;
import org.apache.flink.core.memory.DataOutputView;
import org.apache.flink.types.StringValue;

/** Writes what routers send to shards. These bytes are never stored. */
public final class ShardInputSerializer extends WireSerializer<ShardInput> {
  private static final long serialVersionUID = 1L;

  private static final int BUNDLE = 0;
  private static final int REFUSAL = 1;
  private static final int READ = 2;
  private static final int HANDED = 3;
  private static final byte[] PADDING = new byte[4096];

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
        definition.functions().stream()
            .map(function -> RecordSerializer.orFlinks(function.eventType(), config))
            .toList(),
        IntStream.range(0, inputs).mapToObj(serializers::refusals).toList());
  }

  @Override
  public void serialize(ShardInput record, DataOutputView out) throws IOException {
    VarInts.write(record.input(), out);

    if (record instanceof Refusal refusal) {
      out.writeByte(REFUSAL);
      refusals.get(record.input()).serialize(refusal.outcome(), out);
    } else if (record instanceof ReadRequest request) {
      out.writeByte(READ);
      ReadPoints.write(request.point(), out);
      StringValue.writeString(request.refusal(), out);
    } else if (record instanceof HandedBundle handed) {
      out.writeByte(HANDED);
      out.writeLong(handed.ticket());
      out.writeInt(handed.padding());
      for (int left = handed.padding(); left > 0; left -= PADDING.length) {
        out.write(PADDING, 0, Math.min(left, PADDING.length));
      }
    } else {
      out.writeByte(BUNDLE);
      WireBundles.write((Bundle) record, events.get(record.input()), out);
    }
  }

  @Override
  public ShardInput deserialize(DataInputView in) throws IOException {
    int input = VarInts.readInt(in);
    int tag = in.readByte();
    return switch (tag) {
      case BUNDLE -> WireBundles.read(input, events.get(input), in);
      case HANDED -> {
        HandedBundle handed = new HandedBundle(input, in.readLong(), in.readInt());
        in.skipBytesToRead(handed.padding());
        yield handed;
      }
      case REFUSAL -> new Refusal(input, refusals.get(input).deserialize(in));
      case READ -> new ReadRequest(input, ReadPoints.read(in), StringValue.readString(in));
      default -> throw new IOException("A message to a shard has the unknown tag " + tag);
    };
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

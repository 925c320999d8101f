package io.flinktsp.api;

import io.flinktsp.internal.value.Copier;
import java.io.IOException;
import java.util.List;
import org.apache.flink.api.common.typeutils.CompositeTypeSerializerSnapshot;
import org.apache.flink.api.common.typeutils.TypeSerializer;
import org.apache.flink.api.common.typeutils.TypeSerializerSnapshot;
import org.apache.flink.core.memory.DataInputView;
import org.apache.flink.core.memory.DataOutputView;
import org.apache.flink.types.StringValue;

/** Writes a reading as request, timestamp, a tag, and what the tag calls for. A stored format. */
final class ReadingSerializer<R> extends WrapperSerializer<Reading<R>> {
  private static final long serialVersionUID = 2L;

  private static final int ROW = 0;
  private static final int COMPLETE = 1;
  private static final int FAILED = 2;

  private final Copier<R> results;

  ReadingSerializer(Copier<R> results) {
    this.results = results;
  }

  @Override
  public void serialize(Reading<R> reading, DataOutputView out) throws IOException {
    StringValue.writeString(reading.request(), out);
    out.writeLong(reading.timestamp());
    switch (reading.kind()) {
      case ROW -> {
        out.writeByte(ROW);
        results.serializer().serialize(reading.value(), out);
      }
      case COMPLETE -> {
        out.writeByte(COMPLETE);
        writeNullable(results, reading.value(), out);
        out.writeLong(reading.rows());
      }
      case FAILED -> {
        out.writeByte(FAILED);
        StringValue.writeString(reading.reason(), out);
      }
    }
  }

  @Override
  public Reading<R> deserialize(DataInputView in) throws IOException {
    String request = StringValue.readString(in);
    long timestamp = in.readLong();
    int tag = in.readByte();
    return switch (tag) {
      case ROW -> Reading.row(request, timestamp, results.serializer().deserialize(in));
      case COMPLETE ->
          Reading.complete(request, timestamp, readNullable(results, in), in.readLong());
      case FAILED -> Reading.failed(request, timestamp, StringValue.readString(in));
      default -> throw new IOException("A reading has the unknown tag " + tag);
    };
  }

  @Override
  public Reading<R> copy(Reading<R> from) {
    return new Reading<>(
        from.kind(),
        from.request(),
        from.timestamp(),
        copyNullable(results, from.value()),
        from.rows(),
        from.reason());
  }

  @Override
  public TypeSerializer<Reading<R>> duplicate() {
    return new ReadingSerializer<>(results.duplicate());
  }

  @Override
  public TypeSerializerSnapshot<Reading<R>> snapshotConfiguration() {
    return new Snapshot<>(this);
  }

  @Override
  List<Copier<?>> parts() {
    return List.of(results);
  }

  /** Savepoints hold this class's name, and Flink calls its public constructor. */
  @SuppressWarnings("EffectivelyPrivate")
  public static final class Snapshot<R>
      extends CompositeTypeSerializerSnapshot<Reading<R>, ReadingSerializer<R>> {
    public Snapshot() {}

    Snapshot(ReadingSerializer<R> serializer) {
      super(serializer);
    }

    @Override
    protected int getCurrentOuterSnapshotVersion() {
      return 1;
    }

    @Override
    protected TypeSerializer<?>[] getNestedSerializers(ReadingSerializer<R> outer) {
      return outer.nested();
    }

    @Override
    @SuppressWarnings("unchecked") // It is the one of nested().
    protected ReadingSerializer<R> createOuterSerializerWithNestedSerializers(
        TypeSerializer<?>[] nested) {
      return new ReadingSerializer<>(restored((TypeSerializer<R>) nested[0]));
    }
  }
}

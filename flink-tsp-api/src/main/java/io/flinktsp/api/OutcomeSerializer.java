package io.flinktsp.api;

import static java.util.Objects.requireNonNull;

import io.flinktsp.internal.value.Copier;
import java.io.IOException;
import java.util.List;
import org.apache.flink.api.common.typeutils.CompositeTypeSerializerSnapshot;
import org.apache.flink.api.common.typeutils.TypeSerializer;
import org.apache.flink.api.common.typeutils.TypeSerializerSnapshot;
import org.apache.flink.core.memory.DataInputView;
import org.apache.flink.core.memory.DataOutputView;
import org.apache.flink.types.StringValue;

/** Writes an outcome as timestamp, event, a tag, and what the tag calls for. A stored format. */
final class OutcomeSerializer<IN, R> extends WrapperSerializer<Outcome<IN, R>> {
  private static final long serialVersionUID = 2L;

  private static final int COMMITTED = 0;
  private static final int COMMITTED_WITH_RESULT = 1;
  private static final int REJECTED = 2;
  private static final int FAILED = 3;
  private static final int LATE = 4;
  private static final int DUPLICATE = 5;

  /** Comes before the tag of a late event that ran. */
  private static final int RAN_LATE = 6;

  private final Copier<IN> events;
  private final Copier<R> results;

  OutcomeSerializer(Copier<IN> events, Copier<R> results) {
    this.events = events;
    this.results = results;
  }

  @Override
  public void serialize(Outcome<IN, R> outcome, DataOutputView out) throws IOException {
    out.writeLong(outcome.timestamp());
    events.serializer().serialize(outcome.event(), out);
    writeEnding(outcome, out);
  }

  private void writeEnding(Outcome<IN, R> outcome, DataOutputView out) throws IOException {
    if (outcome.isLate() && outcome.status() != Outcome.Status.LATE) {
      out.writeByte(RAN_LATE);
    }
    switch (outcome.status()) {
      case COMMITTED -> {
        R result = outcome.result();
        out.writeByte(result == null ? COMMITTED : COMMITTED_WITH_RESULT);
        if (result != null) {
          results.serializer().serialize(result, out);
        }
      }
      case REJECTED -> {
        out.writeByte(REJECTED);
        StringValue.writeString(outcome.reason(), out);
      }
      case FAILED -> {
        out.writeByte(FAILED);
        ExceptionFormat.write(requireNonNull(outcome.exception()), out);
      }
      case LATE -> out.writeByte(LATE);
      case DUPLICATE -> {
        out.writeByte(DUPLICATE);
        out.writeLong(outcome.first().timestamp());
        writeEnding(outcome.first(), out);
      }
    }
  }

  @Override
  public Outcome<IN, R> deserialize(DataInputView in) throws IOException {
    long timestamp = in.readLong();
    return readEnding(events.serializer().deserialize(in), timestamp, in);
  }

  private Outcome<IN, R> readEnding(IN event, long timestamp, DataInputView in) throws IOException {
    int tag = in.readByte();
    return switch (tag) {
      case COMMITTED -> Outcome.committed(event, timestamp, null);
      case COMMITTED_WITH_RESULT ->
          Outcome.committed(event, timestamp, results.serializer().deserialize(in));
      case REJECTED -> Outcome.rejected(event, timestamp, StringValue.readString(in));
      case FAILED -> Outcome.failed(event, timestamp, ExceptionFormat.read(in));
      case LATE -> Outcome.late(event, timestamp);
      case DUPLICATE -> Outcome.duplicate(timestamp, readEnding(event, in.readLong(), in));
      case RAN_LATE -> readEnding(event, timestamp, in).markedLate();
      default -> throw new IOException("An outcome has the unknown tag " + tag);
    };
  }

  @Override
  public Outcome<IN, R> copy(Outcome<IN, R> from) {
    Outcome<IN, R> copy = copyEnding(from, events.copy(from.event()));
    return from.isLate() ? copy.markedLate() : copy;
  }

  private Outcome<IN, R> copyEnding(Outcome<IN, R> from, IN event) {
    long timestamp = from.timestamp();
    R result = from.result();
    return switch (from.status()) {
      case COMMITTED ->
          Outcome.committed(event, timestamp, result == null ? null : results.copy(result));
      case REJECTED -> Outcome.rejected(event, timestamp, requireNonNull(from.reason()));
      case FAILED -> Outcome.failed(event, timestamp, requireNonNull(from.exception()));
      case DUPLICATE -> Outcome.duplicate(timestamp, copyEnding(from.first(), event));
      case LATE -> Outcome.late(event, timestamp);
    };
  }

  @Override
  public TypeSerializer<Outcome<IN, R>> duplicate() {
    return new OutcomeSerializer<>(events.duplicate(), results.duplicate());
  }

  @Override
  List<Copier<?>> parts() {
    return List.of(events, results);
  }

  @Override
  public TypeSerializerSnapshot<Outcome<IN, R>> snapshotConfiguration() {
    return new Snapshot<>(this);
  }

  /** Savepoints hold this class's name, and Flink calls its public constructor. */
  @SuppressWarnings("EffectivelyPrivate")
  public static final class Snapshot<IN, R>
      extends CompositeTypeSerializerSnapshot<Outcome<IN, R>, OutcomeSerializer<IN, R>> {
    public Snapshot() {}

    Snapshot(OutcomeSerializer<IN, R> serializer) {
      super(serializer);
    }

    @Override
    protected int getCurrentOuterSnapshotVersion() {
      return 1;
    }

    @Override
    protected TypeSerializer<?>[] getNestedSerializers(OutcomeSerializer<IN, R> outer) {
      return outer.nested();
    }

    @Override
    @SuppressWarnings("unchecked") // In the order of getNestedSerializers.
    protected OutcomeSerializer<IN, R> createOuterSerializerWithNestedSerializers(
        TypeSerializer<?>[] nested) {
      return new OutcomeSerializer<>(
          restored((TypeSerializer<IN>) nested[0]), restored((TypeSerializer<R>) nested[1]));
    }
  }
}

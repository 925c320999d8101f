package io.flinktsp.internal.format;

import io.flinktsp.internal.definition.Definition;
import io.flinktsp.internal.definition.Serializers;
import io.flinktsp.internal.log.Command;
import io.flinktsp.internal.merge.MergerInput;
import io.flinktsp.internal.store.RowChange;
import io.flinktsp.internal.type.VarInts;
import java.io.IOException;
import java.util.Arrays;
import java.util.List;
import java.util.stream.IntStream;
import org.apache.flink.api.common.serialization.SerializerConfig;
import org.apache.flink.api.common.typeutils.TypeSerializer;
import org.apache.flink.core.memory.DataInputView;
import org.apache.flink.core.memory.DataOutputView;
import org.apache.flink.types.StringValue;

/** Writes what shards send to the merger. These bytes are never stored. */
public final class MergerInputSerializer extends WireSerializer<MergerInput> {
  private static final long serialVersionUID = 1L;

  private static final int COMMIT = 0;
  private static final int PROGRESS = 1;
  private static final int SCANNED = 2;
  private static final int SHARE = 3;
  private static final int REFUSED = 4;

  private final List<TypeSerializer<Object>> values;

  private MergerInputSerializer(List<TypeSerializer<Object>> values) {
    this.values = values;
  }

  public static MergerInputSerializer of(Definition definition, SerializerConfig config) {
    Serializers serializers = new Serializers(definition, config);
    return new MergerInputSerializer(
        IntStream.range(0, definition.tables().size()).mapToObj(serializers::values).toList());
  }

  @Override
  public void serialize(MergerInput message, DataOutputView out) throws IOException {
    if (message instanceof MergerInput.Commit commit) {
      out.writeByte(COMMIT);
      writeCommit(commit, out);
    } else if (message instanceof MergerInput.Progress progress) {
      out.writeByte(PROGRESS);
      out.writeInt(progress.shard());
      out.writeInt(progress.shards());
      writeMoment(progress.moment(), out);
    } else if (message instanceof MergerInput.Scanned scanned) {
      out.writeByte(SCANNED);
      ReadPoints.write(scanned.point(), out);
      out.writeInt(scanned.rows());
      VarInts.writeBytes(scanned.results(), out);
    } else if (message instanceof MergerInput.Share share) {
      out.writeByte(SHARE);
      out.writeInt(share.shard());
      out.writeInt(share.shards());
      ReadPoints.write(share.point(), out);
      out.writeLong(share.rows());
      VarInts.writeBytes(share.folded(), out);
      StringValue.writeString(share.failure(), out);
      writeChanges(share.parts(), out);
    } else if (message instanceof MergerInput.Refused refused) {
      out.writeByte(REFUSED);
      ReadPoints.write(refused.point(), out);
      StringValue.writeString(refused.reason(), out);
    }
  }

  @Override
  public MergerInput deserialize(DataInputView in) throws IOException {
    int tag = in.readByte();
    return switch (tag) {
      case COMMIT -> readCommit(in);
      case PROGRESS -> new MergerInput.Progress(in.readInt(), in.readInt(), readMoment(in));
      case SCANNED ->
          new MergerInput.Scanned(ReadPoints.read(in), in.readInt(), VarInts.readBytes(in));
      case SHARE ->
          new MergerInput.Share(
              in.readInt(),
              in.readInt(),
              ReadPoints.read(in),
              in.readLong(),
              VarInts.readBytes(in),
              StringValue.readString(in),
              readChanges(in));
      case REFUSED -> new MergerInput.Refused(ReadPoints.read(in), StringValue.readString(in));
      default -> throw new IOException("A message to the merger has the unknown tag " + tag);
    };
  }

  @Override
  public TypeSerializer<MergerInput> duplicate() {
    return new MergerInputSerializer(values.stream().map(TypeSerializer::duplicate).toList());
  }

  @Override
  protected List<?> parts() {
    return values;
  }

  private void writeCommit(MergerInput.Commit commit, DataOutputView out) throws IOException {
    writeMoment(commit.moment(), out);
    VarInts.write(commit.orderKey(), out);
    BundleFormat.writeArrival(commit.arrival(), out);
    VarInts.write(commit.ordinal(), out);
    VarInts.write(commit.step(), out);
    writeChanges(commit.changes(), out);
    Command command = commit.command();
    out.writeBoolean(command != null);
    if (command != null) {
      command.write(out);
    }
  }

  private MergerInput.Commit readCommit(DataInputView in) throws IOException {
    return new MergerInput.Commit(
        readMoment(in),
        VarInts.read(in),
        BundleFormat.readArrival(in),
        VarInts.readInt(in),
        VarInts.readInt(in),
        readChanges(in),
        in.readBoolean() ? Command.read(in) : null);
  }

  private void writeChanges(List<RowChange> changes, DataOutputView out) throws IOException {
    VarInts.write(changes.size(), out);
    for (RowChange change : changes) {
      VarInts.write(change.table(), out);
      RowKeySerializer.write(change.key(), out);
      Nullables.write(values.get(change.table()), change.before(), out);
      Nullables.write(values.get(change.table()), change.after(), out);
    }
  }

  private List<RowChange> readChanges(DataInputView in) throws IOException {
    RowChange[] changes = new RowChange[VarInts.readInt(in)];
    for (int i = 0; i < changes.length; i++) {
      int table = VarInts.readInt(in);
      changes[i] =
          new RowChange(
              table,
              RowKeySerializer.read(in),
              Nullables.read(values.get(table), in),
              Nullables.read(values.get(table), in));
    }
    return Arrays.asList(changes);
  }

  private static void writeMoment(MergerInput.Moment moment, DataOutputView out)
      throws IOException {
    out.writeBoolean(moment.catchingUp());
    out.writeLong(moment.timestamp());
  }

  private static MergerInput.Moment readMoment(DataInputView in) throws IOException {
    return new MergerInput.Moment(in.readBoolean(), in.readLong());
  }
}

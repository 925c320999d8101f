package io.flinktsp.internal.format;

import java.io.IOException;
import java.util.ArrayList;
import java.util.List;
import org.apache.flink.api.common.typeutils.CompositeTypeSerializerSnapshot;
import org.apache.flink.api.common.typeutils.TypeSerializer;
import org.apache.flink.api.common.typeutils.TypeSerializerSnapshot;
import org.apache.flink.core.memory.DataInputView;
import org.apache.flink.core.memory.DataOutputView;

/** Writes the unreleased transactions of one input. Its events may evolve by Flink's rules. */
public final class StoredBundleSerializer extends ImmutableSerializer<StoredBundle> {
  private static final long serialVersionUID = 1L;

  private final TypeSerializer<Object> events;

  public StoredBundleSerializer(TypeSerializer<Object> events) {
    this.events = events;
  }

  @Override
  public void serialize(StoredBundle stored, DataOutputView out) throws IOException {
    VarInts.write(stored.tables().size(), out);
    for (String table : stored.tables()) {
      out.writeUTF(table);
    }
    BundleFormat.write(stored.bundle(), events, out);
  }

  @Override
  public StoredBundle deserialize(DataInputView in) throws IOException {
    List<String> tables = new ArrayList<>();
    for (int count = VarInts.readInt(in); count > 0; count--) {
      tables.add(in.readUTF());
    }
    return new StoredBundle(tables, BundleFormat.read(0, events, in));
  }

  @Override
  public TypeSerializer<StoredBundle> duplicate() {
    return new StoredBundleSerializer(events.duplicate());
  }

  @Override
  public TypeSerializerSnapshot<StoredBundle> snapshotConfiguration() {
    return new Snapshot(this);
  }

  @Override
  protected List<?> parts() {
    return List.of(events);
  }

  /** Stands for the serializer in savepoints. */
  public static final class Snapshot
      extends CompositeTypeSerializerSnapshot<StoredBundle, StoredBundleSerializer> {
    public Snapshot() {}

    Snapshot(StoredBundleSerializer serializer) {
      super(serializer);
    }

    @Override
    protected int getCurrentOuterSnapshotVersion() {
      return 1;
    }

    @Override
    protected TypeSerializer<?>[] getNestedSerializers(StoredBundleSerializer outer) {
      return new TypeSerializer<?>[] {outer.events};
    }

    @Override
    @SuppressWarnings("unchecked")
    protected StoredBundleSerializer createOuterSerializerWithNestedSerializers(
        TypeSerializer<?>[] nested) {
      return new StoredBundleSerializer((TypeSerializer<Object>) nested[0]);
    }
  }
}

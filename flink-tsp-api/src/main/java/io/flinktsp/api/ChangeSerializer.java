package io.flinktsp.api;

import io.flinktsp.internal.value.Copier;
import java.io.IOException;
import java.util.List;
import org.apache.flink.api.common.typeutils.CompositeTypeSerializerSnapshot;
import org.apache.flink.api.common.typeutils.TypeSerializer;
import org.apache.flink.api.common.typeutils.TypeSerializerSnapshot;
import org.apache.flink.core.memory.DataInputView;
import org.apache.flink.core.memory.DataOutputView;

/** Writes a change field by field. A stored format, since users keep changes in their state. */
final class ChangeSerializer<K, V> extends WrapperSerializer<Change<K, V>> {
  private static final long serialVersionUID = 2L;

  private final Copier<K> keys;
  private final Copier<V> values;

  ChangeSerializer(Copier<K> keys, Copier<V> values) {
    this.keys = keys;
    this.values = values;
  }

  @Override
  public void serialize(Change<K, V> change, DataOutputView out) throws IOException {
    keys.serializer().serialize(change.key(), out);
    writeNullable(values, change.before(), out);
    writeNullable(values, change.after(), out);
    out.writeLong(change.timestamp());
    out.writeLong(change.ordinal());
    out.writeBoolean(change.isLastInTable());
    out.writeInt(change.transactionSize());
  }

  @Override
  public Change<K, V> deserialize(DataInputView in) throws IOException {
    return Change.of(
        keys.serializer().deserialize(in),
        readNullable(values, in),
        readNullable(values, in),
        in.readLong(),
        in.readLong(),
        in.readBoolean(),
        in.readInt());
  }

  @Override
  public Change<K, V> copy(Change<K, V> from) {
    return Change.of(
        keys.copy(from.key()),
        copyNullable(values, from.before()),
        copyNullable(values, from.after()),
        from.timestamp(),
        from.ordinal(),
        from.isLastInTable(),
        from.transactionSize());
  }

  @Override
  public TypeSerializer<Change<K, V>> duplicate() {
    return new ChangeSerializer<>(keys.duplicate(), values.duplicate());
  }

  @Override
  public TypeSerializerSnapshot<Change<K, V>> snapshotConfiguration() {
    return new Snapshot<>(this);
  }

  @Override
  List<Copier<?>> parts() {
    return List.of(keys, values);
  }

  /** Savepoints hold this class's name, and Flink calls its public constructor. */
  @SuppressWarnings("EffectivelyPrivate")
  public static final class Snapshot<K, V>
      extends CompositeTypeSerializerSnapshot<Change<K, V>, ChangeSerializer<K, V>> {
    public Snapshot() {}

    Snapshot(ChangeSerializer<K, V> serializer) {
      super(serializer);
    }

    @Override
    protected int getCurrentOuterSnapshotVersion() {
      return 1;
    }

    @Override
    protected TypeSerializer<?>[] getNestedSerializers(ChangeSerializer<K, V> outer) {
      return outer.nested();
    }

    @Override
    @SuppressWarnings("unchecked") // In the order of nested().
    protected ChangeSerializer<K, V> createOuterSerializerWithNestedSerializers(
        TypeSerializer<?>[] nested) {
      return new ChangeSerializer<>(
          restored((TypeSerializer<K>) nested[0]), restored((TypeSerializer<V>) nested[1]));
    }
  }
}

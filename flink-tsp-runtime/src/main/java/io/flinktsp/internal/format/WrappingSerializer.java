package io.flinktsp.internal.format;

import java.util.List;
import org.apache.flink.api.common.typeutils.CompositeTypeSerializerSnapshot;
import org.apache.flink.api.common.typeutils.TypeSerializer;

/** Writes something that holds the user's values, which may evolve by Flink's rules. */
abstract class WrappingSerializer extends ImmutableSerializer<Object> {
  private static final long serialVersionUID = 1L;

  final TypeSerializer<Object> values;

  WrappingSerializer(TypeSerializer<Object> values) {
    this.values = values;
  }

  @Override
  protected final List<?> parts() {
    return List.of(values);
  }

  /** Savepoints hold the name of a snapshot's class, so each serializer has a subclass. */
  abstract static class WrapperSnapshot
      extends CompositeTypeSerializerSnapshot<Object, WrappingSerializer> {
    WrapperSnapshot() {}

    WrapperSnapshot(WrappingSerializer serializer) {
      super(serializer);
    }

    abstract WrappingSerializer around(TypeSerializer<Object> values);

    @Override
    protected final int getCurrentOuterSnapshotVersion() {
      return 1;
    }

    @Override
    protected final TypeSerializer<?>[] getNestedSerializers(WrappingSerializer outer) {
      return new TypeSerializer<?>[] {outer.values};
    }

    @Override
    @SuppressWarnings("unchecked")
    protected final WrappingSerializer createOuterSerializerWithNestedSerializers(
        TypeSerializer<?>[] nested) {
      return around((TypeSerializer<Object>) nested[0]);
    }
  }
}

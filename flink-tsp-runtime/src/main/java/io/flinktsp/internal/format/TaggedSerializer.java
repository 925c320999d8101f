package io.flinktsp.internal.format;

import io.flinktsp.internal.type.VarInts;
import java.io.IOException;
import java.util.List;
import org.apache.flink.api.common.typeutils.TypeSerializer;
import org.apache.flink.api.common.typeutils.TypeSerializerSnapshot;
import org.apache.flink.core.memory.DataInputView;
import org.apache.flink.core.memory.DataOutputView;
import org.jspecify.annotations.Nullable;

/**
 * Writes the index of a record's variant, and then the record with that variant's serializer. A
 * stored format, since a job may keep such records in its own state.
 */
final class TaggedSerializer extends TypeSerializer<Object> {
  private static final long serialVersionUID = 1L;

  private final List<Variant> variants;
  private final List<TypeSerializer<?>> serializers;

  /** Takes a serializer for each variant. */
  TaggedSerializer(List<Variant> variants, List<TypeSerializer<?>> serializers) {
    this.variants = variants;
    this.serializers = serializers;
  }

  @Override
  public void serialize(Object record, DataOutputView out) throws IOException {
    int tag = tagOf(record);
    VarInts.write(tag, out);
    serializer(tag).serialize(record, out);
  }

  @Override
  public Object deserialize(DataInputView in) throws IOException {
    return serializer(VarInts.readInt(in)).deserialize(in);
  }

  @Override
  public Object deserialize(Object reuse, DataInputView in) throws IOException {
    return deserialize(in);
  }

  @Override
  public Object copy(Object from) {
    return serializer(tagOf(from)).copy(from);
  }

  @Override
  public Object copy(Object from, Object reuse) {
    return copy(from);
  }

  @Override
  public void copy(DataInputView in, DataOutputView out) throws IOException {
    int tag = VarInts.readInt(in);
    VarInts.write(tag, out);
    serializer(tag).copy(in, out);
  }

  @Override
  public @Nullable Object createInstance() {
    return null;
  }

  @Override
  public boolean isImmutableType() {
    return serializers.stream().allMatch(TypeSerializer::isImmutableType);
  }

  @Override
  public int getLength() {
    return -1;
  }

  @Override
  public TypeSerializer<Object> duplicate() {
    return new TaggedSerializer(
        variants, serializers.stream().<TypeSerializer<?>>map(TypeSerializer::duplicate).toList());
  }

  @Override
  public TypeSerializerSnapshot<Object> snapshotConfiguration() {
    return new TaggedSnapshot(
        variants,
        serializers.stream()
            .<TypeSerializerSnapshot<?>>map(TypeSerializer::snapshotConfiguration)
            .toList());
  }

  @Override
  public boolean equals(@Nullable Object other) {
    return other instanceof TaggedSerializer that
        && variants.equals(that.variants)
        && serializers.equals(that.serializers);
  }

  @Override
  public int hashCode() {
    return serializers.hashCode();
  }

  /** Looks at all variants, since one class may implement two open interfaces. */
  private int tagOf(Object record) {
    int tag = -1;
    int matches = 0;
    for (int index = 0; index < variants.size(); index++) {
      if (variants.get(index).matches(record)) {
        tag = index;
        matches++;
      }
    }
    if (matches != 1) {
      throw new IllegalArgumentException(
          "A stream has %s, which belong to %d of its types instead of one. It takes %s."
              .formatted(Variant.ofRecord(record), matches, variants));
    }
    return tag;
  }

  @SuppressWarnings("unchecked") // It is given only records of its variant.
  private TypeSerializer<Object> serializer(int tag) {
    return (TypeSerializer<Object>) serializers.get(tag);
  }
}

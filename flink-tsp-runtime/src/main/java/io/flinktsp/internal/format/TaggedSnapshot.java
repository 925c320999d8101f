package io.flinktsp.internal.format;

import java.io.IOException;
import java.util.ArrayList;
import java.util.List;
import org.apache.flink.api.common.typeutils.TypeSerializer;
import org.apache.flink.api.common.typeutils.TypeSerializerSchemaCompatibility;
import org.apache.flink.api.common.typeutils.TypeSerializerSnapshot;
import org.apache.flink.core.memory.DataInputView;
import org.apache.flink.core.memory.DataOutputView;

/**
 * Describes the bytes of a {@link TaggedSerializer}. Unlike Flink's composite snapshot, it lets
 * variants be added and reordered. Savepoints hold this class's name, so it cannot move.
 */
public final class TaggedSnapshot implements TypeSerializerSnapshot<Object> {
  private final List<Variant> variants = new ArrayList<>();
  private final List<TypeSerializerSnapshot<?>> snapshots = new ArrayList<>();

  /** Called by Flink, which then has it read itself. */
  public TaggedSnapshot() {}

  TaggedSnapshot(List<Variant> variants, List<TypeSerializerSnapshot<?>> snapshots) {
    this.variants.addAll(variants);
    this.snapshots.addAll(snapshots);
  }

  @Override
  public int getCurrentVersion() {
    return 1;
  }

  @Override
  public void writeSnapshot(DataOutputView out) throws IOException {
    out.writeInt(variants.size());
    for (int tag = 0; tag < variants.size(); tag++) {
      variants.get(tag).write(out);
      TypeSerializerSnapshot.writeVersionedSnapshot(out, snapshots.get(tag));
    }
  }

  @Override
  public void readSnapshot(int version, DataInputView in, ClassLoader classLoader)
      throws IOException {
    for (int count = in.readInt(); count > 0; count--) {
      variants.add(Variant.read(in, classLoader));
      snapshots.add(TypeSerializerSnapshot.readVersionedSnapshot(in, classLoader));
    }
  }

  @Override
  public TypeSerializer<Object> restoreSerializer() {
    return new TaggedSerializer(
        List.copyOf(variants),
        snapshots.stream()
            .<TypeSerializer<?>>map(TypeSerializerSnapshot::restoreSerializer)
            .toList());
  }

  /** A variant that is gone makes the state incompatible, since it may hold records of that. */
  @Override
  public TypeSerializerSchemaCompatibility<Object> resolveSchemaCompatibility(
      TypeSerializerSnapshot<Object> old) {
    if (!(old instanceof TaggedSnapshot stored) || !variants.containsAll(stored.variants)) {
      return TypeSerializerSchemaCompatibility.incompatible();
    }
    boolean sameBytes = true;
    for (int storedTag = 0; storedTag < stored.variants.size(); storedTag++) {
      int tag = variants.indexOf(stored.variants.get(storedTag));
      TypeSerializerSchemaCompatibility<Object> verdict =
          snapshot(tag).resolveSchemaCompatibility(stored.snapshot(storedTag));
      if (verdict.isIncompatible()) {
        return TypeSerializerSchemaCompatibility.incompatible();
      }
      sameBytes &= tag == storedTag && verdict.isCompatibleAsIs();
    }
    return sameBytes
        ? TypeSerializerSchemaCompatibility.compatibleAsIs()
        : TypeSerializerSchemaCompatibility.compatibleAfterMigration();
  }

  @SuppressWarnings("unchecked") // It is compared only with a snapshot of the same variant.
  private TypeSerializerSnapshot<Object> snapshot(int tag) {
    return (TypeSerializerSnapshot<Object>) snapshots.get(tag);
  }
}

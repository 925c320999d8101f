package io.flinktsp.internal.type;

import java.io.DataInput;
import java.io.DataOutput;
import java.io.IOException;
import java.util.Arrays;
import java.util.Optional;
import org.apache.flink.api.common.typeutils.TypeSerializer;
import org.apache.flink.api.common.typeutils.TypeSerializerSnapshot;
import org.jspecify.annotations.Nullable;

/**
 * The type of stored bytes, as state describes it. Its classes may be gone, so its snapshot is
 * loaded only when it is needed.
 */
public final class StoredType {
  private final byte[] snapshot;
  private final Structure structure;

  private StoredType(byte[] snapshot, Structure structure) {
    this.snapshot = snapshot;
    this.structure = structure;
  }

  public static StoredType of(TypeSerializerSnapshot<?> snapshot) {
    return new StoredType(Snapshots.toBytes(snapshot), Snapshots.structureOf(snapshot));
  }

  public static StoredType read(DataInput in) throws IOException {
    byte[] snapshot = new byte[in.readInt()];
    in.readFully(snapshot);
    return new StoredType(snapshot, Structure.read(in));
  }

  public void write(DataOutput out) throws IOException {
    out.writeInt(snapshot.length);
    out.write(snapshot);
    structure.write(out);
  }

  public Structure structure() {
    return structure;
  }

  /** Returns the class that the type was stored with and that is gone, if there is one. */
  public Optional<String> missingClass() {
    try {
      Snapshots.fromBytes(snapshot);
      return Optional.empty();
    } catch (RuntimeException e) {
      for (Throwable cause = e; cause != null; cause = cause.getCause()) {
        if (cause instanceof ClassNotFoundException) {
          return Optional.of(String.valueOf(cause.getMessage()));
        }
      }
      throw e;
    }
  }

  /** Returns the serializer, reconfigured if need be, or null unless it is of this very type. */
  public @Nullable TypeSerializer<Object> asSameType(TypeSerializer<Object> serializer) {
    if (Arrays.equals(snapshot, Snapshots.toBytes(serializer.snapshotConfiguration()))) {
      return serializer;
    }
    return missingClass().isPresent()
        ? null
        : Snapshots.readerOf(Snapshots.fromBytes(snapshot), serializer);
  }

  /** Tells whether the serializer reads these bytes, though its classes may have other names. */
  public boolean hasLayoutOf(TypeSerializer<?> serializer) {
    return Snapshots.structureOf(serializer.snapshotConfiguration()).canRead(structure);
  }

  /**
   * Returns a reader of these bytes, if Flink's rules of evolution lead from this type to the
   * serializer's, and else null. The snapshot that has judged that also makes the reader, so it may
   * have that convert what it reads.
   */
  public @Nullable TypeSerializer<Object> evolvedTo(TypeSerializer<Object> serializer) {
    if (missingClass().isPresent()) {
      return null;
    }
    TypeSerializerSnapshot<Object> stored = Snapshots.fromBytes(snapshot);
    return serializer.snapshotConfiguration().resolveSchemaCompatibility(stored).isIncompatible()
        ? null
        : stored.restoreSerializer();
  }

  /** Returns Flink's reader of these bytes, which makes objects of today's classes. */
  public TypeSerializer<Object> restoreSerializer() {
    return Snapshots.fromBytes(snapshot).restoreSerializer();
  }

  /** Describes the type for an error message. */
  @Override
  public String toString() {
    return structure
        + missingClass().map(name -> ", with the class " + name + ", which is gone").orElse("");
  }
}

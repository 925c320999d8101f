package io.flinktsp.internal.type;

import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.charset.StandardCharsets;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.UUID;
import org.apache.flink.api.common.typeutils.CompositeTypeSerializerSnapshot;
import org.apache.flink.api.common.typeutils.TypeSerializer;
import org.apache.flink.api.common.typeutils.TypeSerializerSchemaCompatibility;
import org.apache.flink.api.common.typeutils.TypeSerializerSnapshot;
import org.apache.flink.core.memory.DataInputDeserializer;
import org.apache.flink.core.memory.DataInputView;
import org.apache.flink.core.memory.DataOutputSerializer;
import org.jspecify.annotations.Nullable;

/** Works with the snapshots by which Flink's serializers describe their bytes. */
public final class Snapshots {
  /** Begins each map in the snapshot of a POJO's serializer. */
  private static final int MAP_HEADER_BYTES = Long.BYTES;

  private Snapshots() {}

  public static byte[] toBytes(TypeSerializerSnapshot<?> snapshot) {
    DataOutputSerializer out = new DataOutputSerializer(256);
    try {
      TypeSerializerSnapshot.writeVersionedSnapshot(out, snapshot);
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
    return out.getCopyOfBuffer();
  }

  /** Throws if a class that the snapshot names is gone. */
  public static TypeSerializerSnapshot<Object> fromBytes(byte[] bytes) {
    try {
      return TypeSerializerSnapshot.readVersionedSnapshot(
          new DataInputDeserializer(bytes), Thread.currentThread().getContextClassLoader());
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }

  /**
   * Returns the serializer, reconfigured if need be, provided that the stored bytes are of its very
   * type. Returns null for any other type, even one that Flink could migrate.
   */
  public static @Nullable TypeSerializer<Object> readerOf(
      TypeSerializerSnapshot<Object> stored, TypeSerializer<Object> serializer) {
    TypeSerializerSchemaCompatibility<Object> verdict =
        serializer.snapshotConfiguration().resolveSchemaCompatibility(stored);
    if (verdict.isCompatibleWithReconfiguredSerializer()) {
      return verdict.getReconfiguredSerializer();
    }
    return verdict.isCompatibleAsIs() ? serializer : null;
  }

  /**
   * Returns the layout of a snapshot's bytes. The snapshots of POJOs and enums have no getters, so
   * this reads their stored forms, which Flink has to keep.
   */
  public static Structure structureOf(TypeSerializerSnapshot<?> snapshot) {
    if (snapshot instanceof Structured known) {
      return known.structure();
    }
    String kind = snapshot.getClass().getSimpleName().replaceFirst("(Serializer)?Snapshot$", "");
    if (snapshot instanceof CompositeTypeSerializerSnapshot<?, ?> composite) {
      return Structure.of(
          kind,
          Arrays.stream(composite.getNestedSerializerSnapshots())
              .map(Snapshots::structureOf)
              .toArray(Structure[]::new));
    }
    try {
      DataOutputSerializer out = new DataOutputSerializer(256);
      snapshot.writeSnapshot(out);
      DataInputDeserializer in = new DataInputDeserializer(out.getCopyOfBuffer());
      return switch (kind) {
        case "Pojo" -> readPojo(in);
        case "Enum" -> readEnum(in);
        case "Avro" -> opaque(isGeneric(out) ? Structure.GENERIC_RECORD : kind, snapshot);
        default -> opaque(kind, snapshot);
      };
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }

  private static Structure opaque(String kind, TypeSerializerSnapshot<?> snapshot) {
    return new Structure(
        kind, List.of(UUID.nameUUIDFromBytes(toBytes(snapshot)).toString()), List.of());
  }

  /**
   * Avro's snapshot has the name of the class, behind a length whose form depends on the version.
   */
  private static boolean isGeneric(DataOutputSerializer avro) {
    return new String(avro.getCopyOfBuffer(), StandardCharsets.ISO_8859_1)
        .contains(AvroTypes.GENERIC_RECORD);
  }

  private static Structure readPojo(DataInputView in) throws IOException {
    in.readUTF();
    in.skipBytesToRead(MAP_HEADER_BYTES);
    List<String> names = new ArrayList<>();
    List<Structure> parts = new ArrayList<>();
    for (int count = in.readInt(); count > 0; count--) {
      names.add(in.readUTF());
      readFrame(in);
      byte[] field = readFrame(in);
      parts.add(field.length == 0 ? Structure.of("unknown") : structureOf(fromBytes(field)));
    }
    return new Structure("record", names, parts);
  }

  private static byte[] readFrame(DataInputView in) throws IOException {
    byte[] frame = new byte[in.readBoolean() ? in.readInt() : 0];
    in.readFully(frame);
    return frame;
  }

  private static Structure readEnum(DataInputView in) throws IOException {
    in.readUTF();
    List<String> constants = new ArrayList<>();
    for (int count = in.readInt(); count > 0; count--) {
      constants.add(in.readUTF());
    }
    return new Structure(Structure.ENUM, constants, List.of());
  }
}

package io.flinktsp.internal.upgrade;

import io.flinktsp.internal.type.AvroTypes;
import io.flinktsp.internal.type.Snapshots;
import io.flinktsp.internal.type.StoredType;
import io.flinktsp.internal.type.Structure;
import java.util.List;
import java.util.Optional;
import org.apache.flink.api.common.serialization.SerializerConfig;
import org.apache.flink.api.common.typeinfo.TypeInformation;
import org.apache.flink.api.common.typeutils.TypeSerializer;
import org.apache.flink.core.memory.DataInputDeserializer;
import org.apache.flink.core.memory.DataInputView;
import org.apache.flink.util.InstantiationUtil;
import org.apache.flink.util.function.FunctionWithException;
import org.jspecify.annotations.Nullable;

/** The way from values of a stored type to those of today's. For one thread. */
final class ValueUpgrade {
  private final StoredType stored;
  private final Kind kind;
  private final TypeSerializer<Object> reader;
  private final Conversion conversion;

  /** Writes an object of the stored class as it was stored. */
  private @Nullable TypeSerializer<Object> writer;

  private enum Kind {
    /** The type has not changed, though its serializer may have to be reconfigured. */
    NONE,
    /** The bytes are read as objects of the stored classes, as those are now. */
    FROM_STORED_CLASS,
    /** They are read as objects of other classes, which have the same fields. */
    FROM_OTHER_CLASS
  }

  private interface Conversion extends FunctionWithException<Object, Object, Exception> {}

  private ValueUpgrade(
      StoredType stored, Kind kind, TypeSerializer<Object> reader, Conversion conversion) {
    this.stored = stored;
    this.kind = kind;
    this.reader = reader;
    this.conversion = conversion;
  }

  /** Returns the way for a stored type that is the given one, or null. */
  static @Nullable ValueUpgrade ifUnchanged(
      StoredType stored, TypeInformation<?> type, SerializerConfig config) {
    TypeSerializer<Object> same = stored.asSameType(serializerOf(type, config));
    return same == null ? null : new ValueUpgrade(stored, Kind.NONE, same, value -> value);
  }

  /** Returns the way for a stored type that differs only in the names of its classes, or null. */
  static @Nullable ValueUpgrade ifRenamed(
      StoredType stored, TypeInformation<?> type, SerializerConfig config) {
    TypeSerializer<Object> serializer = serializerOf(type, config);
    return stored.hasLayoutOf(serializer)
        ? new ValueUpgrade(stored, Kind.FROM_OTHER_CLASS, serializer, value -> value)
        : null;
  }

  /** Returns the way for a stored type that Flink's rules, or Avro's, lead on from, or null. */
  static @Nullable ValueUpgrade ifEvolved(
      StoredType stored, TypeInformation<?> type, SerializerConfig config) {
    TypeSerializer<Object> serializer = serializerOf(type, config);
    Structure structure = Snapshots.structureOf(serializer.snapshotConfiguration());
    TypeSerializer<Object> reader = stored.evolvedTo(serializer);
    // Flink would read a nested generic record by its old schema, and write it by the new one.
    if (reader == null
        || !stored.structure().partsOfKind(Structure.GENERIC_RECORD).stream()
            .allMatch(structure.partsOfKind(Structure.GENERIC_RECORD)::contains)) {
      return null;
    }
    Conversion conversion =
        structure.kind().equals(Structure.GENERIC_RECORD)
            ? AvroTypes.resolverTo(type)::apply
            : value -> value;
    return new ValueUpgrade(stored, Kind.FROM_STORED_CLASS, reader, conversion);
  }

  /** Returns the way for a type whose user cannot declare a migration, or null if there is none. */
  static @Nullable ValueUpgrade undeclared(
      StoredType stored, TypeInformation<?> type, SerializerConfig config) {
    return Optional.ofNullable(ifUnchanged(stored, type, config))
        .or(() -> Optional.ofNullable(ifRenamed(stored, type, config)))
        .orElseGet(() -> ifEvolved(stored, type, config));
  }

  /** Says how a stored type differs from today's, in a sentence for an error message. */
  static String difference(StoredType stored, TypeInformation<?> type, SerializerConfig config) {
    List<String> added =
        Snapshots.structureOf(serializerOf(type, config).snapshotConfiguration())
            .fieldsMissingFrom(stored.structure());
    return "The stored type is %s%s."
        .formatted(
            stored,
            added.isEmpty() ? "" : ", which has no field '" + String.join("' or '", added) + "'");
  }

  /** Returns this way with one more step at its end. */
  ValueUpgrade then(FunctionWithException<Object, Object, Exception> step) {
    return new ValueUpgrade(
        stored,
        kind == Kind.NONE ? Kind.FROM_STORED_CLASS : kind,
        reader,
        value -> step.apply(conversion.apply(value)));
  }

  /** Returns a serializer under which the stored bytes can stay as they are, or null. */
  @Nullable TypeSerializer<Object> inPlace() {
    return kind == Kind.NONE ? reader : null;
  }

  Object read(DataInputView in) throws Exception {
    return conversion.apply(reader.deserialize(in));
  }

  /** Takes a value that the heap backend has read already, as it does with rows of format 1. */
  Object adopt(Object restored) throws Exception {
    if (kind != Kind.FROM_OTHER_CLASS) {
      return conversion.apply(restored);
    }
    if (writer == null) {
      writer = stored.restoreSerializer();
      if (!stored.hasLayoutOf(writer)) {
        throw new IllegalStateException(
            "The heap backend has dropped the fields that the class has lost. Restore on RocksDB this once.");
      }
    }
    return read(
        new DataInputDeserializer(InstantiationUtil.serializeToByteArray(writer, restored)));
  }

  @SuppressWarnings("unchecked") // It is given values of the type only.
  private static TypeSerializer<Object> serializerOf(
      TypeInformation<?> type, SerializerConfig config) {
    return (TypeSerializer<Object>) type.createSerializer(config);
  }
}

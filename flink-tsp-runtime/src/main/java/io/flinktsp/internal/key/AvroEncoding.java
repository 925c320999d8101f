package io.flinktsp.internal.key;

import io.flinktsp.internal.type.AvroTypes;
import io.flinktsp.internal.type.Structure;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import java.util.stream.Collectors;
import org.apache.avro.Schema;
import org.apache.avro.SchemaCompatibility;
import org.apache.avro.generic.GenericDatumReader;
import org.apache.avro.generic.GenericDatumWriter;
import org.apache.avro.io.DatumReader;
import org.apache.avro.io.DatumWriter;
import org.apache.avro.specific.SpecificData;
import org.apache.avro.specific.SpecificDatumReader;
import org.apache.avro.specific.SpecificDatumWriter;
import org.apache.avro.specific.SpecificRecord;
import org.apache.flink.api.common.typeinfo.TypeInformation;
import org.jspecify.annotations.Nullable;

/** Writes an Avro record field by field. Avro walks the schema, and the bytes are the library's. */
final class AvroEncoding extends Encoding {
  private static final String KIND = "Avro record";

  private final Class<?> type;
  private final Schema schema;
  private final DatumWriter<Object> writer;
  private final DatumReader<Object> reader;

  private AvroEncoding(Class<?> type, Schema schema, Schema written) {
    this.type = type;
    this.schema = schema;
    if (SpecificRecord.class.isAssignableFrom(type)) {
      writer = new SpecificDatumWriter<>(schema, SpecificData.getForClass(type));
      reader = new SpecificDatumReader<>(written, schema, SpecificData.getForClass(type));
    } else {
      writer = new GenericDatumWriter<>(schema);
      reader = new GenericDatumReader<>(written, schema);
    }
  }

  static Encoding of(TypeInformation<?> type, KeyPath path) {
    Schema schema = AvroTypes.schemaOf(type);
    check(schema, path, new HashSet<>());
    return new AvroEncoding(type.getTypeClass(), schema, schema);
  }

  @Override
  void write(Object value, KeyWriter out) {
    out.writeByte(KeyWriter.PRESENT);
    try {
      writer.write(value, new AvroKeyEncoder(out));
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }

  @Override
  Object read(KeyReader in) {
    in.readByte();
    try {
      return reader.read(null, new AvroKeyDecoder(in));
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }

  @Override
  Structure structure() {
    return new Structure(KIND, List.of(schema.toString()), List.of());
  }

  @Override
  @Nullable Encoding reading(Structure stored) {
    if (!stored.kind().equals(KIND)) {
      return null;
    }
    Schema written = new Schema.Parser().parse(stored.names().get(0));
    return SchemaCompatibility.checkReaderWriterCompatibility(schema, written).getType()
                == SchemaCompatibility.SchemaCompatibilityType.COMPATIBLE
            && keepsApart(written, schema, new HashSet<>())
        ? new AvroEncoding(type, schema, written)
        : null;
  }

  /** Avro's rules let a reader drop a field or a symbol, which would make two keys into one. */
  private static boolean keepsApart(Schema written, Schema read, Set<String> seen) {
    if (written.isUnion()) {
      return written.getTypes().stream().allMatch(branch -> keepsApart(branch, read, seen));
    }
    if (read.isUnion()) {
      return read.getTypes().stream()
          .filter(branch -> branch.getName().equals(written.getName()) || widens(written, branch))
          .anyMatch(branch -> keepsApart(written, branch, seen));
    }
    if (written.getType() != read.getType()) {
      return widens(written, read);
    }
    return switch (written.getType()) {
      case ARRAY -> keepsApart(written.getElementType(), read.getElementType(), seen);
      case ENUM -> read.getEnumSymbols().containsAll(written.getEnumSymbols());
      case RECORD -> !seen.add(written.getFullName()) || fieldsKeepApart(written, read, seen);
      default -> true;
    };
  }

  private static boolean widens(Schema written, Schema read) {
    return written.getType() == Schema.Type.INT && read.getType() == Schema.Type.LONG;
  }

  private static boolean fieldsKeepApart(Schema written, Schema read, Set<String> seen) {
    return fieldsOf(written).equals(fieldsOf(read))
        && written.getFields().stream()
            .allMatch(
                field -> keepsApart(field.schema(), read.getField(field.name()).schema(), seen));
  }

  private static Set<String> fieldsOf(Schema record) {
    return record.getFields().stream().map(Schema.Field::name).collect(Collectors.toSet());
  }

  private static void check(Schema schema, KeyPath path, Set<String> seen) {
    switch (schema.getType()) {
      case MAP -> throw path.unordered("map");
      case ARRAY -> check(schema.getElementType(), path, seen);
      case UNION -> schema.getTypes().forEach(branch -> check(branch, path, seen));
      case RECORD -> {
        if (seen.add(schema.getFullName())) {
          schema.getFields().forEach(field -> check(field, path.field(field.name()), seen));
        }
      }
      default -> {}
    }
  }

  private static void check(Schema.Field field, KeyPath path, Set<String> seen) {
    if (field.order() == Schema.Field.Order.IGNORE) {
      throw path.refusal(
          "has the order 'ignore', so Avro's equals overlooks it",
          "Leave the field out of the key.");
    }
    check(field.schema(), path, seen);
  }
}

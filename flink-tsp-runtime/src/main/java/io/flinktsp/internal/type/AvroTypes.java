package io.flinktsp.internal.type;

import java.io.ByteArrayOutputStream;
import java.io.IOException;
import org.apache.avro.Schema;
import org.apache.avro.generic.GenericDatumReader;
import org.apache.avro.generic.GenericDatumWriter;
import org.apache.avro.generic.GenericRecord;
import org.apache.avro.io.BinaryEncoder;
import org.apache.avro.io.DecoderFactory;
import org.apache.avro.io.EncoderFactory;
import org.apache.avro.specific.SpecificRecord;
import org.apache.flink.api.common.typeinfo.TypeInformation;
import org.apache.flink.util.InstantiationUtil;
import org.apache.flink.util.function.FunctionWithException;

/** What Flink leaves undone for Avro. Only a job that has an Avro type loads this class. */
public final class AvroTypes {
  /** A constant, whose use does not load this class. */
  public static final String GENERIC_RECORD = "org.apache.avro.generic.GenericRecord";

  private AvroTypes() {}

  /** Returns the schema of one of Flink's two Avro types. */
  public static Schema schemaOf(TypeInformation<?> type) {
    if (SpecificRecord.class.isAssignableFrom(type.getTypeClass())) {
      return ((SpecificRecord) InstantiationUtil.instantiate(type.getTypeClass())).getSchema();
    }
    // The type of generic records has no getter, and shows its schema as GenericRecord("...").
    String text = type.toString();
    return new Schema.Parser().parse(text.substring(text.indexOf('"') + 1, text.lastIndexOf('"')));
  }

  /** Returns what gives a generic record of an earlier schema that of the type, by Avro's rules. */
  public static FunctionWithException<Object, Object, IOException> resolverTo(
      TypeInformation<?> type) {
    Schema schema = schemaOf(type);
    return stored -> {
      Schema earlier = ((GenericRecord) stored).getSchema();
      ByteArrayOutputStream bytes = new ByteArrayOutputStream();
      BinaryEncoder encoder = EncoderFactory.get().directBinaryEncoder(bytes, null);
      new GenericDatumWriter<>(earlier).write(stored, encoder);
      return new GenericDatumReader<>(earlier, schema)
          .read(null, DecoderFactory.get().binaryDecoder(bytes.toByteArray(), null));
    };
  }
}

package io.flinktsp;

import static org.assertj.core.api.Assertions.assertThat;

import com.esotericsoftware.kryo.Kryo;
import com.esotericsoftware.kryo.Serializer;
import com.esotericsoftware.kryo.io.Input;
import com.esotericsoftware.kryo.io.Output;
import com.google.protobuf.ListValue;
import com.google.protobuf.Message;
import com.google.protobuf.StringValue;
import com.google.protobuf.Value;
import io.flinktsp.api.Outcome;
import io.flinktsp.api.Table;
import io.flinktsp.api.TransactionFunction;
import java.util.List;
import java.util.stream.Collectors;
import org.apache.avro.Schema;
import org.apache.avro.SchemaBuilder;
import org.apache.avro.generic.GenericRecord;
import org.apache.avro.generic.GenericRecordBuilder;
import org.apache.flink.api.common.typeinfo.Types;
import org.apache.flink.configuration.Configuration;
import org.apache.flink.configuration.PipelineOptions;
import org.apache.flink.formats.avro.typeutils.GenericRecordAvroTypeInfo;
import org.junit.jupiter.api.Test;

/**
 * Events and values of Avro and Protobuf, set up as the manual says. A row and a waiting event pass
 * a restore.
 */
public class MessageFormatsTest {
  public static final class ProtobufSerializer extends Serializer<Message> {
    @Override
    public void write(Kryo kryo, Output output, Message message) {
      byte[] bytes = message.toByteArray();
      output.writeInt(bytes.length);
      output.writeBytes(bytes);
    }

    @Override
    public Message read(Kryo kryo, Input input, Class<? extends Message> type) {
      try {
        return (Message)
            type.getMethod("parseFrom", byte[].class)
                .invoke(null, input.readBytes(input.readInt()));
      } catch (ReflectiveOperationException e) {
        throw new IllegalStateException(e);
      }
    }
  }

  @Test
  void protobufMessagesAreEventsAndValues() {
    Table<String, ListValue> carts =
        Table.of("carts", String.class, ListValue.class)
            .withDefault(ListValue.getDefaultInstance());
    var add =
        TransactionFunction.named("add", StringValue.class)
            .procedure(
                Types.STRING,
                (item, tx) -> {
                  tx.put(
                      carts,
                      "ann",
                      tx.get(carts, "ann").toBuilder()
                          .addValues(Value.newBuilder().setStringValue(item.getValue()))
                          .build());
                  return tx.get(carts, "ann").getValuesList().stream()
                      .map(Value::getStringValue)
                      .collect(Collectors.joining("+"));
                });
    String rule =
        "com.google.protobuf.Message: {type: kryo, kryo-type: default, class: "
            + ProtobufSerializer.class.getName()
            + "}";

    try (TestDriver driver =
        TestDriver.builder()
            .tables(carts)
            .functions(add)
            .build(new Configuration().set(PipelineOptions.SERIALIZATION_CONFIG, List.of(rule)))) {
      driver.send(add, StringValue.of("pen"), 1);
      driver.send(add, StringValue.of("ink"), 3);
      driver.watermark(2);
      driver.restore();
      driver.watermark(3);

      assertThat(driver.outcomes(add)).map(Outcome::result).containsExactly("pen", "pen+ink");
    }
  }

  @Test
  void avroRecordsAreEventsAndValuesAndAChangeInPlaceStaysOutOfTheTable() {
    Schema stock =
        SchemaBuilder.record("Stock")
            .fields()
            .requiredString("item")
            .requiredInt("count")
            .endRecord();
    var type = new GenericRecordAvroTypeInfo(stock);
    Table<String, GenericRecord> shelf = Table.of("shelf", Types.STRING, type);
    var book =
        TransactionFunction.named("book", type)
            .procedure(
                Types.INT,
                (change, tx) -> {
                  String item = change.get("item").toString();
                  GenericRecord row = tx.find(shelf, item).orElse(null);
                  if (row == null) {
                    row = change;
                  } else {
                    row.put("count", (int) row.get("count") + (int) change.get("count"));
                  }
                  tx.put(shelf, item, row);
                  return (int) row.get("count") < 0
                      ? tx.abort("sold out")
                      : (Integer) row.get("count");
                });

    try (TestDriver driver = TestDriver.builder().tables(shelf).functions(book).build()) {
      long time = 0;
      for (int count : List.of(5, -9, -2)) {
        driver.send(
            book,
            new GenericRecordBuilder(stock).set("item", "pen").set("count", count).build(),
            ++time);
      }
      driver.watermark(1);
      driver.restore();
      driver.watermark(3);

      assertThat(driver.outcomes(book)).map(Outcome::result).containsExactly(5, null, 3);
    }
  }
}

package io.flinktsp.kafka;

import static java.util.Objects.requireNonNull;

import org.apache.flink.api.common.serialization.SerializationSchema;
import org.apache.kafka.clients.producer.ProducerRecord;

/** Leaves a record's key and value to the user's schemas. */
final class SchemaEncoder<T> implements Encoder<T> {
  private static final long serialVersionUID = 1L;

  private final String topic;
  private final SerializationSchema<T> keys;
  private final SerializationSchema<T> values;

  SchemaEncoder(String topic, SerializationSchema<T> keys, SerializationSchema<T> values) {
    this.topic = topic;
    this.keys = requireNonNull(keys, "keys");
    this.values = requireNonNull(values, "values");
  }

  @Override
  public void open(SerializationSchema.InitializationContext context) throws Exception {
    keys.open(context);
    values.open(context);
  }

  @Override
  public ProducerRecord<byte[], byte[]> encode(T element, SizeLimit limit) {
    return new ProducerRecord<>(topic, keys.serialize(element), values.serialize(element));
  }
}

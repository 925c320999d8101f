package io.flinktsp.kafka;

import static java.util.Objects.requireNonNull;

import org.apache.flink.api.common.serialization.SerializationSchema;
import org.apache.flink.connector.kafka.sink.KafkaRecordSerializationSchema;
import org.apache.kafka.clients.producer.ProducerRecord;
import org.jspecify.annotations.Nullable;

/**
 * Makes a record of each element. The producer gives it the time of writing: with an event's time,
 * retention could delete a backfill's outcomes at once, and brokers refuse times in the future.
 */
final class Encoder<T> implements KafkaRecordSerializationSchema<T> {
  private static final long serialVersionUID = 1L;

  private final String topic;
  private final SerializationSchema<T> keys;
  private final SerializationSchema<T> values;

  Encoder(String topic, SerializationSchema<T> keys, SerializationSchema<T> values) {
    this.topic = topic;
    this.keys = requireNonNull(keys, "keys");
    this.values = requireNonNull(values, "values");
  }

  @Override
  public void open(SerializationSchema.InitializationContext context, KafkaSinkContext sink)
      throws Exception {
    keys.open(context);
    values.open(context);
  }

  @Override
  public ProducerRecord<byte[], byte[]> serialize(
      T element, KafkaSinkContext context, @Nullable Long timestamp) {
    return new ProducerRecord<>(topic, keys.serialize(element), values.serialize(element));
  }
}

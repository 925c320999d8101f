package io.flinktsp.kafka;

import java.io.IOException;
import java.io.Serializable;
import org.apache.flink.api.common.serialization.SerializationSchema;
import org.apache.flink.api.connector.sink2.WriterInitContext;
import org.apache.kafka.clients.producer.ProducerRecord;

/** Makes the record of an element. */
interface Encoder<T> extends Serializable {
  default void open(SerializationSchema.InitializationContext context) throws Exception {}

  /** Returns the record. One that is over the limit will be written in {@link Parts}. */
  ProducerRecord<byte[], byte[]> encode(T element, SizeLimit limit);

  /** Opens the schemas in a sink. */
  default void openFor(String topic, WriterInitContext context) throws IOException {
    try {
      open(context.asSerializationSchemaInitializationContext());
    } catch (Exception e) {
      throw new IOException("A schema of topic '" + topic + "' could not be opened", e);
    }
  }
}

package io.flinktsp.kafka;

import java.io.Serializable;
import org.apache.flink.api.common.serialization.SerializationSchema;
import org.apache.kafka.clients.producer.ProducerRecord;

/** Makes the record of an element. */
interface Encoder<T> extends Serializable {
  default void open(SerializationSchema.InitializationContext context) throws Exception {}

  /** Returns the record. One that is over the limit will be written in {@link Parts}. */
  ProducerRecord<byte[], byte[]> encode(T element, SizeLimit limit);
}

package io.flinktsp.kafka;

import java.util.Properties;
import org.apache.kafka.clients.producer.KafkaProducer;
import org.apache.kafka.clients.producer.ProducerConfig;
import org.apache.kafka.common.serialization.ByteArraySerializer;

/** Makes producers for records that somebody waits for. */
final class Producers {
  private Producers() {}

  /** Returns one that does not wait for a batch to fill, unless the properties tell it to. */
  static KafkaProducer<byte[], byte[]> prompt(Properties given) {
    Properties properties = new Properties();
    properties.put(ProducerConfig.LINGER_MS_CONFIG, "0");
    properties.putAll(given);
    return new KafkaProducer<>(properties, new ByteArraySerializer(), new ByteArraySerializer());
  }
}

package io.flinktsp.kafka;

import static java.util.Objects.requireNonNull;

import java.util.List;
import java.util.Properties;
import java.util.concurrent.ExecutionException;
import org.apache.kafka.clients.admin.Admin;
import org.apache.kafka.clients.admin.Config;
import org.apache.kafka.clients.producer.ProducerConfig;
import org.apache.kafka.clients.producer.ProducerRecord;
import org.apache.kafka.common.compress.Compression;
import org.apache.kafka.common.config.ConfigResource;
import org.apache.kafka.common.config.TopicConfig;
import org.apache.kafka.common.header.Header;
import org.apache.kafka.common.record.AbstractRecords;
import org.apache.kafka.common.record.MemoryRecords;
import org.apache.kafka.common.record.RecordBatch;
import org.apache.kafka.common.record.SimpleRecord;
import org.apache.kafka.common.serialization.ByteArraySerializer;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * The largest record that gets into a topic. A larger one would fail the job at the same place
 * after each restart.
 *
 * @param producerBytes what the producer accepts, before compression
 * @param topicBytes what the brokers accept, after compression
 */
record SizeLimit(long producerBytes, long topicBytes, Compression compression) {
  private static final Logger LOG = LoggerFactory.getLogger(SizeLimit.class);

  /** Asks the brokers for the topic's limit. */
  static SizeLimit of(Properties properties, String topic) {
    Properties complete = new Properties();
    complete.put(ProducerConfig.KEY_SERIALIZER_CLASS_CONFIG, ByteArraySerializer.class);
    complete.put(ProducerConfig.VALUE_SERIALIZER_CLASS_CONFIG, ByteArraySerializer.class);
    complete.putAll(properties);
    ProducerConfig producer = new ProducerConfig(complete);
    return new SizeLimit(
        Math.min(
            producer.getInt(ProducerConfig.MAX_REQUEST_SIZE_CONFIG),
            producer.getLong(ProducerConfig.BUFFER_MEMORY_CONFIG)),
        limitOfTopic(properties, topic),
        Compression.of(producer.getString(ProducerConfig.COMPRESSION_TYPE_CONFIG)).build());
  }

  /** Returns the size up to which every record is accepted, with Kafka's framing. */
  long bytes() {
    return Math.min(producerBytes, topicBytes);
  }

  /** Measures as the producer and the brokers do. */
  boolean allows(ProducerRecord<byte[], byte[]> record) {
    Header[] headers = record.headers().toArray();
    int bound =
        AbstractRecords.estimateSizeInBytesUpperBound(
            RecordBatch.CURRENT_MAGIC_VALUE,
            compression.type(),
            record.key(),
            record.value(),
            headers);
    if (bound > producerBytes) {
      return false;
    }
    // Compression may also add a little.
    return bound <= topicBytes - topicBytes / 8
        || MemoryRecords.withRecords(
                    compression, new SimpleRecord(0, record.key(), record.value(), headers))
                .sizeInBytes()
            <= topicBytes;
  }

  private static long limitOfTopic(Properties properties, String topic) {
    ConfigResource resource = new ConfigResource(ConfigResource.Type.TOPIC, topic);
    try (Admin admin = Admin.create(properties)) {
      Config config =
          Admins.await(
              requireNonNull(admin.describeConfigs(List.of(resource)).values().get(resource)));
      return Long.parseLong(config.get(TopicConfig.MAX_MESSAGE_BYTES_CONFIG).value());
    } catch (ExecutionException e) {
      LOG.warn(
          "The {} of topic '{}' cannot be read. It must be at least {}, or a large record fails the job.",
          TopicConfig.MAX_MESSAGE_BYTES_CONFIG,
          topic,
          ProducerConfig.MAX_REQUEST_SIZE_CONFIG,
          e.getCause());
      return Long.MAX_VALUE;
    }
  }
}

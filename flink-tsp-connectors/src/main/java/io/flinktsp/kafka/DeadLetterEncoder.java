package io.flinktsp.kafka;

import static java.nio.charset.StandardCharsets.UTF_8;

import org.apache.flink.connector.kafka.sink.KafkaRecordSerializationSchema;
import org.apache.kafka.clients.producer.ProducerRecord;
import org.jspecify.annotations.Nullable;

/** Writes a dead letter as it came, with headers that say where from and why. */
final class DeadLetterEncoder implements KafkaRecordSerializationSchema<DeadLetter> {
  private static final long serialVersionUID = 1L;

  /** Room for the headers that are added here, and for Kafka's framing. */
  private static final int RESERVE_BYTES = 8 * 1024;

  /** The two lengths that Kafka writes with each header. */
  private static final int HEADER_FRAME_BYTES = 10;

  private final String topic;
  private final long maxRequestBytes;

  DeadLetterEncoder(String topic, long maxRequestBytes) {
    this.topic = topic;
    this.maxRequestBytes = maxRequestBytes;
  }

  @Override
  public ProducerRecord<byte[], byte[]> serialize(
      DeadLetter letter, KafkaSinkContext context, @Nullable Long timestamp) {
    ProducerRecord<byte[], byte[]> record;
    if (size(letter) + RESERVE_BYTES <= maxRequestBytes) {
      record = new ProducerRecord<>(topic, letter.key(), letter.value());
      letter.headers().forEach(header -> record.headers().add(header.name(), header.value()));
    } else {
      // The producer would refuse it, and so fail the job at the same record after each restart.
      record = new ProducerRecord<>(topic, null);
      note(record, "too-large", true);
    }
    note(record, "topic", letter.topic());
    note(record, "partition", letter.partition());
    note(record, "offset", letter.offset());
    note(record, "cause", letter.cause());
    return record;
  }

  private static void note(ProducerRecord<byte[], byte[]> record, String name, Object value) {
    record.headers().add("dead-letter." + name, value.toString().getBytes(UTF_8));
  }

  private static long size(DeadLetter letter) {
    long size = length(letter.key()) + length(letter.value());
    for (DeadLetter.Header header : letter.headers()) {
      size += HEADER_FRAME_BYTES + length(header.name().getBytes(UTF_8)) + length(header.value());
    }
    return size;
  }

  private static long length(byte @Nullable [] bytes) {
    return bytes == null ? 0 : bytes.length;
  }
}

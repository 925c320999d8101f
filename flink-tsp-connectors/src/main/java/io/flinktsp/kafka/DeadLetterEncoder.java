package io.flinktsp.kafka;

import static java.nio.charset.StandardCharsets.UTF_8;

import org.apache.kafka.clients.producer.ProducerRecord;

/** Writes a dead letter as it came, with headers that say where from and why. */
final class DeadLetterEncoder implements Encoder<DeadLetter> {
  private static final long serialVersionUID = 1L;

  private final String topic;

  DeadLetterEncoder(String topic) {
    this.topic = topic;
  }

  @Override
  public ProducerRecord<byte[], byte[]> encode(DeadLetter letter, SizeLimit limit) {
    ProducerRecord<byte[], byte[]> whole =
        new ProducerRecord<>(topic, letter.key(), letter.value());
    letter.headers().forEach(header -> whole.headers().add(header.name(), header.value()));
    noteOrigin(whole, letter);
    if (limit.allows(whole)) {
      return whole;
    }
    // The original is still in its own topic.
    ProducerRecord<byte[], byte[]> pointer = new ProducerRecord<>(topic, null);
    note(pointer, "too-large", true);
    noteOrigin(pointer, letter);
    return pointer;
  }

  private static void noteOrigin(ProducerRecord<byte[], byte[]> record, DeadLetter letter) {
    note(record, "topic", letter.topic());
    note(record, "partition", letter.partition());
    note(record, "offset", letter.offset());
    note(record, "cause", letter.cause());
  }

  private static void note(ProducerRecord<byte[], byte[]> record, String name, Object value) {
    record.headers().add("dead-letter." + name, value.toString().getBytes(UTF_8));
  }
}

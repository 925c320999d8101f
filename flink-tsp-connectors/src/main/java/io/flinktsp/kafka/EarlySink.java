package io.flinktsp.kafka;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.io.IOException;
import java.time.Duration;
import java.util.Properties;
import java.util.UUID;
import org.apache.flink.api.connector.sink2.Sink;
import org.apache.flink.api.connector.sink2.SinkWriter;
import org.apache.flink.api.connector.sink2.WriterInitContext;
import org.apache.kafka.clients.consumer.ConsumerRecord;
import org.apache.kafka.clients.producer.KafkaProducer;
import org.apache.kafka.clients.producer.ProducerRecord;
import org.apache.kafka.common.header.Header;
import org.jspecify.annotations.Nullable;

/**
 * Writes each record at once, and at least once. A header tells which run of the job wrote it, so
 * that a client can tell what a replay has written again.
 */
record EarlySink<T>(Properties properties, String topic, Encoder<T> encoder) implements Sink<T> {
  private static final String RUN = "tsp.run";

  /** Returns the run that wrote a record early, or null if none did. */
  static @Nullable String runOf(ConsumerRecord<?, ?> record) {
    Header run = record.headers().lastHeader(RUN);
    return run == null ? null : new String(run.value(), UTF_8);
  }

  @Override
  public SinkWriter<T> createWriter(WriterInitContext context) throws IOException {
    encoder.openFor(topic, context);
    return new Writer<>(this, SizeLimit.of(properties, topic));
  }

  private static final class Writer<T> implements SinkWriter<T> {
    private final EarlySink<T> sink;
    private final SizeLimit limit;
    private final KafkaProducer<byte[], byte[]> producer;
    private final byte[] run = UUID.randomUUID().toString().substring(24).getBytes(UTF_8);
    private volatile @Nullable Exception failure;

    Writer(EarlySink<T> sink, SizeLimit limit) {
      this.sink = sink;
      this.limit = limit;
      producer = Producers.prompt(sink.properties);
    }

    @Override
    public void write(T element, Context context) throws IOException {
      check();
      ProducerRecord<byte[], byte[]> record = marked(sink.encoder.encode(element, limit));
      if (limit.allows(record)) {
        send(record);
      } else {
        Parts.of(record, limit).forEach(part -> send(marked(part)));
      }
    }

    @Override
    public void flush(boolean endOfInput) throws IOException {
      producer.flush();
      check();
    }

    @Override
    public void close() {
      producer.close(Duration.ZERO);
    }

    private ProducerRecord<byte[], byte[]> marked(ProducerRecord<byte[], byte[]> record) {
      record.headers().add(RUN, run);
      return record;
    }

    @SuppressWarnings("FutureReturnValueIgnored") // The callback gets the failure.
    private void send(ProducerRecord<byte[], byte[]> record) {
      producer.send(
          record,
          (sent, refusal) -> {
            if (refusal != null) {
              failure = refusal;
            }
          });
    }

    private void check() throws IOException {
      if (failure != null) {
        throw new IOException("An early answer did not reach topic '" + sink.topic + "'", failure);
      }
    }
  }
}

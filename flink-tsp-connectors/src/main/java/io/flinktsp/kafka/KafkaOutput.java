package io.flinktsp.kafka;

import static java.util.Objects.requireNonNull;

import io.flinktsp.api.Change;
import io.flinktsp.internal.flink.LogStream;
import java.time.Duration;
import java.util.Properties;
import org.apache.flink.api.common.serialization.SerializationSchema;
import org.apache.flink.streaming.api.datastream.DataStream;
import org.apache.flink.streaming.api.datastream.DataStreamSink;
import org.apache.kafka.clients.producer.ProducerConfig;

/**
 * A topic that a job writes exactly once: a consumer with {@code isolation.level=read_committed}
 * sees a record when the next checkpoint completes, and never twice.
 *
 * <p>Kafka aborts a transaction after {@code transaction.timeout.ms}, which is 15 minutes unless it
 * is {@linkplain Brokers#with set}, the most that brokers accept by default. A running job fails
 * before that, and so makes the records again. <b>Records are lost</b> if the job fails between a
 * checkpoint and its commit, and is not back in time. The metric {@code tsp.kafka.transactionsLost}
 * counts such gaps.
 *
 * <p>A record that is too large for the producer or the topic is written as several, each with an
 * empty value and a piece of it in the header {@code too-large.data}.
 *
 * <p>Each method adds a sink to its stream's job, whose uid is made of the topic's name. It throws
 * {@link IllegalStateException} unless the job has exactly-once checkpoints, and those fit into the
 * timeout.
 */
public final class KafkaOutput {
  private static final Duration TRANSACTION_TIMEOUT = Duration.ofMinutes(15);

  private final Brokers brokers;
  private final String topic;
  private final String transactionalIdPrefix;

  private KafkaOutput(Brokers brokers, String topic, String transactionalIdPrefix) {
    this.brokers = requireNonNull(brokers, "brokers");
    this.topic = Brokers.requireText(topic, "topic");
    this.transactionalIdPrefix =
        Brokers.requireText(transactionalIdPrefix, "transactionalIdPrefix");
  }

  /**
   * Names a topic.
   *
   * @param transactionalIdPrefix the same in each run of the job, and used by no other job that
   *     writes the topic, since each would abort the other's transactions. The topic's name is
   *     added to it, so a job's outputs can share one.
   */
  public static KafkaOutput to(Brokers brokers, String topic, String transactionalIdPrefix) {
    return new KafkaOutput(brokers, topic, transactionalIdPrefix);
  }

  /**
   * Writes a record for each element, such as an outcome.
   *
   * @param keys may return null, which leaves the choice of partition to Kafka
   */
  public <T> DataStreamSink<T> write(
      DataStream<T> stream, SerializationSchema<T> keys, SerializationSchema<T> values) {
    return attach(stream, new SchemaEncoder<>(topic, keys, values));
  }

  /**
   * Writes a record for each outcome or reading at once, with no Kafka transaction. After a failure
   * some are written again, and are the same, if the functions are deterministic. Use another topic
   * than for {@link #write}, whose open transactions would hold these back.
   *
   * @throws IllegalArgumentException unless the stream comes from an operator whose inputs are all
   *     {@linkplain KafkaInput#inLogOrder in log order}
   */
  public <T> DataStreamSink<T> writeEarly(
      DataStream<T> stream, SerializationSchema<T> keys, SerializationSchema<T> values) {
    if (!LogStream.isDecidedByLogs(stream)) {
      throw new IllegalArgumentException(
          ("An early answer in topic '%s' could change in a replay. Read each input of the operator with KafkaInput.inLogOrder, and"
                  + " attach it with no operator between.")
              .formatted(topic));
    }
    DataStreamSink<T> sink =
        stream
            .sinkTo(
                new EarlySink<>(
                    brokers.properties(), topic, new SchemaEncoder<>(topic, keys, values)))
            .name("Write " + topic + " early")
            .uid(uid());
    // Chained to its input, it waits for no network buffer.
    return sink.setParallelism(stream.getParallelism());
  }

  /**
   * Writes each changed row's new value, or a tombstone if it was deleted. Each key's records are
   * in the order of its changes at any parallelism of the sink, so a compacted topic follows the
   * table.
   *
   * @param changes a table's changes, from one subtask
   * @param keys must give equal keys the same bytes, and different keys different ones
   * @throws IllegalArgumentException if the stream is parallel, and so has lost its order
   */
  public <K, V> DataStreamSink<?> writeChanges(
      DataStream<Change<K, V>> changes,
      SerializationSchema<K> keys,
      SerializationSchema<V> values) {
    if (changes.getParallelism() != 1) {
      throw new IllegalArgumentException(
          ("The changes for topic '%s' come from a parallel operator, so a row's may be out of"
                  + " order. Give each operator between the table and the output parallelism 1.")
              .formatted(topic));
    }
    return attach(
        ChangeRecords.byKey(changes, keys, topic), new ChangeRecords.AddValue<>(topic, values));
  }

  /**
   * Writes each dead letter with its own key, value and headers, and adds the headers {@code
   * dead-letter.topic}, {@code .partition}, {@code .offset} and {@code .cause}. One that does not
   * fit into {@code max.request.size} has only those, and {@code dead-letter.too-large}.
   */
  public DataStreamSink<DeadLetter> writeDeadLetters(DataStream<DeadLetter> letters) {

    return attach(letters, new DeadLetterEncoder(topic));
  }

  private <T> DataStreamSink<T> attach(DataStream<T> stream, Encoder<T> encoder) {
    // The connector's default of an hour is more than brokers accept.
    long timeoutMillis =
        number(ProducerConfig.TRANSACTION_TIMEOUT_CONFIG, TRANSACTION_TIMEOUT.toMillis());
    long deadlineMillis =
        ExactlyOnce.require(stream.getExecutionEnvironment(), topic, timeoutMillis);
    Properties properties = brokers.properties();
    properties.put(ProducerConfig.TRANSACTION_TIMEOUT_CONFIG, Long.toString(timeoutMillis));
    // No topic has a slash in its name, so no two pairs give the same text.
    TopicSink<T> sink =
        new TopicSink<>(
            new TopicSink.Destination(properties, topic, deadlineMillis),
            transactionalIdPrefix + "/" + topic,
            encoder);
    return stream.sinkTo(sink).name("Write " + topic).uid(uid());
  }

  private String uid() {
    return "tsp/kafka/to/" + topic;
  }

  private long number(String property, long byDefault) {
    String text = brokers.properties().getProperty(property, Long.toString(byDefault)).strip();
    if (!text.matches("\\d{1,10}")) {
      throw new IllegalArgumentException(property + " is '" + text + "' but must be a number");
    }
    return Long.parseLong(text);
  }
}

package io.flinktsp.kafka;

import java.io.IOException;
import java.util.Collection;
import java.util.List;
import org.apache.flink.api.common.operators.ProcessingTimeService;
import org.apache.flink.api.connector.sink2.WriterInitContext;
import org.apache.flink.configuration.CheckpointingOptions;
import org.apache.flink.connector.kafka.sink.KafkaCommittable;
import org.apache.flink.connector.kafka.sink.KafkaWriterState;
import org.apache.flink.connector.kafka.sink.TwoPhaseCommittingStatefulSink.PrecommittingStatefulSinkWriter;
import org.apache.flink.metrics.Counter;
import org.apache.flink.metrics.MetricGroup;
import org.apache.kafka.clients.producer.ProducerConfig;
import org.apache.kafka.clients.producer.ProducerRecord;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Writes records that are too large in parts, and fails the job before a transaction times out.
 *
 * <p>The brokers abort a transaction at its timeout. If a checkpoint that covers it completed after
 * that, its records would never be made again. A failure goes back to a checkpoint before them.
 */
final class TopicWriter<T>
    implements PrecommittingStatefulSinkWriter<T, KafkaWriterState, KafkaCommittable> {
  private static final Logger LOG = LoggerFactory.getLogger(TopicWriter.class);

  /** Keeps the gauge fresh, and bounds the effect of a wall clock that jumps. */
  private static final long LONGEST_PAUSE_MILLIS = 1000;

  private final PrecommittingStatefulSinkWriter<
          ProducerRecord<byte[], byte[]>, KafkaWriterState, KafkaCommittable>
      writer;
  private final Encoder<T> encoder;
  private final SizeLimit limit;
  private final TopicSink.Destination destination;
  private final ProcessingTimeService clock;
  private final Counter recordsInParts;
  private final OpenTransactions open = new OpenTransactions();
  private volatile long ageMillis;

  TopicWriter(
      PrecommittingStatefulSinkWriter<
              ProducerRecord<byte[], byte[]>, KafkaWriterState, KafkaCommittable>
          writer,
      Encoder<T> encoder,
      SizeLimit limit,
      TopicSink.Destination destination,
      WriterInitContext context) {
    this.writer = writer;
    this.encoder = encoder;
    this.limit = limit;
    this.destination = destination;
    clock = context.getProcessingTimeService();
    MetricGroup metrics = context.metricGroup().addGroup("tsp").addGroup("kafka");
    recordsInParts = metrics.counter("recordsInParts");
    metrics.gauge("transactionAgeMillis", () -> ageMillis);
    watch();
  }

  @Override
  public void write(T element, Context context) throws IOException, InterruptedException {
    ProducerRecord<byte[], byte[]> record = encoder.encode(element, limit);
    open.onRecord();
    if (limit.allows(record)) {
      writer.write(record, context);
      return;
    }
    List<ProducerRecord<byte[], byte[]>> parts = Parts.of(record, limit);
    recordsInParts.inc();
    LOG.warn(
        "A record for topic '{}' is over the limit of {} bytes, and is written as {} records with"
            + " an empty value and a header '{}'. To keep such records whole, raise"
            + " max.request.size and the topic's max.message.bytes.",
        destination.topic(),
        limit.bytes(),
        parts.size(),
        Parts.DATA);
    for (ProducerRecord<byte[], byte[]> part : parts) {
      writer.write(part, context);
    }
  }

  @Override
  public void flush(boolean endOfInput) throws IOException, InterruptedException {
    writer.flush(endOfInput);
  }

  @Override
  public Collection<KafkaCommittable> prepareCommit() throws IOException, InterruptedException {
    Collection<KafkaCommittable> prepared = writer.prepareCommit();
    open.onPrepared(prepared);
    return prepared;
  }

  @Override
  public List<KafkaWriterState> snapshotState(long checkpointId) throws IOException {
    List<KafkaWriterState> states = writer.snapshotState(checkpointId);
    // After a stall of this thread, the barrier may be ahead of the timer.
    checkAge();
    return states;
  }

  @Override
  public void close() throws Exception {
    open.close();
    writer.close();
  }

  private void watch() {
    checkAge();
    long pause = Math.min(LONGEST_PAUSE_MILLIS, destination.deadlineMillis() - ageMillis);
    var unused = clock.registerTimer(clock.getCurrentProcessingTime() + pause, time -> watch());
  }

  private void checkAge() {
    ageMillis = open.oldestAgeMillis();
    if (ageMillis >= destination.deadlineMillis()) {
      throw new IllegalStateException(
          ("No checkpoint has committed the records for topic '%s' in %d ms, and Kafka drops them"
                  + " after %s, which is %s. The job fails now, so that they are made again from"
                  + " the last checkpoint. If this recurs, raise that timeout, or see why checkpoints"
                  + " are slow, fail (%s) or pause (%s).")
              .formatted(
                  destination.topic(),
                  ageMillis,
                  ProducerConfig.TRANSACTION_TIMEOUT_CONFIG,
                  destination.properties().get(ProducerConfig.TRANSACTION_TIMEOUT_CONFIG),
                  CheckpointingOptions.TOLERABLE_FAILURE_NUMBER.key(),
                  CheckpointingOptions.CHECKPOINTING_INTERVAL_DURING_BACKLOG.key()));
    }
  }
}

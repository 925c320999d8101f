package io.flinktsp.kafka;

import java.io.IOException;
import java.io.Serializable;
import java.util.Collection;
import java.util.List;
import java.util.Properties;
import org.apache.flink.api.connector.sink2.Committer;
import org.apache.flink.api.connector.sink2.CommitterInitContext;
import org.apache.flink.api.connector.sink2.WriterInitContext;
import org.apache.flink.connector.base.DeliveryGuarantee;
import org.apache.flink.connector.kafka.sink.KafkaCommittable;
import org.apache.flink.connector.kafka.sink.KafkaSink;
import org.apache.flink.connector.kafka.sink.KafkaWriterState;
import org.apache.flink.connector.kafka.sink.TwoPhaseCommittingStatefulSink;
import org.apache.flink.core.io.SimpleVersionedSerializer;
import org.apache.flink.streaming.api.connector.sink2.CommittableMessage;
import org.apache.flink.streaming.api.connector.sink2.SupportsPostCommitTopology;
import org.apache.flink.streaming.api.datastream.DataStream;
import org.apache.kafka.clients.producer.ProducerRecord;

/**
 * Flink's exactly-once Kafka sink, with a {@link TopicWriter} and a {@link TopicCommitter} around
 * its own. It has the same operators and state as that sink.
 */
final class TopicSink<T>
    implements TwoPhaseCommittingStatefulSink<T, KafkaWriterState, KafkaCommittable>,
        SupportsPostCommitTopology<KafkaCommittable> {
  private static final long serialVersionUID = 1L;

  private final Destination destination;
  private final Encoder<T> encoder;
  private final TwoPhaseCommittingStatefulSink<
          ProducerRecord<byte[], byte[]>, KafkaWriterState, KafkaCommittable>
      sink;

  /**
   * Where records go.
   *
   * @param properties those of the producers
   * @param deadlineMillis the age at which a transaction that is not committed fails the job
   */
  record Destination(Properties properties, String topic, long deadlineMillis)
      implements Serializable {}

  TopicSink(Destination destination, String transactionalIdPrefix, Encoder<T> encoder) {
    this.destination = destination;
    this.encoder = encoder;
    sink =
        KafkaSink.<ProducerRecord<byte[], byte[]>>builder()
            .setKafkaProducerConfig(destination.properties())
            .setDeliveryGuarantee(DeliveryGuarantee.EXACTLY_ONCE)
            .setTransactionalIdPrefix(transactionalIdPrefix)
            .setRecordSerializer((record, context, timestamp) -> record)
            .build();
  }

  @Override
  public TopicWriter<T> createWriter(WriterInitContext context) throws IOException {
    return restoreWriter(context, List.of());
  }

  @Override
  public TopicWriter<T> restoreWriter(
      WriterInitContext context, Collection<KafkaWriterState> states) throws IOException {
    encoder.openFor(destination.topic(), context);
    SizeLimit limit = SizeLimit.of(destination.properties(), destination.topic());
    return new TopicWriter<>(
        sink.restoreWriter(context, states), encoder, limit, destination, context);
  }

  @Override
  public Committer<KafkaCommittable> createCommitter(CommitterInitContext context)
      throws IOException {
    return new TopicCommitter(sink.createCommitter(context), destination, context.metricGroup());
  }

  @Override
  public SimpleVersionedSerializer<KafkaCommittable> getCommittableSerializer() {
    return sink.getCommittableSerializer();
  }

  @Override
  public SimpleVersionedSerializer<KafkaWriterState> getWriterStateSerializer() {
    return sink.getWriterStateSerializer();
  }

  /** Places each committer in the slot of its writer. */
  @Override
  public void addPostCommitTopology(DataStream<CommittableMessage<KafkaCommittable>> committed) {
    ((KafkaSink<?>) sink).addPostCommitTopology(committed);
  }
}

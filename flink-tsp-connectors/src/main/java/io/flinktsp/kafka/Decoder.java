package io.flinktsp.kafka;

import static java.util.Objects.requireNonNull;

import io.flinktsp.internal.value.Copier;
import java.util.ArrayList;
import java.util.List;
import java.util.Objects;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.apache.flink.api.common.eventtime.TimestampAssigner;
import org.apache.flink.api.common.eventtime.WatermarkStrategy;
import org.apache.flink.api.common.serialization.DeserializationSchema.InitializationContext;
import org.apache.flink.api.common.serialization.SerializerConfig;
import org.apache.flink.api.common.typeinfo.TypeInformation;
import org.apache.flink.api.common.typeinfo.Types;
import org.apache.flink.api.java.tuple.Tuple2;
import org.apache.flink.connector.kafka.source.reader.deserializer.KafkaRecordDeserializationSchema;
import org.apache.flink.types.Either;
import org.apache.flink.util.Collector;
import org.apache.kafka.clients.consumer.ConsumerRecord;
import org.jspecify.annotations.Nullable;

/**
 * Turns a record into events with their timestamps, or else into one dead letter. Timestamps are
 * found here, since a record is past changing by the time that Flink asks for them.
 */
final class Decoder<T>
    implements KafkaRecordDeserializationSchema<Either<DeadLetter, Tuple2<T, Long>>> {
  private static final long serialVersionUID = 1L;
  private static final int MAX_NESTED_CAUSES = 4;
  private static final String NO_VALUE = "the record has no value";

  private final KafkaRecordDeserializationSchema<T> schema;

  /** Null in arrival order and in log order. */
  private final @Nullable WatermarkStrategy<T> strategy;

  private final SerializerConfig config;
  private transient @Nullable TimestampAssigner<T> assigner;
  private transient @Nullable Copier<T> copier;

  Decoder(
      KafkaRecordDeserializationSchema<T> schema,
      @Nullable WatermarkStrategy<T> strategy,
      SerializerConfig config) {
    this.config = config;
    this.schema = schema;
    this.strategy = strategy;
  }

  @Override
  public void open(InitializationContext context) throws Exception {
    schema.open(context);
    TypeInformation<T> type = schema.getProducedType();
    copier = new Copier<>(type, type.createSerializer(config));
    assigner = strategy == null ? null : strategy.createTimestampAssigner(context::getMetricGroup);
  }

  @Override
  public void deserialize(
      ConsumerRecord<byte[], byte[]> record, Collector<Either<DeadLetter, Tuple2<T, Long>>> out) {
    // Collecting runs the chained operators, whose failures are not the record's fault.
    decode(record).forEach(out::collect);
  }

  @Override
  public TypeInformation<Either<DeadLetter, Tuple2<T, Long>>> getProducedType() {
    return Types.EITHER(
        TypeInformation.of(DeadLetter.class), Types.TUPLE(schema.getProducedType(), Types.LONG));
  }

  List<Either<DeadLetter, Tuple2<T, Long>>> decode(ConsumerRecord<byte[], byte[]> record) {
    if (KafkaLog.isTick(record)) {
      return List.of();
    }
    if (Parts.isPart(record)) {
      return refuse(record, "the record is a part of one that was too large for the topic");
    }
    // A schema that throws at a tombstone, or makes nothing of it, has no use for one.
    boolean tombstone = record.value() == null;
    List<T> events = new ArrayList<>(1);
    try {
      schema.deserialize(record, into(events));
    } catch (Exception | StackOverflowError e) {
      return refuse(record, tombstone ? NO_VALUE : "the record cannot be decoded: " + describe(e));
    }
    if (events.isEmpty() || events.contains(null)) {
      return refuse(record, tombstone ? NO_VALUE : "the record was decoded to nothing");
    }
    List<Either<DeadLetter, Tuple2<T, Long>>> stamped = new ArrayList<>(events.size());
    long own = record.timestamp() < 0 ? TimestampAssigner.NO_TIMESTAMP : record.timestamp();
    for (T event : events) {
      long timestamp;
      try {
        timestamp = assigner == null ? own : assigner.extractTimestamp(event, own);
      } catch (RuntimeException e) {
        return refuse(record, "the event has no timestamp: " + describe(e));
      }
      if (assigner != null && timestamp == TimestampAssigner.NO_TIMESTAMP) {
        return refuse(record, "the event has no timestamp");
      }
      stamped.add(Either.Right(Tuple2.of(event, timestamp)));
    }
    return stamped;
  }

  private List<Either<DeadLetter, Tuple2<T, Long>>> refuse(
      ConsumerRecord<byte[], byte[]> record, String cause) {
    List<DeadLetter.Header> headers = new ArrayList<>();
    record.headers().forEach(h -> headers.add(new DeadLetter.Header(h.key(), h.value())));
    return List.of(
        Either.Left(
            new DeadLetter(
                record.topic(),
                record.partition(),
                record.offset(),
                record.key(),
                record.value(),
                headers,
                cause.substring(0, Math.min(cause.length(), DeadLetter.MAX_CAUSE_CHARS)))));
  }

  /** Copies each event, since the schema may fill the same object again for the next. */
  private Collector<T> into(List<T> events) {
    return new Collector<>() {
      @Override
      public void collect(T event) {
        events.add(event == null ? event : requireNonNull(copier).copy(event));
      }

      @Override
      public void close() {}
    };
  }

  /** Formats wrap their parsers' exceptions, and only the inner ones say what is wrong. */
  private static String describe(Throwable failure) {
    return Stream.iterate(failure, Objects::nonNull, Throwable::getCause)
        .limit(MAX_NESTED_CAUSES)
        .map(Throwable::toString)
        .collect(Collectors.joining(", caused by "));
  }
}

package io.flinktsp.kafka;

import static java.util.Objects.requireNonNull;

import io.flinktsp.api.TimestampGuard;
import io.flinktsp.internal.flink.LogStream;
import java.time.Duration;
import javax.annotation.CheckReturnValue;
import org.apache.flink.api.common.eventtime.WatermarkStrategy;
import org.apache.flink.api.common.typeinfo.TypeInformation;
import org.apache.flink.api.common.typeinfo.Types;
import org.apache.flink.api.connector.source.Source;
import org.apache.flink.api.java.tuple.Tuple2;
import org.apache.flink.connector.kafka.source.KafkaSource;
import org.apache.flink.connector.kafka.source.KafkaSourceBuilder;
import org.apache.flink.connector.kafka.source.enumerator.initializer.OffsetsInitializer;
import org.apache.flink.connector.kafka.source.reader.deserializer.KafkaRecordDeserializationSchema;
import org.apache.flink.streaming.api.datastream.DataStream;
import org.apache.flink.streaming.api.datastream.SingleOutputStreamOperator;
import org.apache.flink.streaming.api.environment.StreamExecutionEnvironment;
import org.apache.flink.types.Either;
import org.apache.kafka.clients.consumer.ConsumerConfig;
import org.jspecify.annotations.Nullable;

/**
 * The committed records of a topic, as events. Immutable: each method returns a new input.
 *
 * <p>A record is <i>malformed</i> if the schema throws or makes nothing of it, or if an event of it
 * has no timestamp in event time. It then gives no event and has no bearing on watermarks. The
 * schema gets tombstones too.
 *
 * <pre>{@code
 * KafkaInput.Streams<Transfer> in =
 *     KafkaInput.inEventTime(brokers, "transfers", schema, watermarks, Duration.ofMinutes(5))
 *         .readWithDeadLetters(env);
 * }</pre>
 */
public final class KafkaInput<T> {
  /** What a topic holds. Each of its records is in exactly one of the two streams. */
  public record Streams<T>(DataStream<T> events, DataStream<DeadLetter> deadLetters) {}

  private record Topic<T>(
      Brokers brokers,
      String name,
      KafkaRecordDeserializationSchema<T> schema,
      @Nullable WatermarkStrategy<T> watermarks,
      boolean isInLogOrder) {
    Topic {
      requireNonNull(brokers, "brokers");
      Brokers.requireText(name, "topic");
      requireNonNull(schema, "schema");
    }
  }

  private final Topic<T> topic;
  private final OffsetsInitializer start;
  private final @Nullable OffsetsInitializer end;
  private final @Nullable Integer parallelism;

  private KafkaInput(Topic<T> topic) {
    this(topic, new EarliestWithoutGaps(), null, null);
  }

  private KafkaInput(
      Topic<T> topic,
      OffsetsInitializer start,
      @Nullable OffsetsInitializer end,
      @Nullable Integer parallelism) {
    this.topic = topic;
    this.start = start;
    this.end = end;
    this.parallelism = parallelism;
  }

  /**
   * Returns an input whose partitions each have a watermark of their own.
   *
   * @param watermarks the out-of-orderness within one partition, and any idleness or alignment.
   *     With no timestamp assigner, events have their records' timestamps.
   * @param maxLead how far ahead of the wall clock the {@link TimestampGuard} lets an event be
   */
  public static <T> KafkaInput<T> inEventTime(
      Brokers brokers,
      String topic,
      KafkaRecordDeserializationSchema<T> schema,
      WatermarkStrategy<T> watermarks,
      Duration maxLead) {
    return new KafkaInput<>(
        new Topic<>(
            brokers,
            topic,
            schema,
            TimestampGuard.around(watermarks, maxLead),
            /* isInLogOrder= */ false));
  }

  /** Returns an input with no watermarks, for an operator that runs events as they arrive. */
  public static <T> KafkaInput<T> inArrivalOrder(
      Brokers brokers, String topic, KafkaRecordDeserializationSchema<T> schema) {
    return new KafkaInput<>(new Topic<>(brokers, topic, schema, null, /* isInLogOrder= */ false));
  }

  /**
   * Returns an input whose order and timestamps come from the topic alone, so that every replay has
   * the same outcomes, and these can be {@linkplain KafkaOutput#writeEarly written early}. Give its
   * stream to the operator as it is. All other inputs must be in log order too.
   *
   * <p>The topic needs {@code message.timestamp.type=LogAppendTime}, and its number of partitions
   * must never change. The job appends records with the header {@code tsp.tick} to it, which let
   * time pass.
   */
  public static <T> KafkaInput<T> inLogOrder(
      Brokers brokers, String topic, KafkaRecordDeserializationSchema<T> schema) {
    return new KafkaInput<>(new Topic<>(brokers, topic, schema, null, /* isInLogOrder= */ true));
  }

  /**
   * Sets where a job with no saved offsets starts, and what one does whose saved offsets have been
   * deleted. By default the first starts at the earliest record, and the second fails.
   */
  @CheckReturnValue
  public KafkaInput<T> startingAt(OffsetsInitializer offsets) {
    refuseInLogOrder("startingAt", "a restart before the first checkpoint could start elsewhere");
    return new KafkaInput<>(topic, requireNonNull(offsets, "offsets"), end, parallelism);
  }

  /**
   * Makes the input bounded. {@link OffsetsInitializer#latest} reads what is there at the start.
   */
  @CheckReturnValue
  public KafkaInput<T> endingAt(OffsetsInitializer offsets) {
    refuseInLogOrder(
        "endingAt", "a later record may have to run before the last ones that were read");
    return new KafkaInput<>(topic, start, requireNonNull(offsets, "offsets"), parallelism);
  }

  /**
   * Sets the number of reading subtasks, which is the job's by default. One with no partition holds
   * the watermark back, unless the input is bounded or has idleness.
   */
  @CheckReturnValue
  public KafkaInput<T> withParallelism(int subtasks) {
    if (subtasks < 1) {
      throw new IllegalArgumentException("subtasks is " + subtasks + " but must be at least 1");
    }
    return new KafkaInput<>(topic, start, end, subtasks);
  }

  /** Adds the input to a job, which fails at a malformed record and names it. */
  public DataStream<T> read(StreamExecutionEnvironment env) {
    return addTo(env, /* deadLettersAreRead= */ false).events();
  }

  /** Adds the input to a job, which goes on past malformed records. Give both streams a sink. */
  public Streams<T> readWithDeadLetters(StreamExecutionEnvironment env) {
    return addTo(env, /* deadLettersAreRead= */ true);
  }

  private Streams<T> addTo(StreamExecutionEnvironment env, boolean deadLettersAreRead) {
    TypeInformation<T> type = topic.schema().getProducedType();
    if (topic.isInLogOrder()) {
      KafkaLog log = new KafkaLog(topic.brokers().properties(), topic.name());
      SingleOutputStreamOperator<Tuple2<T, Long>> located =
          sorted(
              env,
              new LogSource<>(log, decoder(env)),
              new Sorter<>(deadLettersAreRead, event -> event),
              Types.TUPLE(type, Types.LONG));
      return new Streams<>(
          new LogStream<>(log, located, type), located.getSideOutput(Sorter.DEAD_LETTERS));
    }
    SingleOutputStreamOperator<T> events =
        sorted(env, source(env), new Sorter<>(deadLettersAreRead, event -> event.f0), type);
    return new Streams<>(events, events.getSideOutput(Sorter.DEAD_LETTERS));
  }

  private <OUT> SingleOutputStreamOperator<OUT> sorted(
      StreamExecutionEnvironment env,
      Source<Either<DeadLetter, Tuple2<T, Long>>, ?, ?> source,
      Sorter<T, OUT> sorter,
      TypeInformation<OUT> type) {
    WatermarkStrategy<T> watermarks = topic.watermarks();
    var records =
        env.fromSource(
                source,
                watermarks == null
                    ? WatermarkStrategy.noWatermarks()
                    : new EventWatermarks<>(watermarks),
                "Read " + topic.name(),
                decoder(env).getProducedType())
            // The two sources cannot read each other's state.
            .uid((topic.isInLogOrder() ? "tsp/kafka/log/" : "tsp/kafka/from/") + topic.name());
    SingleOutputStreamOperator<OUT> events =
        records
            .process(sorter, type)
            .name("Events of " + topic.name())
            .uid("tsp/kafka/events/" + topic.name());
    if (parallelism != null) {
      // With the same parallelism, each partition's events stay in their order.
      records.setParallelism(parallelism);
      events.setParallelism(parallelism);
    }
    return events;
  }

  private Decoder<T> decoder(StreamExecutionEnvironment env) {
    return new Decoder<>(topic.schema(), topic.watermarks(), env.getConfig().getSerializerConfig());
  }

  private void refuseInLogOrder(String method, String reason) {
    if (topic.isInLogOrder()) {
      throw new IllegalStateException(
          "Topic '%s' is read in log order, where %s. Leave out %s()."
              .formatted(topic.name(), reason, method));
    }
  }

  private KafkaSource<Either<DeadLetter, Tuple2<T, Long>>> source(StreamExecutionEnvironment env) {
    KafkaSourceBuilder<Either<DeadLetter, Tuple2<T, Long>>> builder = KafkaSource.builder();
    builder
        .setProperties(topic.brokers().properties())
        .setProperty(ConsumerConfig.ISOLATION_LEVEL_CONFIG, "read_committed")
        .setTopics(topic.name())
        .setStartingOffsets(start)
        .setDeserializer(decoder(env));
    return (end == null ? builder : builder.setBounded(end)).build();
  }
}

package io.flinktsp.kafka;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.stream.Stream;
import org.apache.flink.api.common.ExecutionConfig;
import org.apache.flink.api.common.eventtime.WatermarkStrategy;
import org.apache.flink.api.common.functions.util.ListCollector;
import org.apache.flink.api.common.serialization.DeserializationSchema;
import org.apache.flink.api.common.typeinfo.TypeInformation;
import org.apache.flink.api.common.typeinfo.Types;
import org.apache.flink.api.java.tuple.Tuple2;
import org.apache.flink.connector.kafka.source.reader.deserializer.KafkaRecordDeserializationSchema;
import org.apache.flink.metrics.MetricGroup;
import org.apache.flink.metrics.groups.UnregisteredMetricsGroup;
import org.apache.flink.types.Either;
import org.apache.flink.util.Collector;
import org.apache.flink.util.UserCodeClassLoader;
import org.apache.kafka.clients.consumer.ConsumerRecord;
import org.apache.kafka.common.header.internals.RecordHeaders;
import org.apache.kafka.common.record.TimestampType;
import org.junit.jupiter.api.Test;

class DecoderTest {
  private static final WatermarkStrategy<Long> BY_RECORD =
      WatermarkStrategy.forMonotonousTimestamps();

  @Test
  void eventsHaveTheirRecordsTimestampUnlessTheStrategyAssignsOne() throws Exception {
    assertThat(decode("1 2", 50, BY_RECORD)).containsExactly("(1,50)", "(2,50)");
    assertThat(decode("1 2", -1, BY_RECORD.withTimestampAssigner((n, own) -> 10 * n)))
        .containsExactly("(1,10)", "(2,20)");
  }

  @Test
  void aRecordWithNoTimestampIsMalformedOnlyInEventTime() throws Exception {
    assertThat(decode("1", -1, BY_RECORD)).containsExactly("the event has no timestamp");
    assertThat(decode("1", -1, null)).containsExactly("(1," + Long.MIN_VALUE + ")");
  }

  @Test
  void aRecordThatFailsHalfWayGivesNoEvent() throws Exception {
    assertThat(decode("1 x", 50, BY_RECORD))
        .singleElement()
        .asString()
        .contains("cannot be decoded");
    assertThat(decode("1 0", 50, BY_RECORD.withTimestampAssigner((n, own) -> 10 / n)))
        .singleElement()
        .asString()
        .contains("no timestamp", "ArithmeticException");
  }

  @Test
  void aRecordThatGivesNothingIsNotDroppedInSilence() throws Exception {
    assertThat(decode("", 50, BY_RECORD)).containsExactly("the record was decoded to nothing");
  }

  @Test
  void aCauseIsCutShort() throws Exception {
    assertThat(decode("x".repeat(5000), 50, BY_RECORD).get(0)).hasSize(DeadLetter.MAX_CAUSE_CHARS);
  }

  @Test
  void aTombstoneReachesASchemaThatUnderstandsIt() throws Exception {
    KafkaRecordDeserializationSchema<Long> deletions =
        new Numbers() {
          private static final long serialVersionUID = 1L;

          @Override
          public void deserialize(ConsumerRecord<byte[], byte[]> record, Collector<Long> out) {
            out.collect(record.value() == null ? -1L : 0L);
          }
        };
    assertThat(decode(deletions, null, 50, BY_RECORD)).containsExactly("(-1,50)");
    assertThat(decode(null, 50, BY_RECORD)).containsExactly("the record has no value");
  }

  @Test
  void aSchemaMayFillOneObjectForEachEventOfARecord() throws Exception {
    var strategy =
        WatermarkStrategy.<Basket>forMonotonousTimestamps()
            .withTimestampAssigner((basket, own) -> basket.items().get(0));
    assertThat(decode(new Baskets(), "1 2", 50, strategy))
        .containsExactly("(Basket[items=[1]],1)", "(Basket[items=[2]],2)");
  }

  private static List<String> decode(String value, long timestamp, WatermarkStrategy<Long> strategy)
      throws Exception {
    return decode(new Numbers(), value, timestamp, strategy);
  }

  private static <T> List<String> decode(
      KafkaRecordDeserializationSchema<T> schema,
      String value,
      long timestamp,
      WatermarkStrategy<T> strategy)
      throws Exception {
    var decoder = new Decoder<>(schema, strategy, new ExecutionConfig().getSerializerConfig());
    decoder.open(new NoContext());
    List<Either<DeadLetter, Tuple2<T, Long>>> out = new ArrayList<>();
    decoder.deserialize(
        new ConsumerRecord<>(
            "topic",
            0,
            0,
            timestamp,
            TimestampType.CREATE_TIME,
            0,
            0,
            null,
            value == null ? null : value.getBytes(UTF_8),
            new RecordHeaders(),
            Optional.empty()),
        new ListCollector<>(out));
    return out.stream()
        .map(one -> one.isLeft() ? one.left().cause() : one.right().toString())
        .toList();
  }

  record Basket(List<Long> items) {}

  /** Its type goes through Kryo, whose copy of a record is the record itself. */
  private static final class Baskets implements KafkaRecordDeserializationSchema<Basket> {
    private static final long serialVersionUID = 1L;

    @Override
    public void deserialize(ConsumerRecord<byte[], byte[]> record, Collector<Basket> out) {
      Basket reused = new Basket(new ArrayList<>(List.of(0L)));
      for (String word : new String(record.value(), UTF_8).split(" ", -1)) {
        reused.items().set(0, Long.valueOf(word));
        out.collect(reused);
      }
    }

    @Override
    public TypeInformation<Basket> getProducedType() {
      return Types.GENERIC(Basket.class);
    }
  }

  private static class Numbers implements KafkaRecordDeserializationSchema<Long> {
    private static final long serialVersionUID = 1L;

    @Override
    public void deserialize(ConsumerRecord<byte[], byte[]> record, Collector<Long> out) {
      Stream.of(new String(record.value(), UTF_8).split(" "))
          .filter(word -> !word.isEmpty())
          .forEach(word -> out.collect(Long.valueOf(word)));
    }

    @Override
    public TypeInformation<Long> getProducedType() {
      return Types.LONG;
    }
  }

  private static final class NoContext implements DeserializationSchema.InitializationContext {
    @Override
    public MetricGroup getMetricGroup() {
      return new UnregisteredMetricsGroup();
    }

    @Override
    public UserCodeClassLoader getUserCodeClassLoader() {
      throw new UnsupportedOperationException();
    }
  }
}

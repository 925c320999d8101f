package io.flinktsp.kafka;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.stream.Stream;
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

  private static List<String> decode(String value, long timestamp, WatermarkStrategy<Long> strategy)
      throws Exception {
    var decoder = new Decoder<>(new Numbers(), strategy);
    decoder.open(new NoContext());
    List<Either<DeadLetter, Tuple2<Long, Long>>> out = new ArrayList<>();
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
            value.getBytes(UTF_8),
            new RecordHeaders(),
            Optional.empty()),
        new ListCollector<>(out));
    return out.stream()
        .map(one -> one.isLeft() ? one.left().cause() : one.right().toString())
        .toList();
  }

  private static final class Numbers implements KafkaRecordDeserializationSchema<Long> {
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

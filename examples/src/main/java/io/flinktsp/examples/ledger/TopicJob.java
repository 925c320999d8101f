package io.flinktsp.examples.ledger;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.fasterxml.jackson.core.JsonProcessingException;
import com.fasterxml.jackson.databind.ObjectMapper;
import io.flinktsp.TransactionalOperator;
import io.flinktsp.api.TspOptions;
import io.flinktsp.examples.ledger.input.Column;
import io.flinktsp.examples.ledger.input.Entry;
import io.flinktsp.examples.ledger.input.RecordReader;
import io.flinktsp.kafka.Brokers;
import io.flinktsp.kafka.DeadLetter;
import io.flinktsp.kafka.KafkaInput;
import io.flinktsp.kafka.KafkaOutput;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.time.Duration;
import java.time.temporal.ChronoUnit;
import java.util.Map;
import java.util.Objects;
import org.apache.flink.api.common.eventtime.WatermarkStrategy;
import org.apache.flink.api.common.typeinfo.TypeInformation;
import org.apache.flink.connector.kafka.source.enumerator.initializer.OffsetsInitializer;
import org.apache.flink.connector.kafka.source.reader.deserializer.KafkaRecordDeserializationSchema;
import org.apache.flink.streaming.api.datastream.DataStream;
import org.apache.flink.streaming.api.environment.StreamExecutionEnvironment;
import org.apache.flink.util.Collector;
import org.apache.kafka.clients.consumer.ConsumerRecord;
import org.jspecify.annotations.Nullable;

/** The ledger as a Flink job from topic to topic. */
record TopicJob(Brokers brokers, TopicOptions topics, LedgerOptions options) {
  private static final Duration OUT_OF_ORDERNESS = Duration.ofSeconds(5);
  private static final Duration IDLENESS = Duration.ofMinutes(1);
  private static final Duration MAX_LEAD = Duration.ofMinutes(5);

  /** More than lies between any two ISO-8601 times. */
  private static final Duration ANY = ChronoUnit.MILLENNIA.getDuration().multipliedBy(20);

  private static final ObjectMapper JSON = new ObjectMapper();

  void addTo(StreamExecutionEnvironment env) {
    RecordReader reader = new RecordReader(topics.input, options.readOptions());
    KafkaInput.Streams<Entry> in = input(reader).readWithDeadLetters(env);

    var transfer =
        Transfers.function(
            options.overdraft, options.dedupe, options.columns.containsKey(Column.BATCH));
    var builder =
        TransactionalOperator.builder(Transfers.OPERATOR)
            .tables(Transfers.BALANCES)
            .input(in.events(), transfer);
    if (topics.balances != null) {
      builder = builder.changes(Transfers.BALANCES);
    }
    Duration idleness = idleness();
    if (idleness != null) {
      // Without this, the last transfer before a silence would wait for the next.
      builder = builder.set(TspOptions.QUIET_WAIT, idleness);
    }
    TransactionalOperator ledger = builder.build();

    DataStream<OutcomeLine> invalid = in.deadLetters().map(letter -> outcomeOf(letter, reader));
    output(topics.outcomes)
        .write(
            ledger.outcomes(transfer).map(OutcomeLine::of).union(invalid),
            line -> line.id().getBytes(UTF_8),
            line -> json(line));
    output(topics.deadLetters).writeDeadLetters(in.deadLetters());
    if (topics.balances != null) {
      output(topics.balances)
          .writeChanges(
              ledger.changes(Transfers.BALANCES),
              holding -> json(holding),
              balance -> json(Map.of("balance", Decimals.format(balance))));
    }
  }

  private KafkaInput<Entry> input(RecordReader reader) {
    Duration usual = topics.bounded ? ANY : OUT_OF_ORDERNESS;
    Duration disorder = Objects.requireNonNullElse(topics.outOfOrderness, usual);
    var watermarks =
        WatermarkStrategy.<Entry>forBoundedOutOfOrderness(disorder)
            .withTimestampAssigner((entry, recordTimestamp) -> entry.timestamp());
    Duration idleness = idleness();
    KafkaInput<Entry> input =
        KafkaInput.inEventTime(
            brokers,
            topics.input,
            new Entries(reader),
            idleness == null ? watermarks : watermarks.withIdleness(idleness),
            // A wild time does no harm where all records wait for the end.
            disorder.equals(ANY) ? ANY : MAX_LEAD);
    return topics.bounded ? input.endingAt(OffsetsInitializer.latest()) : input;
  }

  private @Nullable Duration idleness() {
    return topics.idleness != null || topics.bounded ? topics.idleness : IDLENESS;
  }

  /** The outcome topic names the ledger, as several may share a topic for dead letters. */
  private KafkaOutput output(String topic) {
    return KafkaOutput.to(brokers, topic, "ledger-" + topics.outcomes);
  }

  /** Reads the record again for its id. */
  private static OutcomeLine outcomeOf(DeadLetter letter, RecordReader reader) throws IOException {
    Entry entry = reader.read(letter.partition(), letter.offset(), letter.value());
    String reason = entry.isValid() ? letter.toString() : entry.problem();
    return new OutcomeLine(entry.id(), OutcomeLine.INVALID, reason);
  }

  /**
   * Not for use as a method reference: Java deserializes two references to one method as the same
   * lambda, with the first one's cast.
   */
  private static byte[] json(Object value) {
    try {
      return JSON.writeValueAsBytes(value);
    } catch (JsonProcessingException e) {
      throw new UncheckedIOException(e);
    }
  }

  private record Entries(RecordReader reader) implements KafkaRecordDeserializationSchema<Entry> {
    @Override
    public void deserialize(ConsumerRecord<byte[], byte[]> record, Collector<Entry> out)
        throws IOException {
      Entry entry = reader.read(record.partition(), record.offset(), record.value());
      if (entry.problem() != null) {
        throw new IOException(entry.problem());
      }
      out.collect(entry);
    }

    @Override
    public TypeInformation<Entry> getProducedType() {
      return TypeInformation.of(Entry.class);
    }
  }
}

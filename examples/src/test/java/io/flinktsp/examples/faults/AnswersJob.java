package io.flinktsp.examples.faults;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.flinktsp.TransactionalOperator;
import io.flinktsp.api.Outcome;
import io.flinktsp.api.Table;
import io.flinktsp.api.Transaction;
import io.flinktsp.api.TransactionFunction;
import io.flinktsp.kafka.Brokers;
import io.flinktsp.kafka.KafkaInput;
import io.flinktsp.kafka.KafkaOutput;
import java.time.Duration;
import java.util.List;
import org.apache.flink.api.common.ExecutionConfig;
import org.apache.flink.api.common.serialization.SimpleStringSchema;
import org.apache.flink.api.common.serialization.TypeInformationSerializationSchema;
import org.apache.flink.api.common.typeinfo.Types;
import org.apache.flink.connector.kafka.source.reader.deserializer.KafkaRecordDeserializationSchema;
import org.apache.flink.streaming.api.datastream.DataStream;
import org.apache.flink.streaming.api.environment.StreamExecutionEnvironment;

/**
 * Folds each request and its timestamp into one of a few hashes, so that any other order or time
 * changes all later answers.
 */
public final class AnswersJob {
  static final List<String> INPUTS = List.of("left", "right");
  static final String EARLY = "early";

  static final long EXPIRY_MILLIS = 400;
  static final long STIR_MILLIS = 30;
  private static final Table<Integer, Long> HASHES =
      Table.of("hashes", Integer.class, Long.class)
          .withDefault(0L)
          .withExpiry(Duration.ofMillis(EXPIRY_MILLIS));

  /** Changes a row some time after a request, with no answer of its own. */
  private static final TransactionFunction<String, ?> STIR =
      TransactionFunction.named("stir", String.class)
          .preProcess((id, keys) -> keys.write(HASHES, rowOf(id)))
          .procedure(AnswersJob::stir);

  private AnswersJob() {}

  /** Takes the broker and the topic of the exactly-once output. */
  public static void main(String[] args) throws Exception {
    var env = StreamExecutionEnvironment.getExecutionEnvironment();
    Brokers brokers = Brokers.at(args[0]).with("transaction.timeout.ms", "300000");
    var builder = TransactionalOperator.builder("answers").tables(HASHES);
    var functions = INPUTS.stream().map(AnswersJob::fold).toList();
    for (var function : functions) {
      builder =
          builder.input(
              KafkaInput.inLogOrder(
                      brokers,
                      function.name(),
                      KafkaRecordDeserializationSchema.valueOnly(new SimpleStringSchema()))
                  .read(env),
              function);
    }
    DataStream<Outcome<String, Long>> outcomes =
        builder.build().allOutcomes(functions.get(0), functions.get(1));
    KafkaOutput.to(brokers, EARLY, "answers")
        .writeEarly(outcomes, outcome -> null, outcomeSchema());
    KafkaOutput.to(brokers, args[1], "answers")
        .write(
            outcomes,
            outcome -> null,
            outcome ->
                (outcome.event() + " " + outcome.status() + " " + outcome.first().result())
                    .getBytes(UTF_8));
    env.execute("answers");
  }

  static TransactionFunction<String, Outcome<String, Long>> fold(String topic) {
    return TransactionFunction.named(topic, String.class)
        .preProcess((id, keys) -> keys.write(HASHES, rowOf(id)))
        .idempotent(id -> id, id -> id, Duration.ofDays(1))
        .schedules(STIR, Duration.ofMillis(STIR_MILLIS))
        .procedure(
            Types.LONG,
            (id, tx) -> {
              stir(id, tx);
              tx.schedule(STIR, id, Duration.ofMillis(STIR_MILLIS));
              return tx.get(HASHES, rowOf(id));
            });
  }

  static int rowOf(String id) {
    return Math.floorMod(id.hashCode(), 7);
  }

  static long next(long hash, String id, long timestamp) {
    return hash * 31 + id.hashCode() + timestamp;
  }

  static TypeInformationSerializationSchema<Outcome<String, Long>> outcomeSchema() {
    return new TypeInformationSerializationSchema<>(
        Outcome.type(Types.STRING, Types.LONG), new ExecutionConfig());
  }

  private static void stir(String id, Transaction tx) {
    tx.put(HASHES, rowOf(id), next(tx.get(HASHES, rowOf(id)), id, tx.timestamp()));
  }
}

package io.flinktsp.kafka;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.flinktsp.TransactionalOperator;
import io.flinktsp.api.ConsistentRead;
import io.flinktsp.api.Outcome;
import io.flinktsp.api.Reading;
import io.flinktsp.api.Table;
import io.flinktsp.api.TransactionFunction;
import io.flinktsp.api.TspOptions;
import io.flinktsp.cluster.Cluster;
import io.flinktsp.cluster.Job;
import io.flinktsp.cluster.Setup;
import io.flinktsp.cluster.Setup.Backend;
import io.flinktsp.cluster.Stage;
import java.time.Duration;
import java.util.List;
import java.util.concurrent.TimeoutException;
import java.util.stream.IntStream;
import java.util.stream.LongStream;
import org.apache.flink.api.common.ExecutionConfig;
import org.apache.flink.api.common.serialization.SimpleStringSchema;
import org.apache.flink.api.common.serialization.TypeInformationSerializationSchema;
import org.apache.flink.api.common.typeinfo.TypeInformation;
import org.apache.flink.api.common.typeinfo.Types;
import org.apache.flink.connector.kafka.source.reader.deserializer.KafkaRecordDeserializationSchema;
import org.apache.flink.streaming.api.environment.StreamExecutionEnvironment;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.ExtendWith;

/** Ad hoc requests to a running job, through a real broker. */
@ExtendWith(SharedBroker.class)
class ClientsITCase {
  public record Deposit(String id, String account, long amount) {}

  @AutoClose private static final Cluster CLUSTER = new Cluster(2, 1);

  /** Turns a hang into a failure. No test comes near it. */
  private static final Duration PATIENCE = Duration.ofMinutes(2);

  private static final Table<String, Long> ACCOUNTS =
      Table.of("accounts", String.class, Long.class).withDefault(0L);
  private static final ConsistentRead<String> BALANCES =
      ConsistentRead.scan("balances", Types.STRING)
          .over(ACCOUNTS, (account, balance) -> account + " " + balance);

  @Test
  void aRetryAfterATimeoutRunsOnceAndAReadSeesIt(Broker broker) throws Exception {
    for (String topic : List.of("deposits", "receipts", "questions", "answers")) {
      broker.createTopic(topic, 2);
    }
    try (Stage stage = new Stage();
        var client = connect(broker, deposit(stage), "deposits", "receipts");
        var reads =
            ReadClient.connect(
                broker.brokers(), "questions", "answers", schema(Reading.type(Types.STRING)))) {
      Deposit first = new Deposit("first", "ann", 10);
      assertThatThrownBy(client.submit(first, Duration.ofMillis(500))::get)
          .hasCauseInstanceOf(TimeoutException.class);
      var retry = client.submit(first, PATIENCE);
      var conflict = client.submit(new Deposit("first", "ann", 99), PATIENCE);
      stage.arm(Stage.Place.STATE_ACCESS, 2);

      try (Job job = CLUSTER.submit(job(broker, stage))) {
        var others =
            IntStream.range(0, 20)
                .mapToObj(i -> client.submit(new Deposit("id " + i, "account " + i, i), PATIENCE))
                .toList();

        assertThat(retry.get().first().result()).isEqualTo(10);
        assertThat(conflict.get().reason()).isEqualTo(Outcome.CONFLICT);
        assertThat(others)
            .extracting(future -> future.get().result())
            .isEqualTo(LongStream.range(0, 20).boxed().toList());
        assertThat(client.submit(first, PATIENCE).get().first().result()).isEqualTo(10);
        List<Reading<String>> answer = reads.read(PATIENCE).get();
        assertThat(answer)
            .hasSize(22)
            .extracting(Reading::value)
            .contains("ann 10", "account 19 19");
        assertThat(answer.get(21).kind()).isEqualTo(Reading.Kind.COMPLETE);
        assertThat(stage.isArmed()).isFalse();
        job.stopWithSavepoint();
      }
    }
  }

  @Test
  void misuseIsRefusedAndClosingFailsWhatIsOpen(Broker broker) throws Exception {
    broker.createTopic("unread", 1);
    broker.createTopic("unwritten", 1);
    try (Stage stage = new Stage()) {
      var unsafe =
          TransactionFunction.named("unsafe", Deposit.class)
              .preProcess((d, keys) -> {})
              .procedure(Types.LONG, (d, tx) -> 0L);
      assertThatThrownBy(() -> connect(broker, unsafe, "unread", "unwritten"))
          .hasMessageContaining("not idempotent");
      assertThatThrownBy(() -> connect(broker, deposit(stage), "unread", "nowhere"))
          .hasMessageContaining("no topic 'nowhere'");
      var client = connect(broker, deposit(stage), "unread", "unwritten");
      assertThatThrownBy(() -> client.submit(new Deposit(null, "ann", 1), PATIENCE))
          .hasMessageContaining("has no id");
      var open = client.submit(new Deposit("open", "ann", 1), PATIENCE);

      client.close();

      assertThatThrownBy(open::get).hasMessageContaining("closed");
      assertThatThrownBy(client.submit(new Deposit("after", "ann", 1), PATIENCE)::get)
          .hasMessageContaining("closed");
    }
  }

  private static StreamExecutionEnvironment job(Broker broker, Stage stage) {
    StreamExecutionEnvironment env =
        CLUSTER.environment(
            Setup.on(Backend.HEAP)
                .parallelism(2)
                .restarts(1)
                .set(TspOptions.SHARDS, 2)
                .set(TspOptions.ORDER, TspOptions.Order.ARRIVAL));
    var deposit = deposit(stage);
    var deposits =
        KafkaInput.inArrivalOrder(
            broker.brokers(),
            "deposits",
            KafkaRecordDeserializationSchema.valueOnly(schema(deposit.eventType())));
    var questions =
        KafkaInput.inArrivalOrder(
            broker.brokers(),
            "questions",
            KafkaRecordDeserializationSchema.valueOnly(new SimpleStringSchema()));
    TransactionalOperator bank =
        TransactionalOperator.builder("bank")
            .tables(ACCOUNTS)
            .input(deposits.read(env), deposit)
            .requests(questions.read(env), BALANCES)
            .build();
    KafkaOutput.to(broker.brokers(), "receipts", "clients")
        .write(bank.outcomes(deposit), outcome -> null, schema(deposit.outputType()));
    KafkaOutput.to(broker.brokers(), "answers", "clients")
        .write(bank.readings(BALANCES), reading -> null, schema(Reading.type(Types.STRING)));
    return env;
  }

  private static TransactionFunction<Deposit, Outcome<Deposit, Long>> deposit(Stage stage) {
    return TransactionFunction.named("deposit", Deposit.class)
        .preProcess((d, keys) -> keys.write(ACCOUNTS, d.account))
        .idempotent(Deposit::id, d -> d.account + " " + d.amount, Duration.ofDays(1))
        .procedure(
            Types.LONG,
            (d, tx) -> {
              stage.pass(Stage.Place.STATE_ACCESS);
              tx.put(ACCOUNTS, d.account, tx.get(ACCOUNTS, d.account) + d.amount);
              return tx.get(ACCOUNTS, d.account);
            });
  }

  private static TransactionClient<Deposit, Long> connect(
      Broker broker,
      TransactionFunction<Deposit, Outcome<Deposit, Long>> function,
      String requests,
      String outcomes) {
    return TransactionClient.connect(
        broker.brokers(),
        function,
        requests,
        schema(function.eventType()),
        outcomes,
        schema(function.outputType()));
  }

  private static <T> TypeInformationSerializationSchema<T> schema(TypeInformation<T> type) {
    return new TypeInformationSerializationSchema<>(type, new ExecutionConfig());
  }
}

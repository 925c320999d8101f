package io.flinktsp.examples.payments;

import io.flinktsp.TransactionalOperator;
import io.flinktsp.api.Outcome;
import io.flinktsp.api.TransactionFunction;
import io.flinktsp.kafka.Brokers;
import io.flinktsp.kafka.KafkaInput;
import io.flinktsp.kafka.KafkaOutput;
import io.flinktsp.kafka.TransactionClient;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.stream.Stream;
import org.apache.flink.api.common.ExecutionConfig;
import org.apache.flink.api.common.serialization.TypeInformationSerializationSchema;
import org.apache.flink.api.common.typeinfo.TypeInformation;
import org.apache.flink.connector.kafka.source.reader.deserializer.KafkaRecordDeserializationSchema;
import org.apache.flink.streaming.api.environment.StreamExecutionEnvironment;
import org.apache.kafka.clients.admin.NewTopic;

/**
 * A function that callers reach through Kafka, with a topic for its requests and one for its early
 * answers.
 */
record Endpoint<IN, R>(TransactionFunction<IN, Outcome<IN, R>> function) {
  static final Endpoint<Request.SignUp, Void> SIGN_UP = new Endpoint<>(Accounts.SIGN_UP_ONCE);
  static final Endpoint<Request.Deposit, Long> DEPOSIT = new Endpoint<>(Payments.DEPOSIT);
  static final Endpoint<Request.Pay, Long> PAY = new Endpoint<>(Payments.PAY);
  static final List<Endpoint<?, ?>> ALL = List.of(SIGN_UP, DEPOSIT, PAY);

  /** Returns the topics, with as many partitions and replicas as the brokers give by default. */
  Stream<NewTopic> topics() {
    return Stream.of(requests(), answers())
        .map(
            name ->
                new NewTopic(name, Optional.empty(), Optional.empty())
                    .configs(Map.of("message.timestamp.type", "LogAppendTime")));
  }

  TransactionalOperator.Builder addInput(
      TransactionalOperator.Builder service, Brokers brokers, StreamExecutionEnvironment env) {
    return service.input(
        KafkaInput.inLogOrder(
                brokers,
                requests(),
                KafkaRecordDeserializationSchema.valueOnly(schema(function.eventType())))
            .read(env),
        function);
  }

  void addOutput(TransactionalOperator service, Brokers brokers) {
    KafkaOutput.to(brokers, answers(), service.name())
        .writeEarly(service.outcomes(function), outcome -> null, schema(function.outputType()));
  }

  TransactionClient<IN, R> connect(Brokers brokers) {
    return TransactionClient.connect(
        brokers,
        function,
        requests(),
        schema(function.eventType()),
        answers(),
        schema(function.outputType()));
  }

  private String requests() {
    return "payments-" + function.name();
  }

  private String answers() {
    return requests() + "-answers";
  }

  private static <T> TypeInformationSerializationSchema<T> schema(TypeInformation<T> type) {
    return new TypeInformationSerializationSchema<>(type, new ExecutionConfig());
  }
}

package io.flinktsp.benchmarks.answers;

import static java.util.Objects.requireNonNull;

import io.flinktsp.TransactionalOperator;
import io.flinktsp.api.Outcome;
import io.flinktsp.benchmarks.answers.Cards.Request;
import io.flinktsp.benchmarks.trial.ChildJvm;
import io.flinktsp.kafka.Brokers;
import io.flinktsp.kafka.KafkaInput;
import io.flinktsp.kafka.KafkaOutput;
import io.flinktsp.kafka.TransactionClient;
import java.nio.file.Files;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import java.util.stream.IntStream;
import java.util.stream.LongStream;
import java.util.stream.Stream;
import org.apache.flink.api.common.ExecutionConfig;
import org.apache.flink.api.common.serialization.TypeInformationSerializationSchema;
import org.apache.flink.api.common.typeinfo.TypeInformation;
import org.apache.flink.configuration.Configuration;
import org.apache.flink.connector.kafka.source.reader.deserializer.KafkaRecordDeserializationSchema;
import org.apache.flink.runtime.minicluster.MiniCluster;
import org.apache.flink.streaming.api.environment.StreamExecutionEnvironment;
import org.apache.kafka.clients.admin.Admin;
import org.apache.kafka.clients.admin.NewTopic;
import org.apache.kafka.clients.consumer.ConsumerRecord;
import org.apache.kafka.clients.consumer.KafkaConsumer;
import org.apache.kafka.clients.producer.KafkaProducer;
import org.apache.kafka.clients.producer.ProducerRecord;
import org.apache.kafka.common.TopicPartition;
import org.apache.kafka.common.serialization.ByteArrayDeserializer;
import org.apache.kafka.common.serialization.ByteArraySerializer;

/**
 * The systems that are asked through Kafka, all by the same client. They last as long as the JVM.
 */
final class KafkaService implements Service {
  private static final Duration PATIENCE = Duration.ofMinutes(5);
  private static final int PARTITIONS = 2;
  private static final int ISSUED_AT_ONCE = 1_000;

  private final Brokers brokers;
  private final String requests;
  private final String answers;
  private final TransactionClient<Request, Long> client;

  KafkaService(Responder system, int port, int checkpointSeconds) throws Exception {
    brokers = Brokers.at("127.0.0.1:" + port).with("linger.ms", "0");
    requests = system + "-requests";
    answers = system + "-answers";
    try (Admin admin = Admin.create(brokers.properties())) {
      admin
          .createTopics(
              Stream.of(requests, answers)
                  .map(
                      topic ->
                          new NewTopic(topic, PARTITIONS, (short) 1)
                              .configs(Map.of("message.timestamp.type", "LogAppendTime")))
                  .toList())
          .all()
          .get();
      // A client refuses a topic that the broker does not show yet.
      while (!admin.listTopics().names().get().containsAll(List.of(requests, answers))) {
        Thread.sleep(10);
      }
    }
    client =
        TransactionClient.connect(
            brokers,
            Cards.SERVE,
            requests,
            schema(Cards.SERVE.eventType()),
            answers,
            schema(Cards.SERVE.outputType()));
    if (system == Responder.KAFKA_ECHO) {
      new Thread(this::echo, "echo").start();
      return;
    }
    startJob(/* isEarly= */ system == Responder.TSP, checkpointSeconds);
    for (var issue :
        LongStream.iterate(0, card -> card < CARDS, card -> card + ISSUED_AT_ONCE)
            .mapToObj(
                card -> client.submit(new Request("issue " + card, card, ISSUED_AT_ONCE), PATIENCE))
            .toList()) {
      issue.get();
    }
  }

  @Override
  public CompletableFuture<Long> use(String id, long card) {
    return client
        .submit(new Request(id, card, 0), PATIENCE)
        .thenApply(outcome -> requireNonNull(outcome.first().result(), outcome::toString));
  }

  @Override
  public void close() {
    client.close();
  }

  private void startJob(boolean isEarly, int checkpointSeconds) throws Exception {
    Configuration config =
        Configuration.fromMap(
            Map.of(
                "parallelism.default", "1",
                "pipeline.object-reuse", "true",
                "restart-strategy.type", "none",
                "state.backend.type", "rocksdb",
                "taskmanager.memory.managed.size", "512 mb",
                "execution.checkpointing.incremental", "true",
                "execution.checkpointing.interval", checkpointSeconds + " s",
                "execution.checkpointing.dir",
                    Files.createTempDirectory("checkpoints").toUri().toString(),
                "tsp.order", isEarly ? "TIMESTAMP" : "ARRIVAL"));
    StreamExecutionEnvironment env = new StreamExecutionEnvironment(config);
    var decoder = KafkaRecordDeserializationSchema.valueOnly(schema(Cards.SERVE.eventType()));
    KafkaInput<Request> input =
        isEarly
            ? KafkaInput.inLogOrder(brokers, requests, decoder)
            : KafkaInput.inArrivalOrder(brokers, requests, decoder);
    var outcomes =
        TransactionalOperator.builder("cards")
            .tables(Cards.USES)
            .input(input.read(env), Cards.SERVE)
            .build()
            .outcomes(Cards.SERVE);
    KafkaOutput output = KafkaOutput.to(brokers, answers, "cards");
    if (isEarly) {
      output.writeEarly(outcomes, outcome -> null, schema(Cards.SERVE.outputType()));
    } else {
      output.write(outcomes, outcome -> null, schema(Cards.SERVE.outputType()));
    }
    MiniCluster cluster = ChildJvm.cluster(config, 1, 1);
    cluster.start();
    cluster.submitJob(env.getStreamGraph().getJobGraph()).get();
  }

  @SuppressWarnings("FutureReturnValueIgnored") // A lost answer fails its request.
  private void echo() {
    var events = schema(Cards.SERVE.eventType());
    var outcomes = schema(Cards.SERVE.outputType());
    try (var consumer =
            new KafkaConsumer<>(
                brokers.properties(), new ByteArrayDeserializer(), new ByteArrayDeserializer());
        var producer =
            new KafkaProducer<>(
                brokers.properties(), new ByteArraySerializer(), new ByteArraySerializer())) {
      consumer.assign(
          IntStream.range(0, PARTITIONS)
              .mapToObj(partition -> new TopicPartition(requests, partition))
              .toList());
      consumer.seekToBeginning(consumer.assignment());
      while (true) {
        for (ConsumerRecord<byte[], byte[]> request : consumer.poll(PATIENCE)) {
          producer.send(
              new ProducerRecord<>(
                  answers,
                  outcomes.serialize(
                      Outcome.committed(events.deserialize(request.value()), 0, 0L))));
        }
      }
    }
  }

  private static <T> TypeInformationSerializationSchema<T> schema(TypeInformation<T> type) {
    return new TypeInformationSerializationSchema<>(type, new ExecutionConfig());
  }
}

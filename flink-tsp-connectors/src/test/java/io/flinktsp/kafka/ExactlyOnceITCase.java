package io.flinktsp.kafka;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.stream.Collectors.groupingBy;
import static java.util.stream.Collectors.mapping;
import static java.util.stream.Collectors.toList;
import static org.assertj.core.api.Assertions.assertThat;

import io.flinktsp.TransactionalOperator;
import io.flinktsp.api.TspOptions;
import io.flinktsp.cluster.Cluster;
import io.flinktsp.cluster.Job;
import io.flinktsp.cluster.Setup;
import io.flinktsp.cluster.Stage;
import io.flinktsp.cluster.Stage.Place;
import io.flinktsp.kafka.Payments.Payment;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Collections;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.stream.IntStream;
import org.apache.flink.configuration.PipelineOptions;
import org.apache.flink.connector.kafka.source.enumerator.initializer.OffsetsInitializer;
import org.apache.flink.streaming.api.environment.StreamExecutionEnvironment;
import org.apache.kafka.clients.consumer.ConsumerRecord;
import org.apache.kafka.clients.producer.ProducerRecord;
import org.apache.kafka.common.TopicPartition;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.extension.ExtendWith;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** From topic to topic, while the job and the broker fail. */
@ExtendWith(SharedBroker.class)
class ExactlyOnceITCase {
  private static final int PARTITIONS = 3;
  private static final int PARTS = 6;
  private static final int PAYMENTS_PER_PART = 900;

  /** How many neighbours in time are shuffled. */
  private static final int DISORDER = 30;

  @AutoClose private static final Cluster CLUSTER = new Cluster(2, 1);

  private final Broker broker;
  private final List<Payment> payments = payments();
  private String name;
  private int partsSent;

  ExactlyOnceITCase(Broker broker) {
    this.broker = broker;
  }

  @ParameterizedTest(name = "{0} shards")
  @ValueSource(ints = {1, 2})
  void aConsumerSeesTheSerialRunOnceAcrossJobFailuresAndBrokerRestarts(int shards)
      throws Exception {
    name = "failures-" + shards;
    broker.createTopic(topic("in"), PARTITIONS);
    broker.createTopic(topic("outcomes"), 2);
    broker.createTopic(topic("dead"), 1);
    broker.createTopic(topic("changes"), 2);

    try (Stage stage = new Stage();
        Job job = start(shards, stage)) {
      sendPart();
      job.await("the first commit", () -> !broker.committed(topic("outcomes")).isEmpty());
      for (Place place : List.of(Place.STATE_ACCESS, Place.SINK)) {
        stage.arm(place, PAYMENTS_PER_PART / 2);
        sendPart();
        job.await("the failure at " + place, () -> !stage.isArmed());
        job.checkpoint();
      }

      CommitTrap.arm();
      sendPart();
      job.await("a checkpoint that is not committed", CommitTrap::holdsCompletedCheckpoint);
      assertThat(broker.hasOpenTransaction(topic("outcomes"))).isTrue();
      if (shards == 2) {
        broker.restart();
      }
      CommitTrap.fail();
      job.checkpoint();

      sendPart();
      if (shards == 1) {
        broker.restart();
      }
      sendPart();
      job.awaitSuccess();
    }

    var serial = new Payments.SerialRun(payments);
    assertThat(serial.lines).anyMatch(line -> line.endsWith("REJECTED"));
    assertThat(values("outcomes")).isEqualTo(serial.lines.stream().sorted().toList());
    assertThat(serial.histories.get("0")).containsNull();
    assertThat(
            broker.settled(topic("changes")).stream()
                .collect(groupingBy(ConsumerRecord::key, mapping(ConsumerRecord::value, toList()))))
        .isEqualTo(serial.histories);
    assertThat(values("dead"))
        .isEqualTo(
            IntStream.range(0, PARTS * PARTITIONS).mapToObj(n -> "junk " + n).sorted().toList());
  }

  private Job start(int shards, Stage stage) throws Exception {
    // A broker's restart may fail the job too.
    Setup setup =
        Setup.on(Setup.Backend.HEAP)
            .parallelism(2)
            .restarts(10)
            .set(TspOptions.SHARDS, shards)
            .set(PipelineOptions.GENERIC_TYPES, false);
    StreamExecutionEnvironment env = CLUSTER.environment(setup);
    Map<TopicPartition, Long> ends = new HashMap<>();
    for (int partition = 0; partition < PARTITIONS; partition++) {
      ends.put(
          new TopicPartition(topic("in"), partition),
          PARTS * (PAYMENTS_PER_PART / PARTITIONS + 1L));
    }
    KafkaInput.Streams<Payment> in =
        KafkaInput.inEventTime(
                broker.brokers(),
                topic("in"),
                Payments.schema(),
                Payments.watermarks(DISORDER),
                Duration.ofMinutes(5))
            .endingAt(OffsetsInitializer.offsets(ends))
            .readWithDeadLetters(env);
    var pay = Payments.function(stage);
    TransactionalOperator bank =
        TransactionalOperator.builder("bank")
            .tables(Payments.ACCOUNTS)
            .changes(Payments.ACCOUNTS)
            .input(in.events(), pay)
            .build();
    output("outcomes")
        .write(
            CommitTrap.before(bank.outcomes(pay).map(Payments::line)),
            line -> null,
            line -> {
              stage.pass(Place.SINK);
              return line.getBytes(UTF_8);
            });
    output("changes")
        .writeChanges(bank.changes(Payments.ACCOUNTS), Payments.text(), Payments.text());
    output("dead").writeDeadLetters(in.deadLetters());
    return CLUSTER.submit(env);
  }

  /** Sends one partition after the other, so a watermark shared between them would be wrong. */
  private void sendPart() throws Exception {
    int start = partsSent * PAYMENTS_PER_PART;
    for (int partition = 0; partition < PARTITIONS; partition++) {
      List<ProducerRecord<String, String>> records = new ArrayList<>();
      String junk = "junk " + (partsSent * PARTITIONS + partition);
      records.add(new ProducerRecord<>(topic("in"), partition, null, junk));
      for (int i = partition; i < PAYMENTS_PER_PART; i += PARTITIONS) {
        records.add(payments.get(start + i).record(topic("in"), partition));
      }
      broker.send(records);
    }
    partsSent++;
  }

  private List<String> values(String role) throws Exception {
    return broker.settled(topic(role)).stream().map(ConsumerRecord::value).sorted().toList();
  }

  private KafkaOutput output(String role) {
    return KafkaOutput.to(broker.brokers(), topic(role), name);
  }

  private String topic(String role) {
    return name + "-" + role;
  }

  private static List<Payment> payments() {
    Random random = new Random(7);
    List<Payment> payments = new ArrayList<>();
    for (int time = 1; time <= PARTS * PAYMENTS_PER_PART; time++) {
      int from = random.nextInt(20);
      payments.add(
          new Payment(time, from, (from + 1 + random.nextInt(19)) % 20, 1 + random.nextInt(9)));
      if (time % DISORDER == 0) {
        Collections.shuffle(payments.subList(time - DISORDER, time), random);
      }
    }
    return payments;
  }
}

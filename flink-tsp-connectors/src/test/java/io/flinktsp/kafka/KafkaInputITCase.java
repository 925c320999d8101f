package io.flinktsp.kafka;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import io.flinktsp.TransactionalOperator;
import io.flinktsp.api.TspOptions;
import io.flinktsp.cluster.Cluster;
import io.flinktsp.cluster.Job;
import io.flinktsp.cluster.Setup;
import io.flinktsp.cluster.Stage;
import io.flinktsp.kafka.Payments.Payment;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;
import org.apache.flink.api.common.eventtime.WatermarkStrategy;
import org.apache.flink.configuration.PipelineOptions;
import org.apache.flink.connector.kafka.source.enumerator.initializer.OffsetsInitializer;
import org.apache.flink.streaming.api.datastream.DataStream;
import org.apache.kafka.clients.admin.Admin;
import org.apache.kafka.clients.admin.RecordsToDelete;
import org.apache.kafka.clients.consumer.ConsumerRecord;
import org.apache.kafka.clients.producer.ProducerRecord;
import org.apache.kafka.common.TopicPartition;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.ExtendWith;

@ExtendWith(SharedBroker.class)
class KafkaInputITCase {
  private static final Setup SETUP = Setup.on(Setup.Backend.HEAP);
  private static final String OUTCOMES = "outcomes";

  @AutoClose private static final Cluster CLUSTER = new Cluster(1, 2);

  @AutoClose private final Stage stage = new Stage();
  private final Broker broker;

  KafkaInputITCase(Broker broker) {
    this.broker = broker;
  }

  @Test
  void malformedRecordsReachTheDeadLetterTopicAsTheyCame() throws Exception {
    broker.createTopic("mixed", 2);
    broker.createTopic("mixed-dead", 1);
    var junk = new ProducerRecord<>("mixed", 1, "key", "not a payment");
    junk.headers().add("trace", "abc".getBytes(UTF_8)).add("empty", null);
    broker.send(
        List.of(
            payment(1).record("mixed", 1),
            junk,
            new ProducerRecord<>("mixed", 1, "gone", null),
            payment(Long.MIN_VALUE).record("mixed", 1),
            new ProducerRecord<>("mixed", 1, null, "x".repeat(1_048_400)),
            payment(2).record("mixed", 1)));

    var env = CLUSTER.environment(SETUP.set(PipelineOptions.GENERIC_TYPES, false));
    var in = bounded(inEventTime("mixed", Payments.watermarks(0))).readWithDeadLetters(env);
    KafkaOutput.to(broker.brokers(), "mixed-dead", "test").writeDeadLetters(in.deadLetters());
    try (Job job = run(in.events())) {
      job.awaitSuccess();
    }

    assertThat(stage.<String>values(OUTCOMES)).containsExactly("1 11", "2 12");
    List<ConsumerRecord<String, String>> dead = broker.settled("mixed-dead");
    assertThat(dead).extracting(r -> header(r, "dead-letter.topic")).containsOnly("mixed");
    assertThat(dead).extracting(r -> header(r, "dead-letter.partition")).containsOnly("1");
    assertThat(dead)
        .extracting(r -> header(r, "dead-letter.offset"))
        .containsExactly("1", "2", "3", "4");
    assertThat(dead).extracting(ConsumerRecord::key).containsExactly("key", "gone", null, null);
    assertThat(dead)
        .extracting(ConsumerRecord::value)
        .containsExactly("not a payment", null, Long.MIN_VALUE + " 0 1 1", null);
    assertThat(header(dead.get(0), "trace")).isEqualTo("abc");
    assertThat(header(dead.get(0), "dead-letter.cause")).contains("NumberFormatException", "not");
    assertThat(header(dead.get(1), "dead-letter.cause")).isEqualTo("the record has no value");
    assertThat(header(dead.get(2), "dead-letter.cause")).isEqualTo("the event has no timestamp");
    assertThat(header(dead.get(3), "dead-letter.too-large")).isEqualTo("true");
  }

  @Test
  void aMalformedRecordFailsAJobThatReadsNoDeadLetters() throws Exception {
    broker.createTopic("strict", 1);
    broker.send(List.of(payment(1).record("strict", 0), new ProducerRecord<>("strict", "junk")));

    var input = bounded(inEventTime("strict", Payments.watermarks(0)));
    try (Job job = run(input.read(CLUSTER.environment(SETUP)))) {
      assertThat(job.awaitFailure())
          .contains("strict, partition 0, offset 1: the record cannot be decoded");
    }
  }

  @Test
  void neitherJunkNorAWildClockNorAnEmptyPartitionStopsOrMovesTheWatermark() throws Exception {
    broker.createTopic("idle", 3);
    long tomorrow = System.currentTimeMillis() + Duration.ofDays(1).toMillis();
    broker.send(
        List.of(
            payment(1).record("idle", 0),
            payment(tomorrow).record("idle", 0),
            payment(3).record("idle", 0)));

    var watermarks = Payments.watermarks(0).withIdleness(Duration.ofMillis(500));
    var in = inEventTime("idle", watermarks).readWithDeadLetters(CLUSTER.environment(SETUP));
    try (Job job = run(in.events());
        var producer = broker.producer(Map.of())) {
      job.await(
          "the first payment, while junk keeps coming",
          () -> {
            producer.send(new ProducerRecord<>("idle", 1, null, "junk")).get();
            return stage.values(OUTCOMES).contains("1 11");
          });
      broker.send(List.of(payment(5).record("idle", 2), payment(7).record("idle", 2)));
      job.await("the later payments", () -> stage.values(OUTCOMES).size() >= 4);
    }

    assertThat(stage.<String>values(OUTCOMES))
        .containsExactlyInAnyOrder("1 11", tomorrow + " REJECTED", "3 12", "5 13");
  }

  @Test
  void arrivalOrderRunsEachCommittedRecordInItsPartitionsOrder() throws Exception {
    broker.createTopic("arrival", 1);
    try (var producer = broker.producer(Map.of("transactional.id", "upstream"))) {
      producer.initTransactions();
      producer.beginTransaction();
      producer.send(payment(666).record("arrival", 0)).get();
      producer.abortTransaction();
      producer.beginTransaction();
      for (long time : List.of(9L, Long.MIN_VALUE, 4L)) {
        producer.send(payment(time).record("arrival", 0)).get();
      }
      producer.commitTransaction();
    }

    var env =
        CLUSTER.environment(SETUP.parallelism(2).set(TspOptions.ORDER, TspOptions.Order.ARRIVAL));
    var input = KafkaInput.inArrivalOrder(broker.brokers(), "arrival", Payments.schema());
    try (Job job = run(input.withParallelism(1).read(env))) {
      job.await("three outcomes", () -> stage.values(OUTCOMES).size() >= 3);
    }

    assertThat(stage.<String>values(OUTCOMES))
        .containsExactlyInAnyOrder("9 11", Long.MIN_VALUE + " 12", "4 13");
  }

  @Test
  void recordsDeletedBeforeTheyWereReadFailTheJobUntilItIsToldToSkipThem() throws Exception {
    broker.createTopic("gap", 1);
    broker.send(List.of(payment(1).record("gap", 0), payment(2).record("gap", 0)));
    KafkaInput<Payment> input = inEventTime("gap", Payments.watermarks(0));
    String savepoint;
    try (Job job = run(input.read(CLUSTER.environment(SETUP)))) {
      job.await("the first outcome", () -> !stage.values(OUTCOMES).isEmpty());
      savepoint = job.stopWithSavepoint();
    }
    broker.send(Stream.of(3, 4, 5).map(time -> payment(time).record("gap", 0)).toList());
    try (Admin admin = broker.admin()) {
      var lost = Map.of(new TopicPartition("gap", 0), RecordsToDelete.beforeOffset(3));
      admin.deleteRecords(lost).all().get();
    }

    try (Job job = run(input.read(CLUSTER.environment(SETUP.from(savepoint))))) {
      assertThat(job.awaitFailure()).contains("OffsetOutOfRangeException", "gap-0");
    }
    var skipping = input.startingAt(OffsetsInitializer.earliest());
    try (Job job = run(skipping.read(CLUSTER.environment(SETUP.from(savepoint))))) {
      job.await("the outcomes", () -> stage.values(OUTCOMES).size() >= 3);
    }
    assertThat(stage.<String>values(OUTCOMES)).containsExactly("1 11", "2 12", "4 13");
  }

  private KafkaInput<Payment> inEventTime(String topic, WatermarkStrategy<Payment> watermarks) {
    return KafkaInput.inEventTime(
        broker.brokers(), topic, Payments.schema(), watermarks, Duration.ofMinutes(5));
  }

  private Job run(DataStream<Payment> payments) throws Exception {
    var pay = Payments.function(stage);
    var bank = TransactionalOperator.builder("bank").tables(Payments.ACCOUNTS).input(payments, pay);
    stage.sink(OUTCOMES, bank.build().outcomes(pay).map(Payments::line));
    return CLUSTER.submit(payments.getExecutionEnvironment());
  }

  private static KafkaInput<Payment> bounded(KafkaInput<Payment> input) {
    return input.endingAt(OffsetsInitializer.latest());
  }

  private static Payment payment(long time) {
    return new Payment(time, 0, 1, 1);
  }

  private static String header(ConsumerRecord<?, ?> record, String name) {
    return new String(record.headers().lastHeader(name).value(), UTF_8);
  }
}

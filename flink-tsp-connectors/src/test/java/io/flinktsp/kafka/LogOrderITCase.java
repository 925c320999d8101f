package io.flinktsp.kafka;

import static java.nio.charset.StandardCharsets.UTF_8;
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
import java.util.ArrayList;
import java.util.Comparator;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Properties;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.atomic.AtomicLong;
import org.apache.flink.api.common.ExecutionConfig;
import org.apache.flink.api.common.serialization.SerializationSchema;
import org.apache.flink.api.common.serialization.SimpleStringSchema;
import org.apache.flink.api.common.serialization.TypeInformationSerializationSchema;
import org.apache.flink.api.common.typeinfo.TypeInformation;
import org.apache.flink.api.common.typeinfo.Types;
import org.apache.flink.connector.kafka.source.enumerator.initializer.OffsetsInitializer;
import org.apache.flink.connector.kafka.source.reader.deserializer.KafkaRecordDeserializationSchema;
import org.apache.flink.streaming.api.datastream.DataStream;
import org.apache.flink.streaming.api.environment.StreamExecutionEnvironment;
import org.apache.kafka.clients.admin.NewPartitions;
import org.apache.kafka.clients.consumer.ConsumerRecord;
import org.apache.kafka.clients.producer.ProducerRecord;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.ExtendWith;

/** Log order and early answers, through a real broker. */
@ExtendWith(SharedBroker.class)
class LogOrderITCase {
  @AutoClose private static final Cluster CLUSTER = new Cluster(3, 1);

  /** Turns a hang into a failure. No test comes near it. */
  private static final Duration PATIENCE = Duration.ofMinutes(2);

  private static final Table<String, Long> HASHES =
      Table.of("hashes", String.class, Long.class).withDefault(0L);
  private static final ConsistentRead<Long> ALL =
      ConsistentRead.scan("all", Types.LONG).over(HASHES, (key, hash) -> hash);
  private static final AtomicLong OUTSIDE = new AtomicLong();

  @Test
  void answersEqualASerialRunOfTheLogThroughFailuresARescaleAndADrain(Broker broker)
      throws Exception {
    broker.createLog("left", 3);
    broker.createLog("right", 1);
    broker.createLog("asked", 2);
    for (String topic : List.of("early", "final", "read")) {
      broker.createTopic(topic, 2);
    }
    Map<String, CompletableFuture<Outcome<String, Long>>> answers = new HashMap<>();
    try (Stage stage = new Stage();
        var left = connect(broker, fold("left", stage), "left", "early");
        var right = connect(broker, fold("right", stage), "right", "early");
        var reads =
            ReadClient.connect(
                broker.brokers(), "asked", "read", schema(Reading.type(Types.LONG)))) {
      Setup setup = Setup.on(Backend.HEAP).restarts(1);
      String savepoint = null;
      for (int run = 1; run <= 3; run++) {
        Setup sized = setup.parallelism(4 - run).set(TspOptions.SHARDS, run);
        stage.arm(Stage.Place.STATE_ACCESS, 150);
        try (Job job =
            CLUSTER.submit(job(broker, stage, savepoint == null ? sized : sized.from(savepoint)))) {
          for (int at = 0; at < 300; at++) {
            String id = run + "/" + at;
            answers.put(id, (at % 3 == 0 ? right : left).submit(id, PATIENCE));
            if (at % 50 == 49) {
              job.await("an answer", answers.get(id)::isDone);
            }
          }
          job.await(
              "all answers", () -> answers.values().stream().allMatch(CompletableFuture::isDone));
          assertThat(stage.isArmed()).isFalse();
          assertThat(left.submit("1/1", PATIENCE).get().first().result())
              .isEqualTo(answers.get("1/1").get().first().result());
          assertThat(reads.read(PATIENCE).get()).hasSize(4);
          savepoint = run == 2 ? job.drain() : job.stopWithSavepoint();
        }
      }
      assertThat(left.changedAnswers() + right.changedAnswers()).isZero();
    }

    Map<String, Long> serial = serialRun(broker, "left", "right");
    assertThat(serial).hasSize(900);
    for (var answer : answers.entrySet()) {
      assertThat(answer.getValue().get().first().result())
          .as(answer.getKey())
          .isEqualTo(serial.get(answer.getKey()));
    }
    assertThat(
            broker.settled("final").stream()
                .map(ConsumerRecord::value)
                .filter(line -> !line.endsWith("null")))
        .containsExactlyInAnyOrderElementsOf(
            serial.entrySet().stream().map(each -> each.getKey() + " " + each.getValue()).toList());
  }

  @Test
  void aReplayThatDecidesOtherwiseRaisesTheAlarm(Broker broker) throws Exception {
    broker.createLog("dice", 1);
    broker.createTopic("throws", 1);
    var dice =
        TransactionFunction.named("dice", String.class)
            .preProcess((id, keys) -> {})
            .idempotent(id -> id, id -> id, Duration.ofDays(1))
            .procedure(Types.LONG, (id, tx) -> OUTSIDE.incrementAndGet());
    try (var client = connect(broker, dice, "dice", "throws")) {
      var answer = client.submit("only", PATIENCE);
      for (int run = 0; run < 2; run++) {
        StreamExecutionEnvironment env = CLUSTER.environment(Setup.on(Backend.HEAP));
        var operator =
            TransactionalOperator.builder("dice")
                .tables(HASHES)
                .input(input(broker, "dice").read(env), dice)
                .build();
        KafkaOutput.to(broker.brokers(), "throws", "dice")
            .writeEarly(operator.outcomes(dice), outcome -> null, schema(dice.outputType()));
        long expected = run;
        try (Job job = CLUSTER.submit(env)) {
          job.await(
              "the answer or the alarm",
              () -> answer.isDone() && client.changedAnswers() == expected);
          job.cancel();
        }
      }
      assertThat(answer.get().result()).isEqualTo(OUTSIDE.get() - 1);
    }
  }

  @Test
  void aTimerFiresThoughNothingFollows(Broker broker) throws Exception {
    broker.createLog("alarms", 2);
    broker.createTopic("rung", 1);
    broker.send(List.of(new ProducerRecord<>("alarms", "wake")));
    var ring =
        TransactionFunction.named("ring", String.class)
            .preProcess((name, keys) -> {})
            .procedure((name, tx) -> {});
    var set =
        TransactionFunction.named("set", String.class)
            .preProcess((name, keys) -> {})
            .schedules(ring, Duration.ofSeconds(1))
            .procedure((name, tx) -> tx.schedule(ring, name, Duration.ofMillis(1_500)));
    StreamExecutionEnvironment env = CLUSTER.environment(Setup.on(Backend.HEAP));
    var operator =
        TransactionalOperator.builder("clock")
            .tables(HASHES)
            .input(input(broker, "alarms").read(env), set)
            .build();
    KafkaOutput.to(broker.brokers(), "rung", "clock")
        .writeEarly(
            operator.outcomes(ring),
            outcome -> null,
            outcome -> Long.toString(outcome.timestamp()).getBytes(UTF_8));

    try (Job job = CLUSTER.submit(env)) {
      job.await("the timer", () -> !broker.committed("rung").isEmpty());
      job.cancel();
    }

    long sent =
        broker.committed("alarms").stream()
            .filter(record -> !KafkaLog.isTick(record))
            .findFirst()
            .orElseThrow()
            .timestamp();
    assertThat(broker.committed("rung"))
        .map(ConsumerRecord::value)
        .containsExactly(Long.toString(sent + 1_500));
  }

  @Test
  void aTopicWithProducersTimesOrWithNewPartitionsIsRefused(Broker broker) throws Exception {
    broker.createTopic("plain", 1);
    broker.createLog("grown", 1);
    broker.send(List.of(new ProducerRecord<>("grown", "first")));
    try (Stage stage = new Stage()) {
      try (Job job = CLUSTER.submit(reading(broker, "plain", stage, Setup.on(Backend.HEAP)))) {
        assertThat(job.awaitFailure())
            .contains("message.timestamp.type is CreateTime", "Set it to LogAppendTime");
      }
      String savepoint;
      try (Job job = CLUSTER.submit(reading(broker, "grown", stage, Setup.on(Backend.HEAP)))) {
        job.await("an outcome", () -> !stage.values("outcomes").isEmpty());
        savepoint = job.stopWithSavepoint();
      }
      try (var admin = broker.admin()) {
        admin.createPartitions(Map.of("grown", NewPartitions.increaseTo(2))).all().get();
        Broker.await(
            "the partition",
            () ->
                admin
                        .describeTopics(List.of("grown"))
                        .allTopicNames()
                        .get()
                        .get("grown")
                        .partitions()
                        .size()
                    == 2);
      }
      try (Job job =
          CLUSTER.submit(reading(broker, "grown", stage, Setup.on(Backend.HEAP).from(savepoint)))) {
        assertThat(job.awaitFailure()).contains("it had 1 partitions and now has 2");
      }
    }
  }

  @Test
  void eachSetUpInWhichAnAnswerCouldChangeIsRefused(Broker broker) {
    try (Stage stage = new Stage()) {
      var fold = fold("fold", stage);
      StreamExecutionEnvironment env = CLUSTER.environment(Setup.on(Backend.HEAP));
      DataStream<String> log = input(broker, "any").read(env);
      var builder = TransactionalOperator.builder("refused").tables(HASHES).input(log, fold);
      assertThatThrownBy(builder.input(env.fromData("x"), fold("other", stage))::build)
          .hasMessageContaining("the input of 'other' does not");
      assertThatThrownBy(builder.input(log, fold("other", stage))::build)
          .hasMessageContaining("one topic as two inputs");
      assertThatThrownBy(builder.set(TspOptions.ORDER, TspOptions.Order.ARRIVAL)::build)
          .hasMessageContaining("tsp.order is ARRIVAL");
      assertThatThrownBy(builder.set(TspOptions.QUIET_WAIT, PATIENCE)::build)
          .hasMessageContaining("tsp.quiet-wait");
      assertThatThrownBy(builder.set(TspOptions.RUN_LATE_EVENTS, true)::build)
          .hasMessageContaining("tsp.run-late-events");
      assertThatThrownBy(builder.set(TspOptions.FRONTIER_RESET, 0L)::build)
          .hasMessageContaining("tsp.frontier-reset");
      assertThatThrownBy(() -> input(broker, "any").startingAt(OffsetsInitializer.latest()))
          .hasMessageContaining("Leave out startingAt");
      assertThatThrownBy(() -> input(broker, "any").endingAt(OffsetsInitializer.latest()))
          .hasMessageContaining("Leave out endingAt");
      var filtered =
          TransactionalOperator.builder("filtered")
              .tables(HASHES)
              .input(log.filter(id -> true), fold)
              .build();
      assertThatThrownBy(
              () ->
                  KafkaOutput.to(broker.brokers(), "any", "any")
                      .writeEarly(filtered.outcomes(fold), outcome -> null, outcome -> null))
          .hasMessageContaining("could change in a replay");
    }
    Map<String, String> sound =
        Map.of(
            "message.timestamp.type",
            "LogAppendTime",
            "cleanup.policy",
            "delete",
            "unclean.leader.election.enable",
            "false",
            "min.insync.replicas",
            "2");
    Map.of(
            "cleanup.policy",
            "compact,delete",
            "unclean.leader.election.enable",
            "true",
            "min.insync.replicas",
            "1")
        .forEach(
            (key, value) ->
                assertThatThrownBy(
                        () ->
                            new KafkaLog(new Properties(), "t")
                                .check(asked -> asked.equals(key) ? value : sound.get(asked), 3))
                    .hasMessageContaining(key));
  }

  @Test
  void aPartitionsTimeOutlastsARestoreAndAClockThatFalls(Broker broker) throws Exception {
    broker.createLog("falling", 1);
    try (Stage stage = new Stage()) {
      broker.setClockError(Duration.ofSeconds(8));
      broker.send(List.of(new ProducerRecord<>("falling", "ahead")));
      String savepoint;
      try (Job job = CLUSTER.submit(reading(broker, "falling", stage, Setup.on(Backend.HEAP)))) {
        job.await("an outcome", () -> !stage.values("outcomes").isEmpty());
        broker.setClockError(Duration.ZERO);
        // The job reads on to a tick that has the lower time, so only its state knows the higher.
        job.await(
            "two lower ticks",
            () ->
                broker.committed("falling").stream()
                        .filter(record -> record.timestamp() < System.currentTimeMillis())
                        .count()
                    > 1);
        savepoint = job.stopWithSavepoint();
      }
      broker.send(List.of(new ProducerRecord<>("falling", "behind")));
      try (Job job =
          CLUSTER.submit(
              reading(broker, "falling", stage, Setup.on(Backend.HEAP).from(savepoint)))) {
        job.await("another outcome", () -> stage.values("outcomes").size() > 1);
        job.cancel();
      }

      Map<String, Long> serial = serialRun(broker, "falling");
      assertThat(stage.<Outcome<String, Long>>values("outcomes"))
          .map(Outcome::result)
          .containsExactly(serial.get("ahead"), serial.get("behind"));
    } finally {
      broker.setClockError(Duration.ZERO);
    }
  }

  /** Folds each id into one of three hashes, so that any other order gives other results. */
  private static TransactionFunction<String, Outcome<String, Long>> fold(String name, Stage stage) {
    return TransactionFunction.named(name, String.class)
        .preProcess((id, keys) -> keys.write(HASHES, keyOf(id)).orderBy(id.hashCode()))
        .idempotent(id -> id, id -> id, Duration.ofDays(1))
        .procedure(
            Types.LONG,
            (id, tx) -> {
              stage.pass(Stage.Place.STATE_ACCESS);
              tx.put(
                  HASHES,
                  keyOf(id),
                  tx.get(HASHES, keyOf(id)) * 31 + id.hashCode() + tx.timestamp());
              return tx.get(HASHES, keyOf(id));
            });
  }

  private static String keyOf(String id) {
    return "key " + Math.floorMod(id.hashCode() / 7, 3);
  }

  private static Map<String, Long> serialRun(Broker broker, String... topics) throws Exception {
    record Entry(long time, String topic, int partition, long offset, String id) {}
    List<Entry> entries = new ArrayList<>();
    for (String topic : topics) {
      Map<Integer, Long> times = new HashMap<>();
      for (ConsumerRecord<String, String> record : broker.committed(topic)) {
        long time = times.merge(record.partition(), record.timestamp(), Math::max);
        if (!record.value().isEmpty()) {
          entries.add(new Entry(time, topic, record.partition(), record.offset(), record.value()));
        }
      }
    }
    entries.sort(
        Comparator.comparing(Entry::time)
            .thenComparing(Entry::topic)
            .thenComparing(Entry::partition)
            .thenComparing(Entry::offset));
    Map<String, Long> hashes = new HashMap<>();
    Map<String, Long> results = new HashMap<>();
    for (Entry entry : entries) {
      results.computeIfAbsent(
          entry.id,
          id ->
              hashes.compute(
                  keyOf(id),
                  (key, hash) -> (hash == null ? 0 : hash) * 31 + id.hashCode() + entry.time));
    }
    return results;
  }

  private static StreamExecutionEnvironment job(Broker broker, Stage stage, Setup setup) {
    StreamExecutionEnvironment env = CLUSTER.environment(setup);
    var left = fold("left", stage);
    var right = fold("right", stage);
    TransactionalOperator operator =
        TransactionalOperator.builder("folds")
            .tables(HASHES)
            .input(input(broker, "right").read(env), right)
            .input(input(broker, "left").read(env), left)
            .requests(input(broker, "asked").read(env), ALL)
            .build();
    DataStream<Outcome<String, Long>> outcomes = operator.allOutcomes(left, right);
    SerializationSchema<Outcome<String, Long>> line =
        outcome -> (outcome.event() + " " + outcome.result()).getBytes(UTF_8);
    KafkaOutput.to(broker.brokers(), "early", "folds")
        .writeEarly(outcomes, outcome -> null, schema(left.outputType()));
    KafkaOutput.to(broker.brokers(), "final", "folds").write(outcomes, outcome -> null, line);
    KafkaOutput.to(broker.brokers(), "read", "folds")
        .writeEarly(operator.readings(ALL), reading -> null, schema(Reading.type(Types.LONG)));
    return env;
  }

  private static StreamExecutionEnvironment reading(
      Broker broker, String topic, Stage stage, Setup setup) {
    StreamExecutionEnvironment env = CLUSTER.environment(setup);
    var fold = fold("fold", stage);
    stage.sink(
        "outcomes",
        TransactionalOperator.builder("one")
            .tables(HASHES)
            .input(input(broker, topic).read(env), fold)
            .build()
            .outcomes(fold));
    return env;
  }

  private static KafkaInput<String> input(Broker broker, String topic) {
    return KafkaInput.inLogOrder(
        broker.brokers(),
        topic,
        KafkaRecordDeserializationSchema.valueOnly(new SimpleStringSchema()));
  }

  private static TransactionClient<String, Long> connect(
      Broker broker,
      TransactionFunction<String, Outcome<String, Long>> function,
      String requests,
      String answers) {
    return TransactionClient.connect(
        broker.brokers(),
        function,
        requests,
        new SimpleStringSchema(),
        answers,
        schema(function.outputType()));
  }

  private static <T> TypeInformationSerializationSchema<T> schema(TypeInformation<T> type) {
    return new TypeInformationSerializationSchema<>(type, new ExecutionConfig());
  }
}

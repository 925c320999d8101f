package io.flinktsp.kafka;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import io.flinktsp.cluster.Cluster;
import io.flinktsp.cluster.Job;
import io.flinktsp.cluster.Setup;
import java.time.Duration;
import java.util.Map;
import java.util.Objects;
import org.apache.flink.api.common.serialization.SimpleStringSchema;
import org.apache.kafka.clients.admin.NewTopic;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.ExtendWith;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** Records that the producer or the topic would refuse. */
@ExtendWith(SharedBroker.class)
class LargeRecordsITCase {
  @AutoClose private static final Cluster CLUSTER = new Cluster(1, 1);

  private final Broker broker;

  LargeRecordsITCase(Broker broker) {
    this.broker = broker;
  }

  @ParameterizedTest(name = "{0}")
  @CsvSource({
    "over-the-producers-limit, 2000000, none, 1, 1200000, false",
    "over-the-topics-limit, 10000, none, 1, 30000, false",
    "with-a-large-key, 10000, none, 30000, 30000, false",
    "just-within-the-limit, 10000, none, 1, 9900, true",
    "within-the-limit-once-compressed, 10000, gzip, 1, 30000, true"
  })
  void aLargeRecordArrivesWholeOrInPartsAndTheJobGoesOn(
      String topic,
      String topicLimit,
      String compression,
      int keyBytes,
      int valueBytes,
      boolean whole)
      throws Exception {
    broker.create(
        new NewTopic(topic, 1, (short) 1).configs(Map.of("max.message.bytes", topicLimit)));
    String large = "0123456789".repeat(valueBytes / 10);
    var env = CLUSTER.environment(Setup.on(Setup.Backend.HEAP));
    KafkaOutput.to(broker.brokers().with("compression.type", compression), topic, "large")
        .write(
            env.fromData(large, "next"),
            value -> new byte[value.length() > 4 ? keyBytes : 1],
            Payments.text());
    try (Job job = CLUSTER.submit(env)) {
      job.awaitSuccess();
    }
    var records = broker.settled(topic);
    assertThat(records.size() == 2).isEqualTo(whole);
    assertThat(records).filteredOn(Parts::isPart).allMatch(part -> part.value().isEmpty());
    Parts parts = new Parts();
    assertThat(
            records.stream()
                .map(
                    record ->
                        Parts.isPart(record) ? parts.join(record) : record.value().getBytes(UTF_8))
                .filter(Objects::nonNull)
                .map(value -> new String(value, UTF_8)))
        .containsExactly(large, "next");
  }

  @Test
  void aClientJoinsThePartsOfItsAnswer() throws Exception {
    broker.createTopic("asked", 1);
    broker.create(
        new NewTopic("answered", 3, (short) 1).configs(Map.of("max.message.bytes", "50000")));
    String answer = "q" + "x".repeat(400_000);
    try (var exchange =
        new Exchange<>(
            broker.brokers(),
            "asked",
            "answered",
            new SimpleStringSchema(),
            text -> text.substring(0, 1),
            early -> {})) {
      var future = exchange.ask("q", new byte[0], Duration.ofMinutes(2), () -> text -> text);
      var env = CLUSTER.environment(Setup.on(Setup.Backend.HEAP));
      KafkaOutput.to(broker.brokers(), "answered", "large")
          .write(env.fromData(answer), value -> null, Payments.text());
      try (Job job = CLUSTER.submit(env)) {
        job.awaitSuccess();
      }
      assertThat(future.get()).isEqualTo(answer);
    }
  }
}

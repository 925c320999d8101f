package io.flinktsp.kafka;

import static org.assertj.core.api.Assertions.assertThat;

import io.flinktsp.api.Change;
import io.flinktsp.cluster.Cluster;
import io.flinktsp.cluster.Job;
import io.flinktsp.cluster.Setup;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Random;
import org.apache.flink.api.common.typeinfo.Types;
import org.apache.kafka.clients.consumer.ConsumerRecord;
import org.apache.kafka.clients.producer.ProducerRecord;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.ExtendWith;

@ExtendWith(SharedBroker.class)
class CompactedTopicITCase {
  private static final String TOPIC = "compacted";
  private static final int PARTITIONS = 2;
  private static final String FILLER = "filler";

  @AutoClose private static final Cluster CLUSTER = new Cluster(1, 3);

  @Test
  void whatCompactionLeavesIsTheTable(Broker broker) throws Exception {
    Random random = new Random(3);
    Map<String, String> table = new HashMap<>();
    List<Change<String, String>> changes = new ArrayList<>();
    for (int time = 0; time < 5000; time++) {
      String key = "key " + random.nextInt(50);
      String after = table.containsKey(key) && random.nextBoolean() ? null : "value " + time;
      String before = after == null ? table.remove(key) : table.put(key, after);
      changes.add(Change.of(key, before, after, time, 0, true, 1));
    }
    assertThat(table).hasSizeBetween(1, 49);

    broker.createCompactedTopic(TOPIC, PARTITIONS);
    var env = CLUSTER.environment(Setup.on(Setup.Backend.HEAP).parallelism(3));
    KafkaOutput.to(broker.brokers(), TOPIC, "test")
        .writeChanges(
            env.fromData(changes, Change.type(Types.STRING, Types.STRING)),
            Payments.text(),
            Payments.text());
    try (Job job = CLUSTER.submit(env)) {
      job.awaitSuccess();
    }

    Broker.await(
        "one record for each key",
        () -> {
          for (int partition = 0; partition < PARTITIONS; partition++) {
            broker.send(List.of(new ProducerRecord<>(TOPIC, partition, FILLER, "")));
          }
          return rows(broker).size() == 50;
        });
    assertThat(rows(broker).stream().filter(row -> row.value() != null))
        .map(row -> Map.entry(row.key(), row.value()))
        .containsExactlyInAnyOrderElementsOf(table.entrySet());
  }

  private static List<ConsumerRecord<String, String>> rows(Broker broker) throws Exception {
    return broker.settled(TOPIC).stream().filter(row -> !row.key().equals(FILLER)).toList();
  }
}

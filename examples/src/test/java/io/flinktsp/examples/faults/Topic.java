package io.flinktsp.examples.faults;

import io.flinktsp.examples.processes.ProcessBroker;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.stream.IntStream;
import org.apache.kafka.clients.admin.Admin;
import org.apache.kafka.clients.admin.NewTopic;
import org.apache.kafka.clients.consumer.KafkaConsumer;
import org.apache.kafka.common.TopicPartition;
import org.apache.kafka.common.serialization.StringDeserializer;

/** The Kafka topic to which one run writes its lines. */
record Topic(ProcessBroker broker, String name) {
  private static final int PARTITIONS = 2;

  /** By then the broker has aborted any transaction that its producer has left open. */
  private static final Duration PATIENCE = MixJob.TRANSACTION_TIMEOUT.plusMinutes(1);

  static Topic create(ProcessBroker broker, String name) throws Exception {
    Topic topic = new Topic(broker, name);
    try (Admin admin = topic.admin()) {
      admin.createTopics(List.of(new NewTopic(name, PARTITIONS, (short) 1))).all().get();
    }
    return topic;
  }

  /**
   * Returns what a consumer of committed records sees, once it has got past all that was written.
   * Until then an open transaction could still add records.
   */
  List<String> committedLines() {
    List<TopicPartition> partitions =
        IntStream.range(0, PARTITIONS).mapToObj(index -> new TopicPartition(name, index)).toList();
    List<String> lines = new ArrayList<>();
    Instant deadline = Instant.now().plus(PATIENCE);
    try (var all = consumer("read_uncommitted");
        var committed = consumer("read_committed")) {
      Map<TopicPartition, Long> ends = all.endOffsets(partitions);
      if (!committed.endOffsets(partitions).equals(ends)) {
        System.out.println("A transaction on " + name + " is still open. Waiting for it to end.");
      }
      committed.assign(partitions);
      committed.seekToBeginning(partitions);
      while (partitions.stream().anyMatch(each -> committed.position(each) < ends.get(each))) {
        if (Instant.now().isAfter(deadline)) {
          throw new AssertionError("A transaction on " + name + " has stayed open");
        }
        committed.poll(Duration.ofMillis(100)).forEach(record -> lines.add(record.value()));
      }
    }
    return lines;
  }

  /** A broker that was killed reads all its topics as it starts, so old ones would slow it. */
  void delete() throws Exception {
    try (Admin admin = admin()) {
      admin.deleteTopics(List.of(name)).all().get();
    }
  }

  private Admin admin() {
    return Admin.create(Map.<String, Object>of("bootstrap.servers", broker.address()));
  }

  private KafkaConsumer<String, String> consumer(String isolation) {
    return new KafkaConsumer<>(
        Map.<String, Object>of("bootstrap.servers", broker.address(), "isolation.level", isolation),
        new StringDeserializer(),
        new StringDeserializer());
  }
}

package io.flinktsp.kafka;

import static java.util.Objects.requireNonNull;

import io.flinktsp.internal.flink.Log;
import java.util.List;
import java.util.Properties;
import java.util.concurrent.ExecutionException;
import java.util.function.UnaryOperator;
import org.apache.kafka.clients.admin.Admin;
import org.apache.kafka.clients.admin.Config;
import org.apache.kafka.clients.admin.TopicDescription;
import org.apache.kafka.clients.consumer.ConsumerRecord;
import org.apache.kafka.clients.producer.ProducerRecord;
import org.apache.kafka.common.config.ConfigResource;
import org.apache.kafka.common.config.TopicConfig;
import org.apache.kafka.common.record.TimestampType;

/** A topic that is read in log order. */
record KafkaLog(Properties properties, String name) implements Log {
  private static final String TICK = "tsp.tick";

  static boolean isTick(ConsumerRecord<?, ?> record) {
    return record.headers().lastHeader(TICK) != null;
  }

  ProducerRecord<byte[], byte[]> tick(int partition) {
    ProducerRecord<byte[], byte[]> tick = new ProducerRecord<>(name, partition, null, new byte[0]);
    tick.headers().add(TICK, new byte[0]);
    return tick;
  }

  @Override
  public Ticker startTicker(boolean keepsTime) {
    return new TopicTicker(this, keepsTime);
  }

  /**
   * Asks the brokers for the number of partitions.
   *
   * @throws IllegalStateException if the topic's settings would let a replay read something else
   * @throws ExecutionException if the brokers do not answer
   */
  int checkedPartitions() throws ExecutionException {
    ConfigResource resource = new ConfigResource(ConfigResource.Type.TOPIC, name);
    try (Admin admin = Admin.create(properties)) {
      TopicDescription topic =
          Admins.await(
              requireNonNull(admin.describeTopics(List.of(name)).topicNameValues().get(name)));
      Config config =
          Admins.await(
              requireNonNull(admin.describeConfigs(List.of(resource)).values().get(resource)));
      check(
          key -> config.get(key).value(),
          topic.partitions().stream()
              .mapToInt(partition -> partition.replicas().size())
              .max()
              .orElse(1));
      return topic.partitions().size();
    }
  }

  void check(UnaryOperator<String> settings, int replicas) {
    require(
        settings,
        TopicConfig.MESSAGE_TIMESTAMP_TYPE_CONFIG,
        TimestampType.LOG_APPEND_TIME.name,
        "any producer's clock could move time");
    require(
        settings,
        TopicConfig.CLEANUP_POLICY_CONFIG,
        TopicConfig.CLEANUP_POLICY_DELETE,
        "a replay would miss records");
    require(
        settings,
        TopicConfig.UNCLEAN_LEADER_ELECTION_ENABLE_CONFIG,
        "false",
        "a new leader may lack records that were read");
    if (replicas > 1
        && Integer.parseInt(settings.apply(TopicConfig.MIN_IN_SYNC_REPLICAS_CONFIG)) < 2) {
      throw refusal(
          "a record may be read while only one broker has it. Set its %s to 2 or more."
              .formatted(TopicConfig.MIN_IN_SYNC_REPLICAS_CONFIG));
    }
  }

  IllegalStateException refusal(String reason) {
    return new IllegalStateException(
        "Topic '%s' cannot be read in log order: %s".formatted(name, reason));
  }

  private void require(
      UnaryOperator<String> settings, String key, String wanted, String otherwise) {
    String found = settings.apply(key);
    if (!found.equalsIgnoreCase(wanted)) {
      throw refusal("its %s is %s, so %s. Set it to %s.".formatted(key, found, otherwise, wanted));
    }
  }
}

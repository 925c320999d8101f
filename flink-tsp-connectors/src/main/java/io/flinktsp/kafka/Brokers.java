package io.flinktsp.kafka;

import static java.util.Objects.requireNonNull;

import java.util.HashMap;
import java.util.Map;
import java.util.Properties;
import javax.annotation.CheckReturnValue;
import org.apache.kafka.clients.CommonClientConfigs;
import org.apache.kafka.clients.consumer.ConsumerConfig;
import org.apache.kafka.clients.producer.ProducerConfig;

/** A Kafka cluster, and the properties of its clients. Immutable. */
public final class Brokers {
  /** What a user's value would break. */
  private static final Map<String, String> RESERVED =
      Map.of(
          CommonClientConfigs.BOOTSTRAP_SERVERS_CONFIG,
          "give the addresses to Brokers.at",
          ConsumerConfig.ISOLATION_LEVEL_CONFIG,
          "inputs read only what was committed",
          ConsumerConfig.AUTO_OFFSET_RESET_CONFIG,
          "Flink takes it from the offsets given to KafkaInput.startingAt",
          ProducerConfig.TRANSACTIONAL_ID_CONFIG,
          "Flink makes the ids from the prefix given to KafkaOutput.to",
          ProducerConfig.PARTITIONER_IGNORE_KEYS_CONFIG,
          "the records of one key must stay in one partition");

  private final Map<String, String> properties;

  private Brokers(Map<String, String> properties) {
    this.properties = Map.copyOf(properties);
  }

  /** Names a cluster by some of its brokers, as {@code HOST:PORT} with commas between them. */
  public static Brokers at(String bootstrapServers) {
    return new Brokers(
        Map.of(
            CommonClientConfigs.BOOTSTRAP_SERVERS_CONFIG,
            requireText(bootstrapServers, "bootstrapServers")));
  }

  /**
   * Sets a property of Kafka's consumers and producers, or of Flink's connector. Each ignores those
   * that it does not know.
   *
   * @throws IllegalArgumentException if the guarantees depend on the property
   */
  @CheckReturnValue
  public Brokers with(String name, String value) {
    String reason = RESERVED.get(name);
    if (reason != null) {
      throw new IllegalArgumentException(name + " cannot be set: " + reason);
    }
    Map<String, String> more = new HashMap<>(properties);
    more.put(name, value);
    return new Brokers(more);
  }

  /** Returns a copy of the properties, addresses included, for a client of your own. */
  public Properties properties() {
    Properties copy = new Properties();
    copy.putAll(properties);
    return copy;
  }

  static String requireText(String value, String name) {
    if (requireNonNull(value, name).isBlank()) {
      throw new IllegalArgumentException(name + " is empty");
    }
    return value;
  }
}

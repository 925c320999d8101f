package io.flinktsp.examples.ledger;

import static java.util.Objects.requireNonNull;

import io.flinktsp.kafka.Brokers;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Properties;
import java.util.Set;
import java.util.concurrent.ExecutionException;
import org.apache.kafka.clients.admin.Admin;
import org.apache.kafka.clients.admin.AdminClientConfig;
import org.apache.kafka.clients.admin.OffsetSpec;
import org.apache.kafka.clients.admin.TopicDescription;
import org.apache.kafka.common.TopicPartition;
import org.apache.kafka.common.config.ConfigResource;
import org.apache.kafka.common.config.TopicConfig;
import org.apache.kafka.common.errors.TimeoutException;
import org.apache.kafka.common.errors.UnknownTopicOrPartitionException;

/** Finds every reason in the topics not to run, before anything is written. */
final class TopicCheck {
  private static final String TIMEOUT_MILLIS = "30000";

  private final Admin admin;

  private TopicCheck(Admin admin) {
    this.admin = admin;
  }

  static void run(Brokers brokers, TopicOptions options, boolean resumes)
      throws ExecutionException, InterruptedException {
    if (Set.copyOf(options.topics()).size() < options.topics().size()) {
      throw new IllegalArgumentException("the topics must all differ, but are " + options.topics());
    }
    Properties properties = brokers.properties();
    properties.putIfAbsent(AdminClientConfig.DEFAULT_API_TIMEOUT_MS_CONFIG, TIMEOUT_MILLIS);
    try (Admin admin = Admin.create(properties)) {
      TopicCheck check = new TopicCheck(admin);
      for (String topic : options.topics()) {
        check.describe(topic);
      }
      if (options.balances != null && !check.isOnlyCompacted(options.balances)) {
        throw new IllegalArgumentException(
            "the topic %s would forget balances. Set its cleanup.policy to compact"
                .formatted(options.balances));
      }
      if (!resumes && check.hasRecords(options.outcomes)) {
        throw new IllegalArgumentException(
            "the topic %s is already in use. Give an empty one, or resume the run that wrote it"
                .formatted(options.outcomes));
      }
    } catch (ExecutionException e) {
      if (e.getCause() instanceof TimeoutException) {
        throw new IllegalArgumentException("no broker answers at " + options.servers, e);
      }
      throw e;
    }
  }

  private TopicDescription describe(String topic) throws ExecutionException, InterruptedException {
    try {
      return requireNonNull(admin.describeTopics(List.of(topic)).allTopicNames().get().get(topic));
    } catch (ExecutionException e) {
      if (e.getCause() instanceof UnknownTopicOrPartitionException) {
        throw new IllegalArgumentException("the topic " + topic + " does not exist", e);
      }
      throw e;
    }
  }

  private boolean isOnlyCompacted(String topic) throws ExecutionException, InterruptedException {
    var resource = new ConfigResource(ConfigResource.Type.TOPIC, topic);
    return admin.describeConfigs(List.of(resource)).all().get().values().stream()
        .map(config -> config.get(TopicConfig.CLEANUP_POLICY_CONFIG).value())
        .allMatch(TopicConfig.CLEANUP_POLICY_COMPACT::equals);
  }

  private boolean hasRecords(String topic) throws ExecutionException, InterruptedException {
    return sumOfOffsets(topic, OffsetSpec.latest()) > sumOfOffsets(topic, OffsetSpec.earliest());
  }

  private long sumOfOffsets(String topic, OffsetSpec which)
      throws ExecutionException, InterruptedException {
    Map<TopicPartition, OffsetSpec> wanted = new HashMap<>();
    describe(topic)
        .partitions()
        .forEach(info -> wanted.put(new TopicPartition(topic, info.partition()), which));
    return admin.listOffsets(wanted).all().get().values().stream()
        .mapToLong(info -> info.offset())
        .sum();
  }
}

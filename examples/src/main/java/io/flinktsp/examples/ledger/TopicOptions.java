package io.flinktsp.examples.ledger;

import io.flinktsp.kafka.Brokers;
import java.io.IOException;
import java.io.Reader;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.Objects;
import java.util.Properties;
import java.util.stream.Stream;
import org.apache.flink.util.TimeUtils;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.ITypeConverter;
import picocli.CommandLine.Option;
import picocli.CommandLine.TypeConversionException;

/** The arguments of a run from topic to topic. Picocli sets the fields. */
@SuppressWarnings("NullAway.Init")
final class TopicOptions {
  @Option(
      names = "--kafka",
      paramLabel = "HOST:PORT",
      required = true,
      description = "Brokers, with commas between them.")
  String servers;

  @Option(
      names = "--input-topic",
      paramLabel = "TOPIC",
      required = true,
      description = "Transfers, each a JSON object.")
  String input;

  @Option(
      names = "--outcome-topic",
      paramLabel = "TOPIC",
      required = true,
      description = "Gets each record's outcome.")
  String outcomes;

  @Option(
      names = "--dead-letter-topic",
      paramLabel = "TOPIC",
      required = true,
      description = "Gets the invalid records as they came.")
  String deadLetters;

  @Option(
      names = "--balance-topic",
      paramLabel = "TOPIC",
      description = "A compacted topic that gets each new balance.")
  @Nullable String balances;

  @Option(names = "--bounded", description = "Ends after the records that are there at the start.")
  boolean bounded;

  @Option(
      names = "--out-of-orderness",
      paramLabel = "DURATION",
      converter = Span.class,
      description = "How far a partition's times may go back. Default: 5s, or any if bounded.")
  @Nullable Duration outOfOrderness;

  @Option(
      names = "--idleness",
      paramLabel = "DURATION",
      converter = Span.class,
      description = "How long to wait for a silent partition. Default: 1min, or ever if bounded.")
  @Nullable Duration idleness;

  @Option(
      names = "--kafka-config",
      paramLabel = "FILE",
      description = "Properties of Kafka's clients, such as those for TLS.")
  @Nullable Path config;

  Brokers brokers() throws IOException {
    Brokers brokers = Brokers.at(servers);
    if (config != null) {
      Properties properties = new Properties();
      try (Reader reader = Files.newBufferedReader(config)) {
        properties.load(reader);
      }
      for (String name : properties.stringPropertyNames()) {
        brokers = brokers.with(name, properties.getProperty(name));
      }
    }
    return brokers;
  }

  List<String> topics() {
    return Stream.of(input, outcomes, deadLetters, balances).filter(Objects::nonNull).toList();
  }

  static final class Span implements ITypeConverter<Duration> {
    @Override
    public Duration convert(String text) {
      // Flink would take a bare number for milliseconds.
      if (!text.matches("\\d{1,9} ?(ms|s|min|h|d)")) {
        throw new TypeConversionException(
            "'" + text + "' is not a duration like 500ms, 5s or 1min");
      }
      return TimeUtils.parseDuration(text);
    }
  }
}

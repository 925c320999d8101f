package io.flinktsp.internal.sql.plan;

import static java.util.Objects.requireNonNull;

import io.flinktsp.internal.sql.syntax.BodyParser;
import io.flinktsp.internal.sql.syntax.Statement;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.SortedMap;
import java.util.TreeMap;
import java.util.function.BiFunction;
import org.apache.flink.configuration.ConfigOption;
import org.apache.flink.configuration.ConfigOptions;
import org.apache.flink.configuration.Configuration;
import org.apache.flink.table.api.ValidationException;

/** The {@code WITH} clause of a table or a transaction in the catalog. */
public final class TableOptions {
  public static final String TRANSACTION = "transaction";
  public static final String SNAPSHOT_PERIOD = "snapshot.every";
  public static final String CHANGELOG = "changelog";
  static final String ORDER = "order-by";
  static final String ID = "idempotent.id";
  static final String PAYLOAD = "idempotent.payload";
  static final String RETENTION = "idempotent.retention";
  static final String PARTITION = "partition-by";
  static final String UNPARTITIONED = "unpartitioned";
  static final String REFERENCE = "reference";
  static final String EXPIRY = "expiry";
  static final String HISTORY = "history";

  // Each of these goes on with a name.
  static final String DEFAULT = "default.";
  static final String CHECK = "check.";
  static final String INDEX = "index.";
  static final String UNIQUE = "unique.";

  private static final List<String> OF_TRANSACTIONS =
      List.of(TRANSACTION, ORDER, ID, PAYLOAD, RETENTION, CHANGELOG);
  private static final List<String> OF_TABLES =
      List.of(
          DEFAULT,
          CHECK,
          INDEX,
          UNIQUE,
          PARTITION,
          UNPARTITIONED,
          REFERENCE,
          EXPIRY,
          HISTORY,
          SNAPSHOT_PERIOD);

  private final String name;
  private final SortedMap<String, String> options;

  /** Throws if an option is unknown. */
  public TableOptions(String name, Map<String, String> options) {
    this.name = name;
    this.options = new TreeMap<>(options);
    List<String> known = isTransaction() ? OF_TRANSACTIONS : OF_TABLES;
    for (String key : this.options.keySet()) {
      if (known.stream()
          .noneMatch(
              each ->
                  each.endsWith(".")
                      ? key.startsWith(each) && !key.equals(each)
                      : key.equals(each))) {
        throw refusal(
            "has the unknown option '%s'. Its options are %s."
                .formatted(
                    key,
                    known.stream()
                        .map(each -> each.endsWith(".") ? each + "NAME" : each)
                        .toList()));
      }
    }
  }

  public boolean isTransaction() {
    return options.containsKey(TRANSACTION);
  }

  public Optional<Duration> duration(String key) {
    return read(ConfigOptions.key(key).durationType().noDefaultValue(), "a time, such as '30 d'");
  }

  public boolean isOn(String key) {
    return read(ConfigOptions.key(key).booleanType().noDefaultValue(), "'true' or 'false'")
        .orElse(false);
  }

  public List<Statement> body() {
    return BodyParser.parse(
        "the transaction '" + name + "'", requireNonNull(options.get(TRANSACTION)));
  }

  /** Returns an exception whose message goes on from the name of the table. */
  public ValidationException refusal(String problem) {
    return new ValidationException(
        (isTransaction() ? "Transaction '" : "Table '") + name + "' " + problem);
  }

  /** Takes a parser of what the option is and of its text. */
  <T> Optional<T> parse(String key, BiFunction<String, String, T> parser) {
    return Optional.ofNullable(options.get(key))
        .map(text -> parser.apply("the option '%s' of '%s'".formatted(key, name), text));
  }

  /** Parses all options with a prefix, and returns them by the rest of their keys, in order. */
  <T> SortedMap<String, T> parseAll(String prefix, BiFunction<String, String, T> parser) {
    SortedMap<String, T> parsed = new TreeMap<>();
    for (String key : options.keySet()) {
      if (key.startsWith(prefix)) {
        parsed.put(key.substring(prefix.length()), parse(key, parser).orElseThrow());
      }
    }
    return parsed;
  }

  private <T> Optional<T> read(ConfigOption<T> option, String form) {
    try {
      return Configuration.fromMap(options).getOptional(option);
    } catch (IllegalArgumentException e) {
      throw refusal(
          "has '%s' = '%s', which must be %s."
              .formatted(option.key(), options.get(option.key()), form));
    }
  }
}

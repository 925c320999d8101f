package io.flinktsp.internal.sql.catalog;

import static java.util.Objects.requireNonNull;

import io.flinktsp.TransactionalOperator;
import io.flinktsp.api.TspOptions;
import io.flinktsp.internal.definition.Settings;
import java.lang.reflect.Field;
import java.util.Map;
import java.util.Set;
import java.util.SortedMap;
import java.util.TreeMap;
import org.apache.flink.configuration.ConfigOption;
import org.apache.flink.configuration.Configuration;
import org.apache.flink.table.api.ValidationException;

/** The {@link TspOptions} of a catalog, each given with or without its prefix. */
final class OperatorOptions {
  /** By their keys. */
  static final SortedMap<String, ConfigOption<?>> ALL = all();

  private static final String PREFIX = "tsp.";
  private static final Set<String> FLINKS_OWN = Set.of("type", "property-version");

  private final Configuration options = new Configuration();

  /** Throws if an option is unknown, or has a value that it cannot take. */
  OperatorOptions(String catalog, Map<String, String> given) {
    given.forEach(
        (key, value) -> {
          String whole = key.startsWith(PREFIX) ? key : PREFIX + key;
          if (ALL.containsKey(whole)) {
            options.setString(whole, value);
          } else if (!FLINKS_OWN.contains(key)) {
            throw new ValidationException(
                "Catalog '%s' has the unknown option '%s'. Its options are %s."
                    .formatted(catalog, key, ALL.keySet()));
          }
        });
    var unused = Settings.of(options, new Configuration());
  }

  /** Returns the job's configuration with these options above it. */
  Configuration over(Configuration job) {
    Configuration both = new Configuration(job);
    both.addAll(options);
    return both;
  }

  TransactionalOperator.Builder setOn(TransactionalOperator.Builder builder) {
    for (String key : options.keySet()) {
      builder = set(builder, requireNonNull(ALL.get(key)));
    }
    return builder;
  }

  private <T> TransactionalOperator.Builder set(
      TransactionalOperator.Builder builder, ConfigOption<T> option) {
    return builder.set(option, options.get(option));
  }

  private static SortedMap<String, ConfigOption<?>> all() {
    SortedMap<String, ConfigOption<?>> all = new TreeMap<>();
    for (Field field : TspOptions.class.getFields()) {
      try {
        if (field.get(null) instanceof ConfigOption<?> option) {
          all.put(option.key(), option);
        }
      } catch (IllegalAccessException e) {
        throw new LinkageError("A public field cannot be read", e);
      }
    }
    return all;
  }
}

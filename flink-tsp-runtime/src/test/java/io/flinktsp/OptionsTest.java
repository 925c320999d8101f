package io.flinktsp;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatCode;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.flinktsp.api.TspOptions;
import io.flinktsp.internal.definition.Settings;
import java.lang.reflect.Field;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.regex.Pattern;
import org.apache.flink.configuration.ConfigOption;
import org.apache.flink.configuration.Configuration;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class OptionsTest {
  private static final Pattern ROW =
      Pattern.compile("^\\| `(tsp\\.[^`]+)` \\| ([^|]+) \\|", Pattern.MULTILINE);

  @ParameterizedTest
  @CsvSource({
    "tsp.shards, 0, 1, 1024, 1025",
    "tsp.workers, 0, 1, 1024, 1025",
    "tsp.cache.rows, 0, 1, 268435456, 268435457",
    "tsp.latency-target, 0 ms, 1 ms, 365 d, 366 d",
    "tsp.quiet-wait, 9 ms, 10 ms, 365 d, 366 d",
    "tsp.warn-after, 9 ms, 10 ms, 365 d, 366 d",
    "tsp.limits.keys, 0, 1, 10000000, 10000001",
    "tsp.limits.row-size, 1023 bytes, 1 kb, 1 gb, 1025 mb",
    "tsp.hbm.urgent-reserve, -0.1, 0.0, 1.0, 1.1",
    "tsp.hbm.urgent-reserve, NaN, 0.0, 1.0, Infinity",
    "tsp.hbm.dram-bandwidth, 0 bytes, 1 mb, 10000 gb, 10001 gb",
    "tsp.metrics.hot-keys, -1, 0, 100, 101"
  })
  void aValueOutOfRangeIsRefusedWithItsKeyAndTheRange(
      String key, String below, String least, String most, String above) {
    for (String value : List.of(least, most)) {
      assertThatCode(() -> settings(key, value)).doesNotThrowAnyException();
    }
    for (String value : List.of(below, above)) {
      assertThatThrownBy(() -> settings(key, value))
          .isInstanceOf(IllegalArgumentException.class)
          .hasMessage("%s is %s but must be from %s to %s", key, value, least, most);
    }
  }

  @ParameterizedTest
  @CsvSource({
    "tsp.order, random",
    "tsp.hbm.nodes, 2-3",
    "tsp.hbm.limit, half",
    "tsp.numa.pinning, yes",
    "tsp.numa.sharing, some",
    "tsp.quiet-wait, soon",
    "tsp.unreleased.memory, -1"
  })
  void aValueOfTheWrongKindIsRefusedWithItsKey(String key, String value) {
    assertThatThrownBy(() -> settings(key, value)).hasMessageContainingAll(key, value);
  }

  @Test
  void theManualHasEveryOptionWithItsDefaultAndNoOther() throws Exception {
    Map<String, String> documented = new HashMap<>();
    ROW.matcher(Files.readString(Path.of("../docs/options.md")))
        .results()
        .forEach(row -> documented.put(row.group(1), row.group(2).replace("`", "")));
    List<ConfigOption<?>> options = new ArrayList<>();
    for (Field field : TspOptions.class.getFields()) {
      options.add((ConfigOption<?>) field.get(null));
    }

    assertThat(documented).containsOnlyKeys(options.stream().map(ConfigOption::key).toList());
    for (ConfigOption<?> option : options) {
      if (option.hasDefaultValue()) {
        Object stated = Configuration.fromMap(documented).get(option);
        assertThat(stated).as(option.key()).isEqualTo(option.defaultValue());
      } else {
        assertThat(documented.get(option.key())).as(option.key()).matches("[A-Z][a-z].*");
      }
    }
  }

  private static Settings settings(String key, String value) {
    return Settings.of(new Configuration(), Configuration.fromMap(Map.of(key, value)));
  }
}

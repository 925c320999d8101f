package io.flinktsp.examples.ledger;

import io.flinktsp.api.TspOptions;
import io.flinktsp.examples.ledger.input.Column;
import io.flinktsp.examples.ledger.input.ColumnNames;
import io.flinktsp.examples.ledger.input.DecimalMark;
import io.flinktsp.examples.ledger.input.EpochUnit;
import io.flinktsp.examples.ledger.input.InputFile;
import io.flinktsp.examples.ledger.input.ReadOptions;
import java.nio.charset.Charset;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import org.apache.flink.configuration.Configuration;
import org.apache.flink.configuration.CoreOptions;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.ArgGroup;
import picocli.CommandLine.ITypeConverter;
import picocli.CommandLine.Option;
import picocli.CommandLine.TypeConversionException;

/** The ledger's arguments. Picocli sets the fields. */
final class LedgerOptions {
  @Option(
      names = "--input",
      paramLabel = "FILE",
      arity = "1..*",
      description = "CSV with a header, or JSON Lines. Default: a small sample.")
  List<Path> inputs = new ArrayList<>();

  @Option(
      names = "--output",
      paramLabel = "DIR",
      description = "A new or empty folder. Default: a temporary one.")
  @Nullable Path output;

  @Option(
      names = "--opening-balances",
      paramLabel = "SAVEPOINT",
      description = "Starts a new run from a savepoint that holds only balances.")
  @Nullable String openingBalances;

  @Option(
      names = "--columns",
      paramLabel = "COLUMN=NAME",
      split = ",",
      description = "What the files call time, from, to, amount, id, asset and batch.")
  Map<Column, String> columns = new LinkedHashMap<>();

  @Option(names = "--overdraft", description = "Lets balances go negative.")
  boolean overdraft;

  @Option(names = "--dedupe", description = "Runs only the first row with each id.")
  boolean dedupe;

  @Option(
      names = "--decimal-mark",
      paramLabel = "point|comma",
      description = "How amounts are written, where a file leaves it open.")
  @Nullable DecimalMark decimalMark;

  @Option(
      names = "--time-unit",
      paramLabel = "s|ms|us|ns",
      description = "What whole-number times count since 1970, if others are ISO-8601.")
  @Nullable EpochUnit timeUnit;

  @Option(
      names = "--encoding",
      paramLabel = "NAME",
      description = "The encoding of files with no byte-order mark. Default: detected.")
  @Nullable Charset encoding;

  @Option(
      names = "--parallelism",
      paramLabel = "N",
      converter = Count.class,
      description = "Flink's parallelism. Default: 1, or the cluster's.")
  @Nullable Integer parallelism;

  @Option(
      names = "--workers",
      paramLabel = "N",
      converter = Count.class,
      description = "Threads that run a shard's transactions. Default: one per core.")
  @Nullable Integer workers;

  @Option(
      names = "--shards",
      paramLabel = "N",
      converter = Count.class,
      description = "Subtasks that the balances are spread over. Default: 1.")
  @Nullable Integer shards;

  @Option(
      names = "--rate",
      paramLabel = "EVENTS_PER_SECOND",
      converter = Rate.class,
      description = "Reads no faster than this.")
  @Nullable Double rowsPerSecond;

  @Option(names = "-D", paramLabel = "KEY=VALUE", description = "A Flink setting.")
  Map<String, String> settings = new LinkedHashMap<>();

  @ArgGroup(exclusive = false, heading = "From topic to topic, in place of files:%n")
  @Nullable TopicOptions topics;

  List<InputFile> files() {
    return inputs.isEmpty()
        ? List.of(InputFile.sample())
        : inputs.stream().map(InputFile::of).toList();
  }

  ReadOptions readOptions() {
    return new ReadOptions(
        new ColumnNames(Column.OF_TRANSFERS, columns),
        decimalMark,
        timeUnit,
        encoding == null ? null : encoding.name());
  }

  Configuration flinkConfiguration() {
    Configuration config = Configuration.fromMap(settings);
    if (parallelism != null) {
      config.set(CoreOptions.DEFAULT_PARALLELISM, parallelism);
    }
    if (workers != null) {
      config.set(TspOptions.WORKERS, workers);
    }
    if (shards != null) {
      config.set(TspOptions.SHARDS, shards);
    }
    return config;
  }

  static final class Count implements ITypeConverter<Integer> {
    @Override
    public Integer convert(String text) {
      if (!text.matches("0*[1-9]\\d{0,8}")) {
        throw new TypeConversionException("'" + text + "' is not a whole number of 1 or more");
      }
      return Integer.valueOf(text);
    }
  }

  static final class Rate implements ITypeConverter<Double> {
    @Override
    public Double convert(String text) {
      if (!text.matches("\\d+(\\.\\d+)?") || Double.parseDouble(text) == 0) {
        throw new TypeConversionException("'" + text + "' is not a number above 0");
      }
      return Double.valueOf(text);
    }
  }
}

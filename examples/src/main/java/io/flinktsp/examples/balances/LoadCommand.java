package io.flinktsp.examples.balances;

import io.flinktsp.examples.ledger.Console;
import io.flinktsp.examples.ledger.Transfers;
import io.flinktsp.examples.ledger.Transfers.Holding;
import io.flinktsp.examples.ledger.input.Column;
import io.flinktsp.examples.ledger.input.ColumnNames;
import io.flinktsp.examples.ledger.input.DecimalMark;
import io.flinktsp.examples.ledger.input.Encoding;
import io.flinktsp.examples.ledger.input.InputFile;
import io.flinktsp.savepoint.SavepointBuilder;
import io.flinktsp.savepoint.StoredRow;
import java.io.IOException;
import java.math.BigDecimal;
import java.nio.charset.Charset;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.Callable;
import org.apache.flink.configuration.StateRecoveryOptions;
import org.apache.flink.streaming.api.datastream.DataStream;
import org.apache.flink.streaming.api.environment.StreamExecutionEnvironment;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;
import picocli.CommandLine.ExitCode;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Model.CommandSpec;
import picocli.CommandLine.Option;
import picocli.CommandLine.Spec;

/** Makes a savepoint of opening balances. */
@Command(
    name = "load-balances",
    description = "Writes files of opening balances to a savepoint that the ledger can start from.",
    sortOptions = false,
    abbreviateSynopsis = true,
    usageHelpWidth = 100)
public final class LoadCommand implements Callable<Integer> {
  @Option(
      names = "--input",
      paramLabel = "FILE",
      arity = "1..*",
      required = true,
      description = "CSV with a header, or JSON Lines.")
  List<Path> inputs = new ArrayList<>();

  @Option(
      names = "--savepoint",
      paramLabel = "DIR",
      required = true,
      description = "A new or empty folder.")
  String savepoint = "";

  @Option(
      names = "--columns",
      paramLabel = "COLUMN=NAME",
      split = ",",
      description = "What the files call account, balance and asset.")
  Map<Column, String> columns = new LinkedHashMap<>();

  @Option(
      names = "--decimal-mark",
      paramLabel = "point|comma",
      description = "How balances are written, where a file leaves it open.")
  @Nullable DecimalMark decimalMark;

  @Option(
      names = "--encoding",
      paramLabel = "NAME",
      description = "The encoding of files with no byte-order mark. Default: detected.")
  @Nullable Charset encoding;

  @Mixin JobOptions job = new JobOptions();

  @Spec
  @SuppressWarnings("NullAway.Init") // Picocli sets it.
  CommandSpec spec;

  @Override
  public Integer call() throws Exception {
    List<BalanceFile> files = check();
    StreamExecutionEnvironment env = job.environment();
    DataStream<StoredRow<Holding, BigDecimal>> rows =
        env.fromSequence(0, files.size() - 1)
            .flatMap(
                (index, out) -> files.get(index.intValue()).read(out),
                StoredRow.type(Transfers.BALANCES))
            .name("Read files");
    SavepointBuilder.create(env, Transfers.OPERATOR).add(Transfers.BALANCES, rows).write(savepoint);
    env.execute("load-balances");

    long count = files.stream().mapToLong(BalanceFile::rows).sum();
    spec.commandLine()
        .getOut()
        .println(
            "Wrote %s. Start the ledger with -D %s=%s"
                .formatted(
                    Console.count(count, "balance"),
                    StateRecoveryOptions.SAVEPOINT_PATH.key(),
                    Console.printable(savepoint)));
    return ExitCode.OK;
  }

  private List<BalanceFile> check() throws IOException {
    List<BalanceFile> files = new ArrayList<>();
    for (Path path : inputs) {
      InputFile file = InputFile.of(path);
      Charset charset =
          Encoding.of(
              file,
              encoding == null ? null : encoding.name(),
              note -> spec.commandLine().getErr().println("note: " + Console.printable(note)));
      var names = new ColumnNames(Column.OF_BALANCES, columns);
      files.add(
          BalanceFile.checked(new BalanceFile.Source(file, charset.name(), names, decimalMark)));
    }
    return files;
  }
}

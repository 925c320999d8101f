package io.flinktsp.examples.balances;

import com.fasterxml.jackson.core.json.JsonWriteFeature;
import com.fasterxml.jackson.databind.ObjectMapper;
import com.fasterxml.jackson.databind.ObjectWriter;
import io.flinktsp.examples.ledger.BalanceLine;
import io.flinktsp.examples.ledger.Decimals;
import io.flinktsp.examples.ledger.Transfers;
import io.flinktsp.examples.ledger.Transfers.Holding;
import io.flinktsp.savepoint.Savepoint;
import io.flinktsp.savepoint.StoredRow;
import java.io.IOException;
import java.io.PrintWriter;
import java.io.Writer;
import java.math.BigDecimal;
import java.nio.file.FileAlreadyExistsException;
import java.nio.file.Files;
import java.nio.file.NoSuchFileException;
import java.nio.file.Path;
import java.util.concurrent.Callable;
import org.apache.flink.streaming.api.datastream.DataStream;
import org.apache.flink.util.CloseableIterator;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;
import picocli.CommandLine.ExitCode;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Model.CommandSpec;
import picocli.CommandLine.Option;
import picocli.CommandLine.Spec;

/** Writes the balances in one of the ledger's savepoints as JSON Lines. */
@Command(
    name = "export-balances",
    description = "Writes the balances in a savepoint or checkpoint of the ledger as JSON Lines.",
    sortOptions = false,
    abbreviateSynopsis = true,
    usageHelpWidth = 100)
public final class ExportCommand implements Callable<Integer> {
  /** Escapes keep the text whole, whatever the terminal's encoding. */
  private static final ObjectWriter JSON =
      new ObjectMapper().writer().with(JsonWriteFeature.ESCAPE_NON_ASCII);

  @Option(
      names = "--savepoint",
      paramLabel = "DIR",
      required = true,
      description = "A savepoint or a retained checkpoint.")
  String savepoint = "";

  @Option(
      names = "--output",
      paramLabel = "FILE",
      description = "A new file. Default: standard output.")
  @Nullable Path output;

  @Mixin JobOptions job = new JobOptions();

  @Spec
  @SuppressWarnings("NullAway.Init") // Picocli sets it.
  CommandSpec spec;

  @Override
  public Integer call() throws Exception {
    DataStream<String> lines =
        Savepoint.open(job.environment(), savepoint, Transfers.OPERATOR)
            .read(Transfers.BALANCES)
            .map(ExportCommand::toJson);
    if (output == null) {
      PrintWriter out = spec.commandLine().getOut();
      copy(lines, out);
      if (out.checkError()) {
        throw new IllegalStateException("standard output could not be written");
      }
    } else {
      writeFile(lines, output);
    }
    return ExitCode.OK;
  }

  /** Leaves no file that could pass for a whole export, if the job fails. */
  private static void writeFile(DataStream<String> lines, Path file) throws Exception {
    try {
      Files.createFile(file);
    } catch (FileAlreadyExistsException e) {
      throw new IllegalArgumentException(file + " exists already. Give a new file", e);
    } catch (NoSuchFileException e) {
      throw new IllegalArgumentException("the folder of " + file + " does not exist", e);
    }
    try (Writer out = Files.newBufferedWriter(file)) {
      copy(lines, out);
    } catch (Exception e) {
      Files.delete(file);
      throw e;
    }
  }

  private static void copy(DataStream<String> lines, Writer out) throws Exception {
    try (CloseableIterator<String> each = lines.executeAndCollect("export-balances")) {
      while (each.hasNext()) {
        out.write(each.next() + "\n");
      }
    }
  }

  private static String toJson(StoredRow<Holding, BigDecimal> row) throws IOException {
    return JSON.writeValueAsString(
        new BalanceLine(row.key().account(), row.key().asset(), Decimals.format(row.value())));
  }
}

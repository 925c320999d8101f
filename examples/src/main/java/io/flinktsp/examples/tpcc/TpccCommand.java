package io.flinktsp.examples.tpcc;

import static io.flinktsp.examples.tpcc.Tables.CUSTOMERS;
import static io.flinktsp.examples.tpcc.Tables.DISTRICTS;
import static io.flinktsp.examples.tpcc.Tables.DISTRICT_TOTALS;
import static io.flinktsp.examples.tpcc.Tables.HISTORY;
import static io.flinktsp.examples.tpcc.Tables.NEW_ORDERS;
import static io.flinktsp.examples.tpcc.Tables.NEXT_ORDERS;
import static io.flinktsp.examples.tpcc.Tables.ORDERS;
import static io.flinktsp.examples.tpcc.Tables.ORDER_LINES;
import static io.flinktsp.examples.tpcc.Tables.WAREHOUSE_TOTALS;
import static java.util.Objects.requireNonNull;

import io.flinktsp.TransactionalOperator;
import io.flinktsp.api.ConsistentRead;
import io.flinktsp.api.Outcome;
import io.flinktsp.api.Reading;
import io.flinktsp.api.Table;
import io.flinktsp.examples.local.LocalFlink;
import java.io.PrintWriter;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import java.util.concurrent.Callable;
import org.apache.flink.api.common.typeinfo.TypeInformation;
import org.apache.flink.api.common.typeinfo.Types;
import org.apache.flink.streaming.api.datastream.DataStream;
import org.apache.flink.streaming.api.environment.StreamExecutionEnvironment;
import org.apache.flink.types.Either;
import org.apache.flink.types.Row;
import org.apache.flink.util.CloseableIterator;
import org.apache.flink.util.FileUtils;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;
import picocli.CommandLine.ExitCode;
import picocli.CommandLine.Model.CommandSpec;
import picocli.CommandLine.Option;
import picocli.CommandLine.ParameterException;
import picocli.CommandLine.Spec;

/** Runs the {@link TpccJob}, and checks the {@link Consistency} of the tables that it leaves. */
@Command(
    name = "tpcc",
    description = "Runs a wholesale supplier derived from TPC-C, and checks its consistency.",
    sortOptions = false)
public final class TpccCommand implements Callable<Integer> {
  private static final int STEPS_PER_WATERMARK = 1_024;
  private static final List<Table<?, ?>> CHECKED =
      List.of(
          DISTRICTS,
          WAREHOUSE_TOTALS,
          DISTRICT_TOTALS,
          NEXT_ORDERS,
          CUSTOMERS,
          HISTORY,
          ORDERS,
          NEW_ORDERS,
          ORDER_LINES);

  /** A label to count for each outcome, and then the rows. */
  private static final TypeInformation<Either<String, Reading<Row>>> OUTPUT =
      Types.EITHER(Types.STRING, Reading.type(Dump.TYPE));

  @Spec @Nullable CommandSpec spec;

  @Option(
      names = "--warehouses",
      paramLabel = "N",
      description = "How many (default: ${DEFAULT-VALUE}).")
  int warehouses = 2;

  @Option(
      names = "--shards",
      paramLabel = "N",
      description = "Spreads the tables over so many shards (default: ${DEFAULT-VALUE}).")
  int shards = 1;

  @Option(
      names = "--transactions",
      paramLabel = "N",
      description = "How many (default: ${DEFAULT-VALUE}).")
  long transactions = 20_000;

  @Option(
      names = "--shrink",
      paramLabel = "N",
      description =
          "Divides the numbers of items, customers and orders by up to 100 (default: ${DEFAULT-VALUE}).")
  int shrink = 1;

  @Option(names = "--seed", paramLabel = "N", description = "Picks the rows and the requests.")
  long seed = 1;

  @Option(
      names = "-D",
      paramLabel = "KEY=VALUE",
      description = "A Flink setting, such as state.backend.type=rocksdb.")
  Map<String, String> settings = new LinkedHashMap<>();

  TpccCommand() {}

  @Override
  public Integer call() throws Exception {
    Parameters parameters;
    TpccJob job;
    try {
      Parameters.checkRange("The number of shards", shards, 1, 1024);
      parameters = Parameters.standard(warehouses, shrink, seed);
      job = new TpccJob(parameters, transactions);
    } catch (IllegalArgumentException e) {
      throw new ParameterException(requireNonNull(spec).commandLine(), e.getMessage(), e);
    }
    PrintWriter out = requireNonNull(spec).commandLine().getOut();
    out.printf(
        "Derived from TPC-C. Warehouses: %,d, items: %,d, customers per district: %,d%n",
        warehouses, parameters.items(), parameters.customers());
    out.flush();

    Map<String, Long> counts = new TreeMap<>();
    Database db = new Database();
    Path checkpoints = Files.createTempDirectory("tpcc");
    try (CloseableIterator<Either<String, Reading<Row>>> output =
        output(environment(checkpoints), job).executeAndCollect("tpcc")) {
      output.forEachRemaining(
          record -> {
            if (record.isLeft()) {
              counts.merge(record.left(), 1L, Long::sum);
            } else {
              Dump.add(record.right(), db);
            }
          });
    } finally {
      FileUtils.deleteDirectoryQuietly(checkpoints.toFile());
    }
    counts.forEach((label, count) -> out.printf("%,11d %s%n", count, label));
    report(Consistency.check(db, parameters), out);
    return ExitCode.OK;
  }

  /** Prints the verdicts, and throws unless all hold. */
  static void report(List<Consistency.Verdict> verdicts, PrintWriter out) {
    verdicts.forEach(out::println);
    out.flush();
    List<Integer> failed =
        verdicts.stream()
            .filter(verdict -> !verdict.holds())
            .map(Consistency.Verdict::number)
            .toList();
    if (!failed.isEmpty()) {
      throw new IllegalStateException("The tables break the consistency conditions " + failed);
    }
    out.println("The tables are consistent.");
    out.flush();
  }

  private StreamExecutionEnvironment environment(Path checkpoints) {
    Map<String, String> own = new HashMap<>();
    own.put("parallelism.default", "1");
    own.put("restart-strategy.type", "none");
    own.put("tsp.shards", String.valueOf(shards));
    // The state is too large for checkpoints in the JobManager's memory.
    own.put("execution.checkpointing.dir", checkpoints.toUri().toString());
    if (!"1".equals(settings.getOrDefault("tsp.shards", String.valueOf(shards)))) {
      own.put("execution.checkpointing.interval", "1 min");
    }
    return LocalFlink.environment(own, settings);
  }

  @SuppressWarnings("unchecked") // union takes generic varargs.
  private static DataStream<Either<String, Reading<Row>>> output(
      StreamExecutionEnvironment env, TpccJob job) {
    ConsistentRead<Row> dump = Dump.of(CHECKED);
    TransactionalOperator operator =
        job.build(
            env.fromSequence(0, job.steps() - 1).setParallelism(1), STEPS_PER_WATERMARK, dump);
    DataStream<Either<String, Reading<Row>>> output =
        operator.readings(dump).map(Either::Right, OUTPUT);
    for (var function : TpccJob.FUNCTIONS) {
      String name = function.name();
      output =
          output.union(
              operator
                  .outcomes(function)
                  .map(outcome -> Either.Left(label(name, outcome)), OUTPUT));
    }
    return output;
  }

  private static String label(String function, Outcome<?, ?> outcome) {
    return switch (outcome.status()) {
      case COMMITTED -> function;
      case REJECTED -> function + ", rolled back";
      default -> throw new IllegalStateException("A transaction went wrong: " + outcome);
    };
  }
}

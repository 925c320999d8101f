package io.flinktsp.examples.payments;

import static java.util.Objects.requireNonNull;

import io.flinktsp.TransactionalOperator;
import io.flinktsp.api.Outcome;
import io.flinktsp.api.Reading;
import io.flinktsp.examples.local.LocalFlink;
import java.io.PrintWriter;
import java.math.BigDecimal;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Instant;
import java.time.LocalDate;
import java.time.ZoneOffset;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import java.util.concurrent.Callable;
import org.apache.flink.api.common.eventtime.WatermarkStrategy;
import org.apache.flink.api.common.typeinfo.TypeInformation;
import org.apache.flink.api.common.typeinfo.Types;
import org.apache.flink.streaming.api.datastream.DataStream;
import org.apache.flink.streaming.api.environment.StreamExecutionEnvironment;
import org.apache.flink.types.Either;
import org.apache.flink.util.CloseableIterator;
import org.apache.flink.util.FileUtils;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;
import picocli.CommandLine.ExitCode;
import picocli.CommandLine.Model.CommandSpec;
import picocli.CommandLine.Option;
import picocli.CommandLine.ParameterException;
import picocli.CommandLine.Spec;

/** Sends {@link Traffic} to the service, counts the outcomes, and checks each {@link Audit}. */
@Command(
    name = "payments",
    description = "Runs a payments service with holds, limits and fees, and checks its books.",
    sortOptions = false,
    subcommands = {ServeCommand.class, AskCommand.class})
public final class PaymentsCommand implements Callable<Integer> {
  /** A label to count for each outcome, and the audits. */
  private static final TypeInformation<Either<String, Reading<Audit>>> OUTPUT =
      Types.EITHER(Types.STRING, Reading.type(TypeInformation.of(Audit.class)));

  @Spec @Nullable CommandSpec spec;

  @Option(
      names = "--banks",
      paramLabel = "N",
      description = "How many (default: ${DEFAULT-VALUE}).")
  int banks = 8;

  @Option(
      names = "--customers",
      paramLabel = "N",
      description = "How many, in all banks together (default: ${DEFAULT-VALUE}).")
  int customers = 400;

  @Option(
      names = "--requests",
      paramLabel = "N",
      description = "How many come on the busy day (default: ${DEFAULT-VALUE}).")
  int requests = 4_000;

  @Option(
      names = "--shards",
      paramLabel = "N",
      description = "Spreads the banks over so many shards (default: ${DEFAULT-VALUE}).")
  int shards = 1;

  @Option(names = "--seed", paramLabel = "N", description = "Picks the requests.")
  long seed = 1;

  @Option(
      names = "-D",
      paramLabel = "KEY=VALUE",
      description = "A Flink setting, such as state.backend.type=rocksdb.")
  Map<String, String> settings = new LinkedHashMap<>();

  PaymentsCommand() {}

  @Override
  public Integer call() throws Exception {
    checkRange("--banks", banks, 1, 10_000);
    checkRange("--customers", customers, 1, 1_000_000);
    checkRange("--requests", requests, 0, 10_000_000);
    checkRange("--shards", shards, 1, 128);

    Map<String, Long> counts = new TreeMap<>();
    List<Reading<Audit>> audits = new ArrayList<>();
    Traffic traffic = new Traffic(seed, banks, customers, requests);
    Path checkpoints = Files.createTempDirectory("payments");
    try (CloseableIterator<Either<String, Reading<Audit>>> output =
        output(environment(checkpoints), traffic).executeAndCollect("payments")) {
      output.forEachRemaining(
          record -> {
            if (record.isLeft()) {
              counts.merge(record.left(), 1L, Long::sum);
            } else {
              audits.add(record.right());
            }
          });
    } finally {
      FileUtils.deleteDirectoryQuietly(checkpoints.toFile());
    }
    PrintWriter out = requireNonNull(spec).commandLine().getOut();
    counts.forEach((label, count) -> out.printf("%,10d %s%n", count, label));
    report(audits, out);
    return ExitCode.OK;
  }

  /** Prints the audits, and throws unless there are some and all balance. */
  static void report(List<Reading<Audit>> audits, PrintWriter out) {
    if (audits.isEmpty()) {
      throw new IllegalStateException("The books were never audited");
    }
    out.printf(
        "%n%-10s %16s %16s %14s %14s%n", "End of", "Net deposits", "Balances", "Fees", "Held");
    for (Reading<Audit> reading : audits) {
      LocalDate day =
          LocalDate.ofInstant(Instant.ofEpochMilli(reading.timestamp()), ZoneOffset.UTC);
      Audit audit = reading.value();
      if (audit == null || !audit.isBalanced()) {
        throw new IllegalStateException("The books do not balance on " + day + ": " + reading);
      }
      out.printf(
          "%s %,16.2f %,16.2f %,14.2f %,14.2f%n",
          day,
          BigDecimal.valueOf(audit.netDeposits(), 2),
          BigDecimal.valueOf(audit.balances(), 2),
          BigDecimal.valueOf(audit.fees(), 2),
          BigDecimal.valueOf(audit.held(), 2));
    }
    out.println("The books balance.");
    out.flush();
  }

  private void checkRange(String option, int value, int least, int most) {
    if (value < least || value > most) {
      throw new ParameterException(
          requireNonNull(spec).commandLine(),
          "%s must be from %d to %d, but is %d".formatted(option, least, most, value));
    }
  }

  private StreamExecutionEnvironment environment(Path checkpoints) {
    Map<String, String> own = new HashMap<>();
    own.put("parallelism.default", "1");
    own.put("restart-strategy.type", "none");
    own.put("tsp.shards", String.valueOf(shards));
    own.put("execution.checkpointing.dir", checkpoints.toUri().toString());
    if (!"1".equals(settings.getOrDefault("tsp.shards", String.valueOf(shards)))) {
      own.put("execution.checkpointing.interval", "1 min");
    }
    return LocalFlink.environment(own, settings);
  }

  @SuppressWarnings("unchecked") // union takes generic varargs.
  private static DataStream<Either<String, Reading<Audit>>> output(
      StreamExecutionEnvironment env, Traffic traffic) {
    DataStream<Request> requests =
        env.fromSequence(0, traffic.size() - 1)
            .setParallelism(1)
            .map(traffic::request, TypeInformation.of(Request.class))
            .setParallelism(1)
            .assignTimestampsAndWatermarks(
                WatermarkStrategy.<Request>forMonotonousTimestamps()
                    .withTimestampAssigner((request, previous) -> request.time()));
    TransactionalOperator service =
        PaymentsJob.serving(requests).tables(Tables.all()).reads(Audit.DAILY).build();
    return PaymentsJob.outcomes(service)
        .map(outcome -> Either.Left(label(outcome)), OUTPUT)
        .union(service.readings(Audit.DAILY).map(Either::Right, OUTPUT));
  }

  private static String label(Outcome<?, ?> outcome) {
    String kind = outcome.event().getClass().getSimpleName();
    if (outcome.code() == Outcome.Code.VALUE_TAKEN) {
      return kind + ", rejected: the email is taken";
    }
    return switch (outcome.status()) {
      case COMMITTED -> kind;
      case DUPLICATE -> kind + ", a retry";
      case REJECTED -> kind + ", rejected: " + outcome.reason();
      default -> throw new IllegalStateException("A transaction went wrong: " + outcome);
    };
  }
}

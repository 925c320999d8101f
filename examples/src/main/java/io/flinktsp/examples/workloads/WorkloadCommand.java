package io.flinktsp.examples.workloads;

import static java.util.Objects.requireNonNull;

import io.flinktsp.examples.local.LocalFlink;
import java.io.PrintWriter;
import java.util.LinkedHashMap;
import java.util.Map;
import java.util.concurrent.Callable;
import java.util.function.Consumer;
import org.apache.flink.streaming.api.environment.StreamExecutionEnvironment;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;
import picocli.CommandLine.ExitCode;
import picocli.CommandLine.Model.CommandSpec;
import picocli.CommandLine.Option;
import picocli.CommandLine.ParameterException;
import picocli.CommandLine.Spec;

/** Runs a workload as a Flink job, and checks its outcomes against the serial replay. */
@Command(sortOptions = false, abbreviateSynopsis = true)
public abstract class WorkloadCommand implements Callable<Integer> {
  private final Workloads kind;

  @Spec @Nullable CommandSpec spec;

  @Option(
      names = "--events",
      paramLabel = "N",
      description = "How many events (default: ${DEFAULT-VALUE}).")
  long events = 200_000;

  @Option(names = "--style", description = "procedure (the default) or operations.")
  Workload.Style style = Workload.Style.PROCEDURE;

  @Option(names = "--seed", paramLabel = "N", description = "Picks the events.")
  @Nullable Long seed;

  @Option(names = "--keys", paramLabel = "N", description = "Keys per table.")
  @Nullable Integer keys;

  @Option(
      names = "--skew",
      paramLabel = "X",
      description = "Zipf exponent of the keys; 0 is uniform.")
  @Nullable Double skew;

  @Option(
      names = "--abort-ratio",
      paramLabel = "X",
      description = "Share of events made to be rejected.")
  @Nullable Double abortRatio;

  @Option(
      names = "--length",
      paramLabel = "N",
      description = "Operations in the longest transaction.")
  @Nullable Integer length;

  @Option(names = "--reads", paramLabel = "N", description = "Rows read per operation.")
  @Nullable Integer reads;

  @Option(
      names = "--cost-micros",
      paramLabel = "X",
      description = "Work per operation, in microseconds.")
  double costMicros;

  @Option(names = "--partitions", paramLabel = "N", description = "Partitions of the keys.")
  @Nullable Integer partitions;

  @Option(
      names = "--multi-partition-share",
      paramLabel = "X",
      description = "Share of transactions that spread over partitions.")
  @Nullable Double multiPartitionShare;

  @Option(
      names = "--multi-partition-span",
      paramLabel = "N",
      description = "Partitions that those spread over.")
  @Nullable Integer multiPartitionSpan;

  @Option(
      names = "--punctuation-interval",
      paramLabel = "N",
      description = "Events from one watermark to the next.")
  @Nullable Integer punctuationInterval;

  @Option(
      names = "-D",
      paramLabel = "KEY=VALUE",
      description = "A Flink setting, such as tsp.workers=2.")
  Map<String, String> settings = new LinkedHashMap<>();

  private WorkloadCommand(Workloads kind) {
    this.kind = kind;
  }

  @Override
  public Integer call() throws Exception {
    Workload<?> workload = workload();
    Digest actual = WorkloadJob.run(environment(), workload, style, events);
    Digest expected = workload.replay(events);
    PrintWriter out = requireNonNull(spec).commandLine().getOut();
    out.println("Flink job:     " + actual);
    out.println("Serial replay: " + expected);
    out.flush();
    if (!actual.equals(expected)) {
      throw new IllegalStateException("The job's outcomes differ from the serial replay");
    }
    out.println("The outcomes match.");
    out.flush();
    return ExitCode.OK;
  }

  private Workload<?> workload() {
    Knobs.Builder knobs = kind.defaults();
    ifGiven(seed, knobs::seed);
    ifGiven(keys, knobs::keys);
    ifGiven(skew, knobs::skew);
    ifGiven(abortRatio, knobs::abortRatio);
    ifGiven(length, knobs::length);
    ifGiven(reads, knobs::reads);
    ifGiven(partitions, knobs::partitions);
    ifGiven(multiPartitionShare, knobs::multiPartitionShare);
    ifGiven(multiPartitionSpan, knobs::multiPartitionSpan);
    ifGiven(punctuationInterval, knobs::punctuationInterval);
    try {
      return kind.create(knobs.cost(Cost.ofMicros(costMicros)).build());
    } catch (IllegalArgumentException e) {
      throw new ParameterException(requireNonNull(spec).commandLine(), e.getMessage(), e);
    }
  }

  private StreamExecutionEnvironment environment() {
    // The digest is in no checkpoint, so it would not be whole after a restart.
    return LocalFlink.environment(Map.of("restart-strategy.type", "none"), settings);
  }

  private static <T> void ifGiven(@Nullable T value, Consumer<T> setter) {
    if (value != null) {
      setter.accept(value);
    }
  }

  /** Runs {@link StreamingLedger}. */
  @Command(name = "streaming-ledger", description = "Moves money and assets between accounts.")
  public static final class Ledger extends WorkloadCommand {
    Ledger() {
      super(Workloads.STREAMING_LEDGER);
    }
  }

  /** Runs {@link GrepAndSum}. */
  @Command(name = "grep-and-sum", description = "Sums and updates lists of records.")
  public static final class Grep extends WorkloadCommand {
    Grep() {
      super(Workloads.GREP_AND_SUM);
    }
  }

  /** Runs {@link OnlineBidding}. */
  @Command(name = "online-bidding", description = "Sells items while prices and stock change.")
  public static final class Bidding extends WorkloadCommand {
    Bidding() {
      super(Workloads.ONLINE_BIDDING);
    }
  }

  /** Runs {@link TollProcessing}. */
  @Command(name = "toll-processing", description = "Sets road tolls from the current congestion.")
  public static final class Toll extends WorkloadCommand {
    Toll() {
      super(Workloads.TOLL_PROCESSING);
    }
  }
}

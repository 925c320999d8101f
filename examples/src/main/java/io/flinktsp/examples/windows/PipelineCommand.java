package io.flinktsp.examples.windows;

import static java.util.Objects.requireNonNull;

import io.flinktsp.examples.local.LocalFlink;
import io.flinktsp.window.Windowed;
import java.io.PrintWriter;
import java.util.LinkedHashMap;
import java.util.Locale;
import java.util.Map;
import java.util.concurrent.Callable;
import org.apache.flink.api.common.eventtime.WatermarkStrategy;
import org.apache.flink.streaming.api.datastream.DataStream;
import org.apache.flink.util.CloseableIterator;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;
import picocli.CommandLine.ExitCode;
import picocli.CommandLine.Model.CommandSpec;
import picocli.CommandLine.Option;
import picocli.CommandLine.ParameterException;
import picocli.CommandLine.Spec;

/** Runs a pipeline on made-up events, and prints its results. */
@Command(sortOptions = false)
public abstract class PipelineCommand implements Callable<Integer> {
  private static final long MOST = 1_000_000_000;

  private final String lineFormat;

  @Spec @Nullable CommandSpec spec;

  @Option(
      names = "--events",
      paramLabel = "N",
      description = "How many (default: ${DEFAULT-VALUE}).")
  long events = 3_000_000;

  @Option(
      names = "--events-per-window",
      paramLabel = "N",
      description = "How many fall in each second (default: ${DEFAULT-VALUE}).")
  long eventsPerWindow = 1_000_000;

  @Option(
      names = "-D",
      paramLabel = "KEY=VALUE",
      description = "A Flink setting, such as parallelism.default=2.")
  Map<String, String> settings = new LinkedHashMap<>();

  private PipelineCommand(String lineFormat) {
    this.lineFormat = lineFormat;
  }

  abstract DataStream<Windowed<Long, Long>> build(DataStream<Long> indexes);

  @Override
  public Integer call() throws Exception {
    checkRange("--events", events);
    checkRange("--events-per-window", eventsPerWindow);

    long perWindow = eventsPerWindow;
    DataStream<Long> indexes =
        LocalFlink.environment(Map.of("parallelism.default", "1"), settings)
            .fromSequence(0, events - 1)
            .setParallelism(1)
            .assignTimestampsAndWatermarks(
                WatermarkStrategy.<Long>forMonotonousTimestamps()
                    .withTimestampAssigner(
                        (index, previous) -> index * Pipelines.WINDOW.toMillis() / perWindow));
    PrintWriter out = requireNonNull(spec).commandLine().getOut();
    try (CloseableIterator<Windowed<Long, Long>> results = build(indexes).executeAndCollect()) {
      results.forEachRemaining(
          result ->
              out.println(
                  String.format(
                      Locale.ROOT,
                      "second %d: " + lineFormat,
                      result.start() / 1000,
                      result.key(),
                      result.value())));
    }
    out.flush();
    return ExitCode.OK;
  }

  private void checkRange(String option, long value) {
    if (value < 1 || value > MOST) {
      throw new ParameterException(
          requireNonNull(spec).commandLine(),
          "%s must be from 1 to %d, but is %d".formatted(option, MOST, value));
    }
  }

  /** Runs {@link Ysb}. */
  @Command(name = "ysb", description = "Counts the views of ad campaigns in windows.")
  public static final class Ads extends PipelineCommand {
    Ads() {
      super("campaign %d had %d views");
    }

    @Override
    DataStream<Windowed<Long, Long>> build(DataStream<Long> indexes) {
      return Ysb.viewsByCampaign(indexes.map(Ysb.AdEvent::number));
    }
  }

  /** Runs {@link PowerGrid}. */
  @Command(name = "power-grid", description = "Finds the houses with the most high-power plugs.")
  public static final class Plugs extends PipelineCommand {
    Plugs() {
      super("house %d had %d plugs above the average");
    }

    @Override
    DataStream<Windowed<Long, Long>> build(DataStream<Long> indexes) {
      return PowerGrid.busiestHouses(indexes.map(PowerGrid.Sample::number));
    }
  }
}

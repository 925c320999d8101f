package io.flinktsp.examples.ledger;

import io.flinktsp.examples.ledger.input.Input;
import io.flinktsp.examples.ledger.input.Survey;
import java.io.IOException;
import java.io.PrintWriter;
import java.util.concurrent.Callable;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.Future;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.TimeoutException;
import org.apache.flink.configuration.DeploymentOptions;
import org.apache.flink.core.execution.JobClient;
import org.apache.flink.streaming.api.environment.LocalStreamEnvironment;
import org.apache.flink.streaming.api.environment.StreamExecutionEnvironment;
import picocli.CommandLine.Command;
import picocli.CommandLine.ExitCode;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Model.CommandSpec;
import picocli.CommandLine.Spec;

/** Checks the input, runs the job and reports on it. */
@Command(
    name = "ledger",
    description = "Runs files of transfers in order of time, and writes outcomes and balances.",
    sortOptions = false,
    abbreviateSynopsis = true,
    usageHelpWidth = 100)
public final class LedgerCommand implements Callable<Integer> {
  @Mixin LedgerOptions options = new LedgerOptions();

  @Spec
  @SuppressWarnings("NullAway.Init") // Picocli sets it.
  CommandSpec spec;

  @Override
  public Integer call() throws Exception {
    PrintWriter out = spec.commandLine().getOut();
    PrintWriter err = spec.commandLine().getErr();
    StreamExecutionEnvironment env = FlinkSettings.environment(options.flinkConfiguration());
    boolean resumes = FlinkSettings.resumesEarlierRun(env.getConfiguration());
    if (options.output != null && !resumes) {
      new OutputFolder(options.output).checkUnused();
    }

    Progress progress = new Progress(err);
    Input input = Survey.of(options.files(), options.readOptions(), progress::checked);
    input.notes().forEach(note -> err.println("note: " + Console.printable(note)));

    OutputFolder output =
        options.output == null ? OutputFolder.temporary() : new OutputFolder(options.output);
    if (resumes) {
      output.reopen();
    } else {
      output.claim();
    }

    Summary summary = new Summary(output);
    // Flink's sequence source cannot be empty.
    if (input.rows() > 0) {
      JobClient job = submit(env, input, output, resumes);
      if (isDetached(env)) {
        out.println("The results will be in " + output.path());
        return ExitCode.OK;
      }
      await(job.getJobExecutionResult(), summary, progress, input.rows());
    }
    summary.update();
    summary.print(out);
    checkComplete(summary, input);
    output.tidy();
    return ExitCode.OK;
  }

  private JobClient submit(
      StreamExecutionEnvironment env, Input input, OutputFolder output, boolean resumes)
      throws Exception {
    try {
      FlinkSettings.addJobDefaults(env, output);
      new LedgerJob(input, output, options.overdraft, options.dedupe, options.rowsPerSecond)
          .addTo(env);
      return env.executeAsync("ledger");
    } catch (Exception e) {
      if (!resumes) {
        output.release();
      }
      throw e;
    }
  }

  private static boolean isDetached(StreamExecutionEnvironment env) {
    return !(env instanceof LocalStreamEnvironment)
        && !env.getConfiguration().getOptional(DeploymentOptions.ATTACHED).orElse(true);
  }

  private static void await(Future<?> job, Summary summary, Progress progress, long rows)
      throws ExecutionException, InterruptedException, IOException {
    while (true) {
      try {
        job.get(Progress.INTERVAL.toMillis(), TimeUnit.MILLISECONDS);
        return;
      } catch (TimeoutException stillRunning) {
        summary.update();
        progress.ran(summary.outcomes(), rows);
      }
    }
  }

  private static void checkComplete(Summary summary, Input input) {
    if (summary.outcomes() != input.rows()) {
      throw new IllegalStateException(
          "the output folder has %s for %s. Was the job stopped, or is the folder not shared?"
              .formatted(
                  Console.count(summary.outcomes(), "outcome"),
                  Console.count(input.rows(), "row")));
    }
    if (summary.mishaps() > 0) {
      throw new IllegalStateException(
          Console.count(summary.mishaps(), "valid row") + " could not be run");
    }
  }
}

package io.flinktsp.examples.ledger;

import io.flinktsp.examples.ledger.input.Input;
import io.flinktsp.examples.ledger.input.Survey;
import io.flinktsp.kafka.Brokers;
import java.io.IOException;
import java.io.PrintWriter;
import java.util.List;
import java.util.concurrent.Callable;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.Future;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.TimeoutException;
import org.apache.flink.configuration.CheckpointingOptions;
import org.apache.flink.configuration.DeploymentOptions;
import org.apache.flink.core.execution.JobClient;
import org.apache.flink.streaming.api.environment.LocalStreamEnvironment;
import org.apache.flink.streaming.api.environment.StreamExecutionEnvironment;
import picocli.CommandLine.Command;
import picocli.CommandLine.ExitCode;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Model.CommandSpec;
import picocli.CommandLine.ParameterException;
import picocli.CommandLine.Spec;

/** Checks the input, runs the job and reports on it. */
@Command(
    name = "ledger",
    description = "Runs transfers in order of time, and writes their outcomes and the balances.",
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
    StreamExecutionEnvironment env = FlinkSettings.environment(options.flinkConfiguration());
    boolean resumes = FlinkSettings.resumesEarlierRun(env.getConfiguration());
    checkCombination(resumes);
    if (options.openingBalances != null) {
      FlinkSettings.startFrom(env, options.openingBalances);
    }
    if (options.output != null && !resumes) {
      new OutputFolder(options.output).checkUnused();
    }

    return options.topics == null
        ? runFiles(env, resumes)
        : runTopics(env, options.topics, resumes);
  }

  private void checkCombination(boolean resumes) {
    if (resumes && options.openingBalances != null) {
      throw new ParameterException(
          spec.commandLine(), "--opening-balances starts a new run, and cannot resume one");
    }
    for (String option : List.of("--input", "--encoding", "--rate")) {
      if (options.topics != null && spec.commandLine().getParseResult().hasMatchedOption(option)) {
        throw new ParameterException(spec.commandLine(), option + " is for files, not for --kafka");
      }
    }
  }

  private int runTopics(StreamExecutionEnvironment env, TopicOptions topics, boolean resumes)
      throws Exception {
    PrintWriter out = spec.commandLine().getOut();
    Brokers brokers = topics.brokers();
    TopicCheck.run(brokers, topics, resumes);
    FlinkSettings.addJobDefaults(env, outputFolder());
    FlinkSettings.retainCheckpoints(env);
    new TopicJob(brokers, topics, options).addTo(env);
    JobClient job = env.executeAsync("ledger");
    String checkpoints = env.getConfiguration().get(CheckpointingOptions.CHECKPOINTS_DIRECTORY);
    out.println("Job " + job.getJobID() + " keeps its checkpoints in " + checkpoints);
    out.flush();
    if (!isDetached(env)) {
      job.getJobExecutionResult().get();
      out.println("The outcomes are in the topic " + topics.outcomes);
      out.flush();
    }
    return ExitCode.OK;
  }

  private int runFiles(StreamExecutionEnvironment env, boolean resumes) throws Exception {
    PrintWriter out = spec.commandLine().getOut();
    PrintWriter err = spec.commandLine().getErr();
    Progress progress = new Progress(err);
    Input input = Survey.of(options.files(), options.readOptions(), progress::checked);
    input.notes().forEach(note -> err.println("note: " + Console.printable(note)));

    OutputFolder output = outputFolder();
    if (resumes) {
      output.reopen();
    } else {
      output.claim();
    }

    Summary summary = new Summary(output);
    // With no rows, only a savepoint can give balances.
    if (input.rows() > 0 || resumes || options.openingBalances != null) {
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

  private OutputFolder outputFolder() throws IOException {
    return options.output == null ? OutputFolder.temporary() : new OutputFolder(options.output);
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

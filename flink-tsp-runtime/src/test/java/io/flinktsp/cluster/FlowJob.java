package io.flinktsp.cluster;

import io.flinktsp.TransactionalOperator;
import io.flinktsp.api.LogScope;
import io.flinktsp.api.Outcome;
import io.flinktsp.api.Table;
import io.flinktsp.oracle.Cue;
import io.flinktsp.oracle.Flow;
import io.flinktsp.oracle.FlowInterpreter;
import io.flinktsp.oracle.Program;
import io.flinktsp.oracle.Verdict;
import java.util.List;
import org.apache.flink.api.common.typeinfo.TypeInformation;
import org.apache.flink.streaming.api.environment.StreamExecutionEnvironment;

/** A job that runs {@link Program}s with a {@link Flow}, from a stage's script to its sink. */
public final class FlowJob {
  public static final String NAME = "flows";
  public static final int INPUTS = 2;

  private FlowJob() {}

  /** The log's scope is null for none. */
  public static TransactionalOperator addTo(
      StreamExecutionEnvironment env, Stage stage, Flow flow, LogScope log) {
    return addTo(env, stage, flow, FlowInterpreter.tables(), log);
  }

  @SuppressWarnings("unchecked") // union takes generic varargs.
  public static TransactionalOperator addTo(
      StreamExecutionEnvironment env, Stage stage, Flow flow, Table<?, ?>[] tables, LogScope log) {
    FlowInterpreter functions =
        new FlowInterpreter(
            flow, INPUTS, (phase, program) -> stage.pass(Stage.Place.valueOf(phase.name())));
    var builder = TransactionalOperator.builder(NAME).tables(tables);
    for (int input = 0; input < INPUTS; input++) {
      builder =
          builder.input(
              stage.source(env, input, TypeInformation.of(Program.class)),
              functions.borders().get(input));
    }
    TransactionalOperator operator = (log == null ? builder : builder.logCommands(log)).build();
    stage.sink(
        NAME,
        functions.all().stream()
            .map(operator::outcomes)
            .reduce((all, more) -> all.union(more))
            .orElseThrow());
    return operator;
  }

  /** Plays cues with a failure among them, and stops the job with a savepoint. */
  public static String playAndStop(Job job, Stage stage, List<Cue> cues) throws Exception {
    stage.play(cues.subList(0, cues.size() / 2));
    job.await("the sources to catch up", () -> stage.isRead(INPUTS));
    job.checkpoint();
    stage.arm(Stage.Place.STATE_ACCESS, 20);
    stage.play(cues.subList(cues.size() / 2, cues.size()));
    job.await("a failure", () -> !stage.isArmed());
    job.checkpoint();
    job.await("the sources to catch up", () -> stage.isRead(INPUTS));
    long lastQuarter =
        cues.stream()
            .skip(3L * cues.size() / 4)
            .filter(Cue.Send.class::isInstance)
            .mapToLong(cue -> ((Program) ((Cue.Send) cue).event()).id())
            .min()
            .orElseThrow();
    job.await(
        "most to have run",
        () ->
            stage.<Verdict>values(NAME).stream()
                .anyMatch(
                    verdict ->
                        verdict.id() >= lastQuarter
                            && !Flow.isSequel(verdict.id())
                            && verdict.status() == Outcome.Status.COMMITTED));
    return job.stopWithSavepoint();
  }
}

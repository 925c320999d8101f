package io.flinktsp.cluster;

import static org.assertj.core.api.Assertions.assertThat;

import io.flinktsp.TransactionalOperator;
import io.flinktsp.api.TransactionFunction;
import io.flinktsp.cluster.Stage.Place;
import io.flinktsp.oracle.Cue;
import io.flinktsp.oracle.Interpreter;
import io.flinktsp.oracle.Interpreter.Style;
import io.flinktsp.oracle.ModelTable;
import io.flinktsp.oracle.Program;
import io.flinktsp.oracle.SerialExecutor;
import io.flinktsp.oracle.Verdict;
import java.util.ArrayList;
import java.util.List;
import java.util.SplittableRandom;
import org.apache.flink.streaming.api.datastream.DataStream;
import org.apache.flink.streaming.api.environment.StreamExecutionEnvironment;

/**
 * The job that runs a script of {@link Program}s, with the two styles on alternate inputs.
 *
 * @param shuffled whether records are rebalanced before the routers and the sink, which gives
 *     unaligned checkpoints edges to overtake on. Lateness then depends on timing.
 */
public record ProgramJob(Cluster cluster, int inputs, boolean shuffled) {
  private static final String SINK = "verdicts";

  public Job start(Setup setup, Stage stage) throws Exception {
    StreamExecutionEnvironment env = cluster.environment(setup);
    TransactionalOperator.Builder builder =
        TransactionalOperator.builder("programs").tables(ModelTable.tables());
    List<TransactionFunction<Program, Verdict>> functions = new ArrayList<>();
    for (int input = 0; input < inputs; input++) {
      TransactionFunction<Program, Verdict> function =
          Interpreter.function(
              "input " + input,
              input % 2 == 0 ? Style.PROCEDURE : Style.OPERATIONS,
              (phase, program) -> stage.pass(Place.valueOf(phase.name())));
      builder = builder.input(shuffle(stage.source(env, input, function.eventType())), function);
      functions.add(function);
    }
    TransactionalOperator operator = builder.build();
    stage.sink(SINK, shuffle(union(functions.stream().map(operator::outcomes).toList())));
    return cluster.submit(env);
  }

  /** Plays the next part of a script, and waits until the sources have sent it. */
  public void play(Job job, Stage stage, List<Cue> part) throws Exception {
    stage.play(part);
    job.await("the sources to catch up", () -> stage.isRead(inputs));
  }

  /** Ends the inputs, and asserts that the verdicts are those of a serial run of the script. */
  public void finishAndCheck(Job job, Stage stage, List<Cue> script) throws Exception {
    stage.end();
    job.awaitSuccess();
    Verdict.assertSame(stage.values(SINK), SerialExecutor.verdictsOf(script));
    assertThat(stage.<Verdict>received(SINK))
        .allMatch(record -> record.timestamp() == record.value().timestamp());
  }

  /**
   * Runs a script with one failure at each of the places, at seeded random points, and checks the
   * verdicts. Each failure must lead to a restore with unreleased transactions, so the script needs
   * some disorder, and at least 400 programs per failure.
   */
  public void runWithFailures(Setup setup, List<Cue> script, List<Place> places, long seed)
      throws Exception {
    SplittableRandom random = new SplittableRandom(seed);
    int part = script.size() / (places.size() + 1);
    try (Stage stage = new Stage();
        Job job = start(setup.restarts(places.size()), stage)) {
      int played = part - random.nextInt(part / 4);
      play(job, stage, script.subList(0, played));
      for (Place place : places) {
        job.checkpoint();
        int restored = stage.restoredUnreleased();
        boolean perRecord = place != Place.SNAPSHOT && place != Place.CHECKPOINT_COMPLETE;
        stage.arm(place, 1 + random.nextInt(perRecord ? part / 3 : 2));
        stage.play(script.subList(played, played + part));
        played += part;
        job.await("the failure at " + place, () -> !stage.isArmed());
        job.await(
            "a restore with unreleased transactions", () -> stage.restoredUnreleased() > restored);
        play(job, stage, List.of());
      }
      stage.play(script.subList(played, script.size()));
      finishAndCheck(job, stage, script);
    }
  }

  private <T> DataStream<T> shuffle(DataStream<T> stream) {
    return shuffled ? stream.rebalance() : stream;
  }

  @SuppressWarnings("unchecked") // union takes generic varargs.
  private static <T> DataStream<T> union(List<DataStream<T>> streams) {
    return streams.stream().reduce((first, second) -> first.union(second)).orElseThrow();
  }
}

package io.flinktsp.shards;

import io.flinktsp.TransactionalOperator;
import io.flinktsp.api.TransactionFunction;
import io.flinktsp.api.TspOptions;
import io.flinktsp.cluster.Job;
import io.flinktsp.cluster.Setup;
import io.flinktsp.cluster.Setup.Backend;
import io.flinktsp.cluster.Stage;
import io.flinktsp.oracle.Cue;
import io.flinktsp.oracle.Generator;
import io.flinktsp.oracle.Interpreter;
import io.flinktsp.oracle.Interpreter.Phase;
import io.flinktsp.oracle.Interpreter.Probe;
import io.flinktsp.oracle.Interpreter.Style;
import io.flinktsp.oracle.ModelTable;
import io.flinktsp.oracle.Program;
import io.flinktsp.oracle.Program.Declared;
import io.flinktsp.oracle.Program.Instruction;
import io.flinktsp.oracle.Program.Twist;
import io.flinktsp.oracle.Program.Verb;
import io.flinktsp.oracle.SerialExecutor;
import io.flinktsp.oracle.Verdict;
import java.util.List;
import java.util.concurrent.locks.LockSupport;
import java.util.stream.IntStream;
import org.apache.flink.api.common.typeinfo.TypeInformation;
import org.apache.flink.streaming.api.datastream.DataStream;
import org.apache.flink.streaming.api.environment.StreamExecutionEnvironment;

/**
 * The parts of a job that runs {@link Program}s, for tests that put them together their own way.
 */
final class Programs {
  /** One input has procedures, and the other operations. */
  static final int INPUTS = 2;

  static final String SINK = "verdicts";

  /** Makes the shards slower than the sources, so that buffers fill and loans stay open. */
  static final Probe SLOW =
      (phase, program) -> {
        if (phase == Phase.STATE_ACCESS) {
          LockSupport.parkNanos(300_000);
        }
      };

  private Programs() {}

  static Setup shards(int shards) {
    return Setup.on(Backend.HEAP).set(TspOptions.SHARDS, shards);
  }

  static List<Cue> script(long seed) {
    return new Generator(seed).programs(1200).watermarkSpacing(20).script();
  }

  /** Makes a program that changes the given rows of the first table. */
  static Program modifying(long id, IntStream keys) {
    List<Instruction> steps =
        keys.mapToObj(key -> new Instruction(Verb.MODIFY, 0, key, Declared.WRITE, 0)).toList();
    return new Program(id, id, Twist.NONE, steps);
  }

  /** Adds sources, an operator and a sink. */
  static StreamExecutionEnvironment job(StreamExecutionEnvironment env, Stage stage, Probe probe) {
    sink(stage, SINK, operator("programs", sources(env, stage), probe));
    return env;
  }

  static List<DataStream<Program>> sources(StreamExecutionEnvironment env, Stage stage) {
    return IntStream.range(0, INPUTS)
        .mapToObj(input -> stage.source(env, input, TypeInformation.of(Program.class)))
        .toList();
  }

  /** Returns the verdicts of each input. */
  static List<DataStream<Verdict>> operator(
      String name, List<DataStream<Program>> inputs, Probe probe) {
    TransactionFunction<Program, Verdict> procedures =
        Interpreter.function("procedures", Style.PROCEDURE, probe);
    TransactionFunction<Program, Verdict> operations =
        Interpreter.function("operations", Style.OPERATIONS, probe);
    TransactionalOperator operator =
        TransactionalOperator.builder(name)
            .tables(ModelTable.tables())
            .input(inputs.get(0), procedures)
            .input(inputs.get(1), operations)
            .build();
    return List.of(operator.outcomes(procedures), operator.outcomes(operations));
  }

  static <T> void sink(Stage stage, String name, List<DataStream<T>> streams) {
    stage.sink(name, union(streams));
  }

  @SuppressWarnings("unchecked") // union takes generic varargs.
  static <T> DataStream<T> union(List<DataStream<T>> streams) {
    return streams.get(0).union(streams.get(1));
  }

  /** Plays the next part of a script, and waits until the sources have sent it. */
  static void play(Job job, Stage stage, List<Cue> part) throws Exception {
    stage.play(part);
    job.await("the sources to catch up", () -> stage.isRead(INPUTS));
  }

  /** Ends the inputs, and asserts that the verdicts are those of a serial run of the script. */
  static void finishAndCheck(Job job, Stage stage, List<Cue> script) throws Exception {
    stage.end();
    job.awaitSuccess();
    Verdict.assertSame(stage.values(SINK), SerialExecutor.verdictsOf(script));
  }

  /** Returns one of so many equal parts of a script. */
  static List<Cue> part(List<Cue> script, int part, int parts) {
    return script.subList(script.size() * part / parts, script.size() * (part + 1) / parts);
  }
}

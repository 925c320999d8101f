package io.flinktsp.oracle;

import io.flinktsp.api.AbortException;
import io.flinktsp.api.Keys;
import io.flinktsp.api.Outcome;
import io.flinktsp.api.TransactionFunction;
import io.flinktsp.oracle.Program.Instruction;
import io.flinktsp.oracle.Program.Twist;
import java.io.IOException;
import java.io.Serializable;
import java.time.Duration;
import java.util.concurrent.TimeoutException;
import org.apache.flink.api.common.typeinfo.TypeInformation;
import org.apache.flink.api.common.typeinfo.Types;

/** Transaction functions that run {@link Program}s through the public API, in either style. */
public final class Interpreter {
  private Interpreter() {}

  /** The styles of state access. */
  public enum Style {
    PROCEDURE,
    OPERATIONS
  }

  /** The steps of a function. */
  public enum Phase {
    PRE_PROCESS,
    STATE_ACCESS,
    POST_PROCESS
  }

  /** Lets a test watch, delay or break the start of each step. */
  @FunctionalInterface
  public interface Probe extends Serializable {
    Probe NONE = (phase, program) -> {};

    void at(Phase phase, Program program) throws Exception;

    /** Returns the type that the functions give their events or their outputs. */
    default <T> TypeInformation<T> typeOf(Class<T> type) {
      return TypeInformation.of(type);
    }
  }

  /** Gives the table at an index. */
  @FunctionalInterface
  public interface Tables extends Serializable {
    ModelTable<?, ?> at(int index);
  }

  public static TransactionFunction<Program, Verdict> function(
      String name, Style style, Probe probe) {
    return function(name, style, probe, ModelTable::at);
  }

  /** The same on other tables, which have the defaults and invariants of those they stand for. */
  public static TransactionFunction<Program, Verdict> function(
      String name, Style style, Probe probe, Tables tables) {
    return function(
        name, style == Style.PROCEDURE ? Input.PROCEDURE : Input.OPERATIONS, probe, tables);
  }

  static TransactionFunction<Program, Verdict> function(
      String name, Input input, Probe probe, Tables tables) {
    TransactionFunction.Declared<Program> declared =
        start(name, input, probe.typeOf(Program.class), probe, tables);
    TransactionFunction<Program, Outcome<Program, Long>> function =
        switch (input.style()) {
          case PROCEDURE ->
              declared.procedure(
                  Types.LONG,
                  (program, tx) -> {
                    probe.at(Phase.STATE_ACCESS, program);
                    return Procedures.run(program, tables, tx);
                  });
          case OPERATIONS ->
              declared.operations(
                  Types.LONG,
                  (program, operations) -> {
                    probe.at(Phase.STATE_ACCESS, program);
                    return Plans.list(program, tables, operations);
                  });
        };
    return judged(function, probe);
  }

  /** Returns a function that lacks its state access. */
  static TransactionFunction.Declared<Program> start(
      String name, Input input, TypeInformation<Program> type, Probe probe, Tables tables) {
    TransactionFunction.Declared<Program> declared =
        preProcessed(TransactionFunction.named(name, type), input.declaresNothing(), probe, tables);
    return input.isIdempotent()
        ? declared.idempotent(
            Program::request, Program::payload, Duration.ofMillis(SerialReceipts.RETENTION_MILLIS))
        : declared;
  }

  private static TransactionFunction.Declared<Program> preProcessed(
      TransactionFunction.Named<Program> named,
      boolean declaresNothing,
      Probe probe,
      Tables tables) {
    if (declaresNothing) {
      return named.orderBy(
          program -> {
            probe.at(Phase.PRE_PROCESS, program);
            if (program.twist() == Twist.THROW_IN_PRE_PROCESS) {
              throwFor(program);
            }
            return program.orderKey();
          });
    }
    return named.preProcess(
        (program, keys) -> {
          probe.at(Phase.PRE_PROCESS, program);
          declare(program, tables, keys);
        });
  }

  static TransactionFunction<Program, Verdict> judged(
      TransactionFunction<Program, Outcome<Program, Long>> function, Probe probe) {
    return function.postProcess(
        probe.typeOf(Verdict.class),
        outcome -> {
          probe.at(Phase.POST_PROCESS, outcome.event());
          if (outcome.event().twist() == Twist.THROW_IN_POST_PROCESS
              && outcome.status() != Outcome.Status.FAILED) {
            throw new TimeoutException();
          }
          return Verdict.of(outcome);
        });
  }

  /** Skips and throws only after declaring, so that the keys must be taken back. */
  private static void declare(Program program, Tables tables, Keys keys) throws IOException {
    keys.orderBy(program.orderKey());
    for (Instruction step : program.instructions()) {
      declare(step, tables.at(step.table()), keys);
    }
    if (program.twist() == Twist.SKIP) {
      keys.skip();
    } else if (program.twist() == Twist.THROW_IN_PRE_PROCESS) {
      throwFor(program);
    }
  }

  private static void throwFor(Program program) throws IOException {
    if (program.throwsAborts()) {
      throw new AbortException(Program.REFUSED);
    }
    throw new IOException();
  }

  private static <K, V> void declare(Instruction step, ModelTable<K, V> model, Keys keys) {
    int key = step.declaredKey(keys.timestamp());
    switch (step.declared()) {
      case READ -> keys.read(model.table(), model.key(key));
      case WRITE -> keys.write(model.table(), model.key(key));
      case READ_PARTITION -> keys.readPartition(model.table(), partitionOf(key, model));
      case WRITE_PARTITION -> keys.writePartition(model.table(), partitionOf(key, model));
      case READ_INDEX -> keys.readIndex(model.table(), IndexSpan.indexOf(step, model));
      case ADD -> keys.add(model.table(), model.key(key));
      case NOT -> {}
    }
  }

  private static Object[] partitionOf(int key, ModelTable<?, ?> model) {
    return model.components(key).subList(0, model.partitionSize()).toArray();
  }
}

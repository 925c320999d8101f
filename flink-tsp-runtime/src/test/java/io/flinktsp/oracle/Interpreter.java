package io.flinktsp.oracle;

import java.util.Iterator;
import java.util.Map;
import static io.flinktsp.oracle.Program.hits;
import static io.flinktsp.oracle.Program.mix;
import static io.flinktsp.oracle.Program.numberOf;

import io.flinktsp.api.Keys;
import io.flinktsp.api.Operand;
import io.flinktsp.api.Operations;
import io.flinktsp.api.Outcome;
import io.flinktsp.api.Table;
import io.flinktsp.api.Transaction;
import io.flinktsp.api.TransactionFunction;
import io.flinktsp.oracle.Program.Instruction;
import io.flinktsp.oracle.Program.Twist;
import java.io.IOException;
import java.io.Serializable;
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
    return function(name, style == Style.PROCEDURE ? Input.PROCEDURE : Input.OPERATIONS, probe, tables);
  }

  static TransactionFunction<Program, Verdict> function(
      String name, Input input, Probe probe, Tables tables) {
    TransactionFunction.Declared<Program> declared = start(name, input.declaresNothing, probe, tables);
    TransactionFunction<Program, Outcome<Program, Long>> function =
        switch (input.style) {
          case PROCEDURE ->
              declared.procedure(
                  Types.LONG,
                  (program, tx) -> {
                    probe.at(Phase.STATE_ACCESS, program);
                    return run(program, tables, tx);
                  });
          case OPERATIONS ->
              declared.operations(
                  Types.LONG,
                  (program, operations) -> {
                    probe.at(Phase.STATE_ACCESS, program);
                    Operand<Long> digest = operations.constant(program.id());
                    for (Instruction step : program.instructions()) {
                      digest = plan(step, tables.at(step.table()), digest, operations);
                    }
                    return digest;
                  });
        };
    return judged(function, probe);
  }

  /** Returns a function that lacks its state access. */
  static TransactionFunction.Declared<Program> start(
      String name, boolean declaresNothing, Probe probe, Tables tables) {
    TransactionFunction.Named<Program> named = TransactionFunction.named(name, Program.class);
    if (declaresNothing) {
      return named.orderBy(
          program -> {
            probe.at(Phase.PRE_PROCESS, program);
            if (program.twist() == Twist.THROW_IN_PRE_PROCESS) {
              throw new IOException();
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
        TypeInformation.of(Verdict.class),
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
      throw new IOException();
    }
  }

  private static <K> void declare(Instruction step, ModelTable<K, ?> model, Keys keys) {
    int key = step.declaredKey(keys.timestamp());
    switch (step.declared()) {
      case READ -> keys.read(model.table(), model.key(key));
      case WRITE -> keys.write(model.table(), model.key(key));
      case READ_PARTITION -> keys.readPartition(model.table(), partitionOf(key, model));
      case WRITE_PARTITION -> keys.writePartition(model.table(), partitionOf(key, model));
      case NOT -> {}
    }
  }

  private static Object[] partitionOf(int key, ModelTable<?, ?> model) {
    return model.components(key).subList(0, model.partitionSize()).toArray();
  }

  static long run(Program program, Tables tables, Transaction tx) {
    long digest = program.id();
    for (Instruction step : program.instructions()) {
      digest = run(step, tables.at(step.table()), digest, tx);
    }
    return digest;
  }

  /** Carries on after an abort, which nothing that follows may undo. */
  private static <K, V> long run(
      Instruction step, ModelTable<K, V> model, long digest, Transaction tx) {
    Table<K, V> table = model.table();
    K key = model.key(step.usedKey(tx.timestamp(), digest));
    return switch (step.verb()) {
      case GET -> mix(digest, model.number(tx.get(table, key)));
      case FIND -> mix(digest, model.numberOrMissing(tx.find(table, key)));
      case SCRIBBLE -> {
        V value = tx.find(table, key).orElseGet(() -> tx.get(table, key));
        yield mix(digest, scribbleOn(value, model));
      }
      case PUT, PUT_DIGEST -> {
        V value = model.value(step.verb() == Program.Verb.PUT ? step.argument() : numberOf(digest));
        tx.put(table, key, value);
        scribbleOn(value, model);
        yield digest;
      }
      case MODIFY -> {
        V value = modified(tx.get(table, key), digest, model);
        tx.put(table, key, value);
        yield mix(digest, model.number(value));
      }
      case DELETE -> {
        boolean existed = tx.find(table, key).isPresent();
        tx.delete(table, key);
        yield mix(digest, existed ? 1 : 0);
      }
      case REQUIRE, ENSURE -> {
        long found = model.numberOrMissing(tx.find(table, key));
        if (hits(step.verb() == Program.Verb.REQUIRE ? digest : found, step.argument())) {
          tx.abort(step.toString());
        }
        yield digest;
      }
      case THROW -> orThrow(digest, step);
      case IGNORE -> digest;
      case RANGE, RANGE_ACROSS, CHANGE_RANGE -> runRange(step, model, digest, tx);
    };
  }

  private static <K, V> long runRange(
      Instruction step, ModelTable<K, V> model, long start, Transaction tx) {
    long digest = start;
    Iterator<Map.Entry<K, V>> rows = Span.of(step).in(tx, model).stream().iterator();
    while (rows.hasNext()) {
      Map.Entry<K, V> row = rows.next();
      digest = Program.mixRow(digest, row.getKey(), scribbleOn(row.getValue(), model));
      if (step.verb() != Program.Verb.CHANGE_RANGE) {
        continue;
      }
      if (Program.changedBy(digest) == Program.MISSING) {
        tx.delete(model.table(), row.getKey());
      } else {
        tx.put(model.table(), row.getKey(), model.value(Program.changedBy(digest)));
      }
    }
    return digest;
  }

  private static <K, V> Operand<Long> plan(
      Instruction step, ModelTable<K, V> model, Operand<Long> digest, Operations operations) {
    Table<K, V> table = model.table();
    K key = model.key(step.key());
    int argument = step.argument();
    return switch (step.verb()) {
      case GET -> digest.with(operations.read(table, key).map(model::number), Program::mix);
      case SCRIBBLE ->
          digest.with(operations.read(table, key), (d, value) -> mix(d, scribbleOn(value, model)));
      case FIND ->
          digest.with(operations.find(table, key).map(model::numberOrMissing), Program::mix);
      case PUT -> {
        V value = model.value(argument);
        operations.write(table, key, value);
        scribbleOn(value, model);
        yield digest;
      }
      case PUT_DIGEST -> {
        operations.writeFrom(table, key, digest.map(d -> model.value(numberOf(d))));
        yield digest;
      }
      case MODIFY ->
          operations
              .modify(table, key, digest, (value, d) -> modified(value, d, model))
              .with(digest, (value, d) -> mix(d, model.number(value)));
      case DELETE ->
          digest.with(operations.delete(table, key), (d, existed) -> mix(d, existed ? 1 : 0));
      case REQUIRE -> {
        operations.find(table, key).require(digest, d -> !hits(d, argument), step.toString());
        yield digest;
      }
      case ENSURE -> {
        operations
            .find(table, key)
            .ensure(row -> !hits(model.numberOrMissing(row), argument), step.toString());
        yield digest;
      }
      case THROW -> digest.map(d -> orThrow(d, step));
      case IGNORE -> digest;
      case RANGE, RANGE_ACROSS, CHANGE_RANGE -> throw new AssertionError("A plan has no ranges");
    };
  }

  private static <V> V modified(V value, long digest, ModelTable<?, V> model) {
    return model.overwrite().apply(value, numberOf(mix(digest, model.number(value))));
  }

  /** Spoils a mutable value, and returns the number that it stood for. */
  static <V> long scribbleOn(V value, ModelTable<?, V> model) {
    long number = model.number(value);
    V unused = model.overwrite().apply(value, number + 1);
    return number;
  }

  private static long orThrow(long digest, Instruction step) {
    if (hits(digest, step.argument())) {
      throw new ArithmeticException();
    }
    return digest;
  }
}

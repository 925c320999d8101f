package io.flinktsp.oracle;

import static io.flinktsp.oracle.Program.hits;
import static io.flinktsp.oracle.Program.mix;
import static io.flinktsp.oracle.Program.numberOf;

import io.flinktsp.api.AbortException;
import io.flinktsp.api.Range;
import io.flinktsp.api.Table;
import io.flinktsp.api.Transaction;
import io.flinktsp.api.Version;
import io.flinktsp.oracle.Program.Instruction;
import java.util.Iterator;
import java.util.List;
import java.util.Map;
import java.util.Optional;

/** Runs a {@link Program} as a procedure. */
final class Procedures {
  private Procedures() {}

  static long run(Program program, Interpreter.Tables tables, Transaction tx) {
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
      case REQUIRE -> {
        if (hits(digest, step.argument())) {
          tx.abort(step.toString());
        }
        Optional<V> unused = tx.find(table, key);
        yield digest;
      }
      case ENSURE -> {
        if (hits(model.numberOrMissing(tx.find(table, key)), step.argument())) {
          tx.abort(step.toString());
        }
        yield digest;
      }
      case THROW, THROW_ABORT -> orThrow(digest, step);
      case IGNORE -> digest;
      case ADD -> {
        tx.add(table, key, model.value(numberOf(digest)));
        yield digest;
      }
      case RANGE, RANGE_ACROSS, CHANGE_RANGE ->
          runRange(step, Span.of(step).in(tx, model), model, digest, tx);
      case SWAP -> {
        K first = model.key(model.firstInPartition(step.key()));
        long own = model.numberOrMissing(tx.find(table, key));
        long other = model.numberOrMissing(tx.find(table, first));
        set(key, other, model, tx);
        set(first, own, model, tx);
        yield mix(mix(digest, own), other);
      }
      case LOOKUP -> mixKeys(digest, IndexSpan.of(step).lookUp(tx, model).stream().toList());
      case INDEX_KEYS -> mixKeys(digest, IndexSpan.of(step).in(tx, model).keys().toList());
      case INDEX_ROWS, CHANGE_INDEX_ROWS ->
          runRange(step, IndexSpan.of(step).in(tx, model), model, digest, tx);
      case AS_OF ->
          mix(
              digest,
              tx.findAsOf(table, key, Past.of(step, tx.timestamp()).from())
                  .map(value -> scribbleOn(value, model))
                  .orElse(Program.MISSING));
      case VERSIONS -> readVersions(key, Past.of(step, tx.timestamp()), model, digest, tx);
    };
  }

  private static long mixKeys(long start, List<?> keys) {
    long digest = start;
    for (Object key : keys) {
      digest = Program.mixRow(digest, key, 0);
    }
    return digest;
  }

  private static <K, V> long readVersions(
      K key, Past past, ModelTable<K, V> model, long start, Transaction tx) {
    long digest = start;
    for (Version<V> version : tx.versions(model.table(), key, past.from(), past.to()).toList()) {
      long number = version.value() == null ? Program.MISSING : scribbleOn(version.value(), model);
      digest = mix(mix(digest, tx.timestamp() - version.timestamp()), number);
    }
    return digest;
  }

  private static <K, V> long runRange(
      Instruction step, Range<K, V> range, ModelTable<K, V> model, long start, Transaction tx) {
    long digest = start;
    Iterator<Map.Entry<K, V>> rows = range.stream().iterator();
    while (rows.hasNext()) {
      Map.Entry<K, V> row = rows.next();
      digest = Program.mixRow(digest, row.getKey(), scribbleOn(row.getValue(), model));
      if (step.verb() == Program.Verb.CHANGE_RANGE
          || step.verb() == Program.Verb.CHANGE_INDEX_ROWS) {
        set(row.getKey(), Program.changedBy(digest), model, tx);
      }
      if (step.verb() == Program.Verb.CHANGE_INDEX_ROWS) {
        set(model.key(step.key()), Program.changedBy(~digest), model, tx);
      }
    }
    return digest;
  }

  private static <K, V> void set(K key, long number, ModelTable<K, V> model, Transaction tx) {
    if (number == Program.MISSING) {
      tx.delete(model.table(), key);
    } else {
      tx.put(model.table(), key, model.value(number));
    }
  }

  static <V> V modified(V value, long digest, ModelTable<?, V> model) {
    return model.overwrite().apply(value, numberOf(mix(digest, model.number(value))));
  }

  /** Spoils a mutable value, and returns the number that it stood for. */
  static <V> long scribbleOn(V value, ModelTable<?, V> model) {
    long number = model.number(value);
    V unused = model.overwrite().apply(value, number + 1);
    return number;
  }

  static long orThrow(long digest, Instruction step) {
    if (hits(digest, step.argument())) {
      throw step.verb() == Program.Verb.THROW
          ? new ArithmeticException()
          : new AbortException(step.toString());
    }
    return digest;
  }
}

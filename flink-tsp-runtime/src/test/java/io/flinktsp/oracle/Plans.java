package io.flinktsp.oracle;

import static io.flinktsp.oracle.Procedures.modified;
import static io.flinktsp.oracle.Procedures.orThrow;
import static io.flinktsp.oracle.Procedures.scribbleOn;
import static io.flinktsp.oracle.Program.hits;
import static io.flinktsp.oracle.Program.mix;
import static io.flinktsp.oracle.Program.numberOf;

import io.flinktsp.api.Operand;
import io.flinktsp.api.Operations;
import io.flinktsp.api.Table;
import io.flinktsp.oracle.Program.Instruction;

/** Lists a {@link Program} as operations. */
final class Plans {
  private Plans() {}

  static Operand<Long> list(Program program, Interpreter.Tables tables, Operations operations) {
    Operand<Long> digest = operations.constant(program.id());
    for (Instruction step : program.instructions()) {
      digest = plan(step, tables.at(step.table()), digest, operations);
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
}

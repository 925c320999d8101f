package io.flinktsp.oracle;

import io.flinktsp.api.TransactionFunction;
import io.flinktsp.oracle.Interpreter.Probe;
import io.flinktsp.oracle.Interpreter.Style;
import java.io.Serializable;
import java.util.List;
import java.util.stream.IntStream;
import java.util.stream.Stream;

/** The kind of function that an input has, which limits what its programs can do. */
public record Input(Style style, boolean declaresNothing, boolean isIdempotent)
    implements Serializable {
  public static final Input PROCEDURE = new Input(Style.PROCEDURE, false, false);
  public static final Input OPERATIONS = new Input(Style.OPERATIONS, false, false);

  /** One of each style. They can run on several shards. */
  public static final List<Input> DECLARING = List.of(PROCEDURE, OPERATIONS);

  /** One of each kind. */
  public static final List<Input> ALL =
      DECLARING.stream()
          .flatMap(input -> Stream.of(input, input.undeclared()))
          .flatMap(input -> Stream.of(input, input.idempotent()))
          .toList();

  /** Returns a function for each input. */
  public static List<TransactionFunction<Program, Verdict>> functions(
      List<Input> inputs, Probe probe, Interpreter.Tables tables) {
    return IntStream.range(0, inputs.size())
        .mapToObj(at -> Interpreter.function("input " + at, inputs.get(at), probe, tables))
        .toList();
  }

  public Input undeclared() {
    return new Input(style, true, isIdempotent);
  }

  public Input idempotent() {
    return new Input(style, declaresNothing, true);
  }

  @Override
  public String toString() {
    return (isIdempotent ? "idempotent " : "") + (declaresNothing ? "undeclared " : "") + style;
  }
}

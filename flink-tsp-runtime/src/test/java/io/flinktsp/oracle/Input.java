package io.flinktsp.oracle;

import io.flinktsp.api.TransactionFunction;
import io.flinktsp.oracle.Interpreter.Probe;
import io.flinktsp.oracle.Interpreter.Style;
import java.util.List;
import java.util.stream.IntStream;

/** The kind of function that an input has, which limits what its programs can do. */
public enum Input {
  PROCEDURE(Style.PROCEDURE, false),
  OPERATIONS(Style.OPERATIONS, false),
  UNDECLARED_PROCEDURE(Style.PROCEDURE, true),
  UNDECLARED_OPERATIONS(Style.OPERATIONS, true);

  /** Those that can run on several shards. */
  public static final List<Input> DECLARING = List.of(PROCEDURE, OPERATIONS);

  final Style style;
  final boolean declaresNothing;

  Input(Style style, boolean declaresNothing) {
    this.style = style;
    this.declaresNothing = declaresNothing;
  }

  /** Returns a function for each input. */
  public static List<TransactionFunction<Program, Verdict>> functions(
      List<Input> inputs, Probe probe, Interpreter.Tables tables) {
    return IntStream.range(0, inputs.size())
        .mapToObj(at -> Interpreter.function("input " + at, inputs.get(at), probe, tables))
        .toList();
  }
}

package io.flinktsp.internal.sql.run;

import io.flinktsp.internal.value.Handles;
import java.util.List;
import java.util.function.Function;
import org.apache.flink.table.functions.FunctionContext;
import org.apache.flink.table.functions.SpecializedFunction.ExpressionEvaluator;
import org.jspecify.annotations.Nullable;

/** An expression that Flink's planner has generated code for. That is compiled at its first use. */
public final class Evaluation implements Value {
  private static final long serialVersionUID = 1L;

  private final ExpressionEvaluator evaluator;
  private final List<Value> arguments;
  private transient @Nullable Function<Object, @Nullable Object> compiled;

  public Evaluation(ExpressionEvaluator evaluator, List<Value> arguments) {
    this.evaluator = evaluator;
    this.arguments = List.copyOf(arguments);
  }

  @Override
  public @Nullable Object of(Frame frame) {
    return open().apply(frame);
  }

  /** Compiles the code and opens the user's functions in it, unless that has been done. */
  Function<Object, @Nullable Object> open() {
    if (compiled == null) {
      compiled =
          Handles.call(
              evaluator.open(
                  new FunctionContext(null, Thread.currentThread().getContextClassLoader(), null)),
              arguments.stream().map(Evaluation::fromFrame).toList());
    }
    return compiled;
  }

  void close() {
    evaluator.close();
  }

  private static Function<Object, @Nullable Object> fromFrame(Value argument) {
    return frame -> argument.of((Frame) frame);
  }
}

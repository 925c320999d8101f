package io.flinktsp.kafka;

import org.apache.flink.api.common.typeinfo.TypeInformation;
import org.apache.flink.api.java.tuple.Tuple2;
import org.apache.flink.streaming.api.functions.ProcessFunction;
import org.apache.flink.types.Either;
import org.apache.flink.util.Collector;
import org.apache.flink.util.OutputTag;
import org.apache.flink.util.function.SerializableFunction;

/** Parts events from dead letters. */
final class Sorter<T, OUT> extends ProcessFunction<Either<DeadLetter, Tuple2<T, Long>>, OUT> {
  static final OutputTag<DeadLetter> DEAD_LETTERS =
      new OutputTag<>("dead letters", TypeInformation.of(DeadLetter.class));

  private static final long serialVersionUID = 1L;

  private final boolean deadLettersAreRead;

  private final SerializableFunction<Tuple2<T, Long>, OUT> toOutput;

  Sorter(boolean deadLettersAreRead, SerializableFunction<Tuple2<T, Long>, OUT> toOutput) {
    this.toOutput = toOutput;
    this.deadLettersAreRead = deadLettersAreRead;
  }

  @Override
  public void processElement(
      Either<DeadLetter, Tuple2<T, Long>> decoded, Context context, Collector<OUT> out) {
    if (decoded.isRight()) {
      out.collect(toOutput.apply(decoded.right()));
    } else if (deadLettersAreRead) {
      context.output(DEAD_LETTERS, decoded.left());
    } else {
      throw new IllegalStateException(
          decoded.left() + ". To go on past such records, use readWithDeadLetters.");
    }
  }
}

package io.flinktsp.savepoint;

import io.flinktsp.api.Keys;
import io.flinktsp.api.Table;
import io.flinktsp.api.Transaction;
import io.flinktsp.api.TransactionFunction;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.atomic.AtomicLong;
import java.util.function.Consumer;
import java.util.stream.Stream;

/**
 * The tables and functions of one of the {@link Runs}. The events of its first two inputs are the
 * numbers of <i>steps</i>, which are lambdas of the test. Only the second may schedule, since that
 * ties it to shard 0.
 */
record Code(List<Table<?, ?>> tables, List<TransactionFunction<?, ?>> inputs) {
  static final int PLAIN_INPUT = 0;
  static final int SCHEDULING_INPUT = 1;

  private static final String PLAIN = "step";
  private static final String SCHEDULING = "scheduling step";
  private static final Map<Long, Step> STEPS = new ConcurrentHashMap<>();
  private static final AtomicLong NUMBERS = new AtomicLong();

  private record Step(Consumer<Keys> keys, Consumer<Transaction> body) {}

  static Code of(Table<?, ?>... tables) {
    return new Code(List.of(tables), List.of(steps(PLAIN), steps(SCHEDULING)));
  }

  /** Returns the event that runs the lambdas. */
  static Long step(Consumer<Keys> keys, Consumer<Transaction> body) {
    long number = NUMBERS.incrementAndGet();
    STEPS.put(number, new Step(keys, body));
    return number;
  }

  static boolean isStep(String function) {
    return function.equals(PLAIN) || function.equals(SCHEDULING);
  }

  /** Call before {@link #withInput}. */
  Code scheduling(TransactionFunction<?, ?>... followUps) {
    return new Code(tables, List.of(steps(PLAIN), steps(SCHEDULING, followUps)));
  }

  /** Attaches a function to an input that stays empty. */
  Code withInput(TransactionFunction<?, ?> function) {
    return new Code(tables, Stream.concat(inputs.stream(), Stream.of(function)).toList());
  }

  /** Returns all functions that have outcomes. */
  List<TransactionFunction<?, ?>> functions() {
    return Stream.<Stream<? extends TransactionFunction<?, ?>>>of(
            inputs.stream(),
            inputs.get(SCHEDULING_INPUT).links().next().stream(),
            tables.stream()
                .flatMap(table -> table.expiryAction().stream())
                .map(action -> action.function()))
        .<TransactionFunction<?, ?>>flatMap(some -> some)
        .distinct()
        .toList();
  }

  private static TransactionFunction<?, ?> steps(
      String name, TransactionFunction<?, ?>... followUps) {
    var declared =
        TransactionFunction.named(name, Long.class)
            .preProcess((step, keys) -> STEPS.get(step).keys.accept(keys));
    for (TransactionFunction<?, ?> followUp : followUps) {
      declared = declared.schedules(followUp, Duration.ZERO);
    }
    return declared.procedure((step, tx) -> STEPS.get(step).body.accept(tx));
  }
}

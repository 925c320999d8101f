package io.flinktsp.api;

import static java.util.Objects.requireNonNull;

import java.io.Serializable;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import org.apache.flink.annotation.Internal;
import org.jspecify.annotations.Nullable;

/**
 * A function's place in a dataflow, as {@link TransactionFunction.Declared} was told it. Functions
 * are immutable and can name only those made before them, so the only cycle is a function that
 * schedules itself.
 *
 * @param interior whether the function runs on the rows that another has declared
 * @param triggered the functions that run after it, each as a transaction of its own
 * @param nested the functions that run as a part of its transaction
 * @param scheduled its follow-ups
 * @param windows the windows that it owns
 * @param ownDelay the least delay with which it schedules itself, if it does
 * @param partitioning what its timers, windows and batches are kept apart by, if anything
 */
@Internal
public record Links(
    boolean interior,
    List<TransactionFunction<?, ?>> triggered,
    List<TransactionFunction<?, ?>> nested,
    List<FollowUp> scheduled,
    List<SlidingWindow<?>> windows,
    @Nullable Duration ownDelay,
    @Nullable Partitioning<?, ?> partitioning)
    implements Serializable {
  static Links none(boolean interior) {
    return new Links(interior, List.of(), List.of(), List.of(), List.of(), null, null);
  }

  Links triggering(TransactionFunction<?, ?> next) {
    return new Links(
        interior,
        Lists.with(triggered, checked(next, true)),
        nested,
        scheduled,
        windows,
        ownDelay,
        partitioning);
  }

  Links nesting(TransactionFunction<?, ?> next) {
    return new Links(
        interior,
        triggered,
        Lists.with(nested, checked(next, true)),
        scheduled,
        windows,
        ownDelay,
        partitioning);
  }

  Links scheduling(TransactionFunction<?, ?> next, Duration leastDelay) {
    if (leastDelay.isNegative()) {
      throw new IllegalArgumentException(
          "The least delay of function '%s' is %s but must not be negative"
              .formatted(next, leastDelay));
    }
    return new Links(
        interior,
        triggered,
        nested,
        Lists.with(scheduled, new FollowUp(checked(next, false), leastDelay)),
        windows,
        ownDelay,
        partitioning);
  }

  Links schedulingItself(Duration leastDelay) {
    return new Links(interior, triggered, nested, scheduled, windows, leastDelay, partitioning);
  }

  Links partitionedBy(Partitioning<?, ?> partitions) {
    return new Links(interior, triggered, nested, scheduled, windows, ownDelay, partitions);
  }

  Links owning(SlidingWindow<?> window) {
    return new Links(
        interior,
        triggered,
        nested,
        scheduled,
        Lists.with(windows, requireNonNull(window, "window")),
        ownDelay,
        partitioning);
  }

  /** Returns all functions that this one leads to directly. */
  public List<TransactionFunction<?, ?>> next() {
    List<TransactionFunction<?, ?>> all = new ArrayList<>(triggered);
    all.addAll(nested);
    scheduled.forEach(followUp -> all.add(followUp.function));
    return all;
  }

  private TransactionFunction<?, ?> checked(TransactionFunction<?, ?> next, boolean inPlace) {
    if (next.links().interior != inPlace) {
      throw new IllegalArgumentException(
          (inPlace
                  ? "Function '%s' declares keys, which one that is triggered or nested cannot. Start it with interior(), or schedule it."
                  : "Function '%s' is interior, but a follow-up has to declare its keys with preProcess()")
              .formatted(next));
    }
    if (next().stream().anyMatch(known -> known.name().equals(next.name()))) {
      throw new IllegalArgumentException("A function leads to '" + next + "' twice");
    }
    return next;
  }

  /**
   * A function that may be scheduled.
   *
   * @param leastDelay the shortest delay that it may be given
   */
  public record FollowUp(TransactionFunction<?, ?> function, Duration leastDelay)
      implements Serializable {}
}

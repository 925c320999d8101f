package io.flinktsp.internal.txn;

import io.flinktsp.api.Partitioning;
import io.flinktsp.api.TransactionFunction;
import io.flinktsp.internal.definition.Timestamps;
import io.flinktsp.internal.store.BoundTable;
import java.time.Duration;
import java.time.temporal.ChronoUnit;
import java.util.ArrayList;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** The calls that have yet to run in a transaction, and what starts if it commits. */
final class Sequels {
  final Agenda nested = new Agenda();
  final Agenda triggered = new Agenda();
  final List<TimerChange> timers = new ArrayList<>(1);

  private final AccessSet set;

  Sequels(AccessSet set) {
    this.set = set;
  }

  void emit(Routine sender, TransactionFunction<?, ?> next, @Nullable Object event) {
    Routine.Edge edge = sender.edgeTo(next);
    if (edge == null || edge.kind() == Routine.Edge.Kind.SCHEDULED) {
      throw misuse(next, "was sent an event by one that lacks triggers() or nests() for it");
    }
    (edge.kind() == Routine.Edge.Kind.NESTED ? nested : triggered)
        .add(new Call(edge.target(), copyOf(event, edge, next), set.timestamp(), false));
  }

  void schedule(
      Routine sender,
      TransactionFunction<?, ?> followUp,
      @Nullable String name,
      @Nullable Object event,
      Duration delay) {
    Routine.Edge edge = scheduling(sender, followUp, "scheduled");
    if (delay.compareTo(edge.leastDelay()) < 0) {
      throw misuse(
          followUp,
          edge.leastDelay().equals(ChronoUnit.FOREVER.getDuration())
              ? "was scheduled by one that has only cancels() for it"
              : "was scheduled after %s, but its least delay is %s"
                  .formatted(delay, edge.leastDelay()));
    }
    Steps target = edge.target().steps;
    Object copy = copyOf(event, edge, followUp);
    checkPartition(edge.target(), copy);
    int bytes;
    try {
      bytes = target.eventSizes.of(copy);
    } catch (RuntimeException e) {
      throw set.decision.fail(
          new IllegalArgumentException(
              "The function '%s' was scheduled with an event that cannot be serialized: %s"
                  .formatted(followUp, e),
              e));
    }
    timers.add(
        new TimerChange.Schedule(
            target.input,
            set.partition(),
            name,
            copy,
            bytes,
            Timestamps.plus(set.timestamp(), delay)));
  }

  void cancel(Routine sender, TransactionFunction<?, ?> followUp, String name) {
    timers.add(
        new TimerChange.Cancel(
            scheduling(sender, followUp, "cancelled").target().steps.input, set.partition(), name));
  }

  /** Returns the name of a timer, or fails the transaction if no timer can have it. */
  String checkName(TransactionFunction<?, ?> followUp, @Nullable String name) {
    if (name == null || name.length() > BoundTable.MAX_KEY_CHARS) {
      throw misuse(
          followUp,
          "was given a timer's name that is null or longer than "
              + BoundTable.MAX_KEY_CHARS
              + " characters");
    }
    return name;
  }

  private void checkPartition(Routine target, Object event) {
    Partitioning<?, ?> partitioning = target.function.links().partitioning();
    if (partitioning == null) {
      return;
    }
    Object partition;
    try {
      partition = partitioning.of(event);
    } catch (Exception e) {
      throw set.decision.fail(
          new IllegalArgumentException(
              "The function '%s' was scheduled with an event that has no partition: %s"
                  .formatted(target.function, e),
              e));
    }
    if (!set.catalog.get(target.partitionTable).rowKeyOf(partition).equals(set.partitionKey())) {
      throw misuse(
          target.function,
          "was scheduled in the partition %s by a transaction in %s"
              .formatted(partition, set.partition()));
    }
  }

  private Routine.Edge scheduling(Routine sender, TransactionFunction<?, ?> followUp, String deed) {
    Routine.Edge edge = sender.edgeTo(followUp);
    if (edge == null || edge.kind() != Routine.Edge.Kind.SCHEDULED) {
      boolean itself = followUp.name().equals(sender.function.name());
      throw misuse(
          followUp,
          "was "
              + deed
              + (itself
                  ? " by itself, but lacks schedulesItself()"
                  : " by one that lacks schedules() for it"));
    }
    return edge;
  }

  private Object copyOf(
      @Nullable Object event, Routine.Edge edge, TransactionFunction<?, ?> receiver) {
    if (event == null) {
      throw misuse(receiver, "was given null");
    }
    try {
      return edge.target().steps.eventCopier.apply(event);
    } catch (RuntimeException e) {
      throw set.decision.fail(e);
    }
  }

  private RuntimeException misuse(TransactionFunction<?, ?> function, String what) {
    return set.decision.misuse("function '" + function + "'", what);
  }
}

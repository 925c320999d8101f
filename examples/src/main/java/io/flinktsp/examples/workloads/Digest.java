package io.flinktsp.examples.workloads;

import static java.util.Objects.requireNonNull;

import io.flinktsp.api.Outcome;
import java.io.Serializable;
import java.util.Locale;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/**
 * A summary of outcomes that does not depend on the order in which they are added, but changes when
 * one is missing, repeated, or has another status or result. Belongs to one thread.
 */
public final class Digest implements Serializable {
  private static final long serialVersionUID = 1L;

  private long events;
  private long committed;
  private long hash;

  /** Adds an event's result, or {@link Workload#REJECTED}. */
  public void add(long index, long result) {
    events++;
    committed += ~result >>> 63;
    hash += Draws.mix(index * Draws.GOLDEN_RATIO + result);
  }

  /** Adds an outcome. */
  public void add(Outcome<? extends Workload.Event, Long> outcome) {
    add(outcome.event().index(), codeOf(outcome));
  }

  /** Adds all that another digest has seen. */
  public void merge(Digest other) {
    events += other.events;
    committed += other.committed;
    hash += other.hash;
  }

  /** Returns the number of outcomes. */
  public long events() {
    return events;
  }

  /** Returns the number of committed outcomes. */
  public long committed() {
    return committed;
  }

  private static long codeOf(Outcome<?, Long> outcome) {
    return switch (outcome.status()) {
      case COMMITTED -> requireNonNull(outcome.result());
      case REJECTED -> Workload.REJECTED;
      case DUPLICATE -> Workload.DUPLICATE;
      default -> Long.MIN_VALUE | outcome.status().name().hashCode();
    };
  }

  @Override
  public boolean equals(@Nullable Object other) {
    return other instanceof Digest that
        && events == that.events
        && committed == that.committed
        && hash == that.hash;
  }

  @Override
  public int hashCode() {
    return Objects.hash(events, committed, hash);
  }

  @Override
  public String toString() {
    return String.format(
        Locale.ROOT, "%,d events, %,d committed, digest %016x", events, committed, hash);
  }
}

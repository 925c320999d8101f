package io.flinktsp.examples.workloads;

import io.flinktsp.api.Outcome;
import io.flinktsp.api.Table;
import io.flinktsp.api.TransactionFunction;
import java.io.Serializable;
import java.util.List;

/**
 * An endless, seeded stream of events, the transactions that they start, and a second, plain
 * implementation to check those against. Immutable.
 *
 * <p>Every event has one outcome. A committed one carries a number, never negative, that depends on
 * the values that the transaction saw, so a wrong order changes it.
 *
 * @param <E> the type of the events
 */
public interface Workload<E extends Workload.Event> extends Serializable {
  /** What a {@link Serial} returns for a rejected event. */
  long REJECTED = -1;

  /** What it returns for an event whose id it has seen. */
  long DUPLICATE = -2;

  /** Returns the settings. */
  Knobs knobs();

  /** Returns the tables, which start empty and have a default value. */
  List<Table<Long, ?>> tables();

  /** Returns an event. It depends on the knobs and the index alone; any thread may call this. */
  E event(long index);

  /** Returns the transaction function. The styles give the same outcomes at the same cost. */
  TransactionFunction<E, Outcome<E, Long>> function(Style style);

  /** Returns fresh tables in plain Java. They spend no {@link Cost}. */
  Serial<E> serial();

  /** Returns the digest of running the first {@code events} events one at a time. */
  default Digest replay(long events) {
    Serial<E> serial = serial();
    Digest digest = new Digest();
    for (long index = 0; index < events; index++) {
      digest.add(index, serial.apply(event(index)));
    }
    return digest;
  }

  /** What all events have in common. */
  interface Event {
    /** Returns the event's place in the stream, from 0, which is also its timestamp. */
    long index();
  }

  /** The two ways to write state access. */
  enum Style {
    PROCEDURE,
    OPERATIONS
  }

  /**
   * Runs events one at a time, without the library.
   *
   * @param <E> the type of the events
   */
  @FunctionalInterface
  interface Serial<E> {
    /** Runs one event, and returns its result or {@link #REJECTED}. */
    long apply(E event);
  }
}

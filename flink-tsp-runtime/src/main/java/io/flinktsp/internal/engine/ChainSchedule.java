package io.flinktsp.internal.engine;

import io.flinktsp.internal.coprocessor.Coprocessor;
import java.util.List;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.concurrent.locks.LockSupport;
import java.util.function.BooleanSupplier;
import java.util.function.IntConsumer;
import java.util.stream.Stream;

/**
 * Runs a wave's {@link Chains} on all workers. A worker stays on the chain it is on, whose rows are
 * in its cache. At a dead end it takes from its own queue, and then steals from the others.
 */
final class ChainSchedule implements Schedule {
  private static final int SPINS_BEFORE_PARKING = 2_000;
  private static final long MIN_PARK_NANOS = 10_000;
  private static final int MAX_PARK_DOUBLINGS = 6;

  private final List<Worker> workers;
  private final Coprocessor coprocessor;
  private final ReadyQueue[] queues;
  private final Chains chains = new Chains();
  private final AtomicInteger unfinished = new AtomicInteger();

  ChainSchedule(List<Worker> workers, Coprocessor coprocessor) {
    this.workers = workers;
    this.coprocessor = coprocessor;
    queues = Stream.generate(ReadyQueue::new).limit(workers.size()).toArray(ReadyQueue[]::new);
  }

  @Override
  public void run(Wave wave) throws Exception {
    run(wave, 0);
  }

  /** Runs the rest of a wave whose transactions before {@code from} have run. */
  void run(Wave wave, int from) throws Exception {
    int seats = Math.min(workers.size(), wave.size() - from);
    if (seats == 0) {
      return;
    }
    for (int seat = 0; seat < seats; seat++) {
      queues[seat].reset(wave.size());
    }
    chains.build(wave, from, position -> queues[position % seats].add(position));
    unfinished.set(wave.size() - from);
    coprocessor.run(seats, (seat, failed) -> work(wave, seat, seats, failed));
  }

  private void work(Wave wave, int seat, int seats, BooleanSupplier failed) throws Exception {
    Worker worker = workers.get(seat);
    IntConsumer alsoReady = queues[seat]::add;
    int position = Chains.NONE;
    int finished = 0;
    int idleRounds = 0;
    while (!failed.getAsBoolean()) {
      if (position == Chains.NONE) {
        position = takeOrSteal(seat, seats);
      }
      if (position != Chains.NONE) {
        worker.run(wave, position);
        position = chains.follow(position, alsoReady);
        finished++;
        idleRounds = 0;
        continue;
      }
      // Counted only when idle, which keeps the shared counter out of the busy path.
      if ((finished == 0 ? unfinished.get() : unfinished.addAndGet(-finished)) == 0) {
        return;
      }
      finished = 0;
      idle(idleRounds);
      idleRounds = Math.min(idleRounds + 1, SPINS_BEFORE_PARKING + MAX_PARK_DOUBLINGS);
    }
  }

  private int takeOrSteal(int seat, int seats) {
    int position = Chains.NONE;
    for (int step = 0; step < seats && position == Chains.NONE; step++) {
      position = queues[(seat + step) % seats].take();
    }
    return position;
  }

  private static void idle(int rounds) throws InterruptedException {
    if (rounds < SPINS_BEFORE_PARKING) {
      Thread.onSpinWait();
      return;
    }
    LockSupport.parkNanos(MIN_PARK_NANOS << (rounds - SPINS_BEFORE_PARKING));
    if (Thread.interrupted()) {
      throw new InterruptedException();
    }
  }
}

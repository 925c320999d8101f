package io.flinktsp.internal.txn;

import java.util.Comparator;
import java.util.PriorityQueue;
import java.util.Queue;
import org.jspecify.annotations.Nullable;

/** Calls that have yet to run. They run by rank, and then as they were added. */
final class Agenda {
  private final Queue<Call> calls =
      new PriorityQueue<>(
          2,
          Comparator.<Call>comparingInt(call -> call.routine.rank)
              .thenComparingLong(call -> call.number));
  private long added;

  void add(Call call) {
    call.number = added++;
    calls.add(call);
  }

  /** Takes out the next call, or returns null. */
  @Nullable Call poll() {
    return calls.poll();
  }

  boolean isEmpty() {
    return calls.isEmpty();
  }

  void takeAll(Agenda other) {
    for (Call call = other.poll(); call != null; call = other.poll()) {
      add(call);
    }
  }
}

package io.flinktsp.internal.coprocessor;

import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.locks.LockSupport;
import org.jspecify.annotations.Nullable;

/**
 * Helper threads, one for each seat but 0. A seat goes to its own helper, whose cache has its rows.
 * If another crew keeps that one busy, it goes to the first helper that is free on the same node,
 * and never to another node.
 *
 * <p>A thread starts when it is first needed, so a job with cheap functions never has any. It is
 * parked whenever it has no seat.
 */
final class Pool {
  private final CpuLayout layout;
  private final ClassLoader classLoader;

  // Guarded by this, as are the helpers' fields. No call waits while its node has a free helper.
  private final List<Helper> helpers = new ArrayList<>();
  private final List<Call> waiting = new ArrayList<>();
  private volatile boolean closed;

  Pool(CpuLayout layout, ClassLoader classLoader) {
    this.layout = layout;
    this.classLoader = classLoader;
  }

  CpuLayout layout() {
    return layout;
  }

  synchronized void growTo(int size) {
    while (helpers.size() < size) {
      helpers.add(new Helper(helpers.size() + 1));
    }
    dispatch();
  }

  /** Asks helpers to take the crew's seats from 1 on. It must be {@linkplain #release released}. */
  synchronized void call(Crew crew, int seats) {
    if (closed) {
      throw new IllegalStateException("The coprocessor is closed");
    }
    for (int seat = 1; seat < seats; seat++) {
      Call call = new Call(crew, seat);
      if (seat <= helpers.size() && helpers.get(seat - 1).call == null) {
        helpers.get(seat - 1).assign(call);
      } else {
        waiting.add(call);
      }
    }
    dispatch();
  }

  /** Interrupts the helpers of a crew that has been dismissed, and no others. */
  synchronized void interrupt(Crew crew) {
    for (Helper helper : helpers) {
      if (helper.serves(crew) && helper.thread != null) {
        helper.thread.interrupt();
      }
    }
  }

  /**
   * Forgets a crew that all have left. Its helpers count as free at once, though they may still be
   * on their way back, so that the next wave finds each seat's own.
   */
  synchronized void release(Crew crew) {
    waiting.removeIf(call -> call.crew == crew);
    for (Helper helper : helpers) {
      if (helper.serves(crew)) {
        helper.call = null;
      }
    }
    dispatch();
  }

  /** Returns when all threads have ended. */
  void shutDown() {
    List<Thread> threads = new ArrayList<>();
    synchronized (this) {
      closed = true;
      waiting.clear();
      for (Helper helper : helpers) {
        if (helper.thread != null) {
          threads.add(helper.thread);
          helper.thread.interrupt();
          LockSupport.unpark(helper.thread);
        }
      }
    }
    for (Thread thread : threads) {
      // Not a method reference, inside which the model checker would miss the wait.
      Uninterruptibly.await(() -> thread.join());
    }
  }

  private void dispatch() {
    for (int i = 0; i < helpers.size() && !waiting.isEmpty(); i++) {
      Helper helper = helpers.get(i);
      for (int j = 0; j < waiting.size() && helper.call == null; j++) {
        if (layout.nodeOf(waiting.get(j).seat).id() == layout.nodeOf(helper.seat).id()) {
          helper.assign(waiting.remove(j));
        }
      }
    }
  }

  /** A seat that wants a helper. Calls are told apart by identity. */
  private static final class Call {
    final Crew crew;
    final int seat;

    Call(Crew crew, int seat) {
      this.crew = crew;
      this.seat = seat;
    }
  }

  private final class Helper {
    final int seat;
    @Nullable Thread thread;
    @Nullable Call call;

    Helper(int seat) {
      this.seat = seat;
    }

    boolean serves(Crew crew) {
      return call != null && call.crew == crew;
    }

    void assign(Call next) {
      if (thread == null) {
        Thread started = new Thread(this::work, "tsp-worker-" + seat);
        started.setDaemon(true);
        started.setContextClassLoader(classLoader);
        started.start();
        thread = started;
      }
      call = next;
      LockSupport.unpark(thread);
    }

    private void work() {
      layout.pin(seat);
      while (!closed) {
        if (!answerCall() && !closed) {
          LockSupport.park(Pool.this);
        }
      }
    }

    private boolean answerCall() {
      Call taken;
      synchronized (Pool.this) {
        // An interrupt so far was for an earlier crew, or for one that will turn this helper away.
        Thread.interrupted();
        taken = closed ? null : call;
      }
      if (taken == null) {
        return false;
      }
      taken.crew.help(taken.seat);
      synchronized (Pool.this) {
        if (call == taken) {
          call = null;
          dispatch();
        }
      }
      return true;
    }
  }
}

package io.flinktsp.internal.coprocessor;

import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.locks.LockSupport;
import org.jspecify.annotations.Nullable;

/**
 * Helper threads, one for each worker but 0. A worker's part goes to its own helper, whose cache
 * has its rows. If other work keeps that one busy, it goes to the first helper that is free on the
 * same node, and never to another node.
 *
 * <p>A thread starts when it is first needed, so a job with cheap functions never has any. It is
 * parked whenever it has no part to run.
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

  /**
   * Asks helpers to act as the group's workers from 1 on. It must be {@linkplain #release
   * released}.
   */
  synchronized void call(HelperGroup group, int workers) {
    if (closed) {
      throw new IllegalStateException("The coprocessor is closed");
    }
    for (int worker = 1; worker < workers; worker++) {
      Call call = new Call(group, worker);
      if (worker <= helpers.size() && helpers.get(worker - 1).call == null) {
        helpers.get(worker - 1).assign(call);
      } else {
        waiting.add(call);
      }
    }
    dispatch();
  }

  /** Interrupts the helpers of a group that has been dismissed, and no others. */
  synchronized void interrupt(HelperGroup group) {
    for (Helper helper : helpers) {
      if (helper.serves(group) && helper.thread != null) {
        helper.thread.interrupt();
      }
    }
  }

  /**
   * Forgets a group that all have left. Its helpers count as free at once, though they may still be
   * on their way back, so that the next wave finds each worker's own.
   */
  synchronized void release(HelperGroup group) {
    waiting.removeIf(call -> call.group == group);
    for (Helper helper : helpers) {
      if (helper.serves(group)) {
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
        if (layout.nodeOf(waiting.get(j).worker).id() == layout.nodeOf(helper.worker).id()) {
          helper.assign(waiting.remove(j));
        }
      }
    }
  }

  /** A worker that wants a helper. Calls are told apart by identity. */
  private static final class Call {
    final HelperGroup group;
    final int worker;

    Call(HelperGroup group, int worker) {
      this.group = group;
      this.worker = worker;
    }
  }

  private final class Helper {
    final int worker;
    @Nullable Thread thread;
    @Nullable Call call;

    Helper(int worker) {
      this.worker = worker;
    }

    boolean serves(HelperGroup group) {
      return call != null && call.group == group;
    }

    void assign(Call next) {
      if (thread == null) {
        Thread started = new Thread(this::work, "tsp-worker-" + worker);
        started.setDaemon(true);
        started.setContextClassLoader(classLoader);
        started.start();
        thread = started;
      }
      call = next;
      LockSupport.unpark(thread);
    }

    private void work() {
      layout.pin(worker);
      while (!closed) {
        if (!answerCall() && !closed) {
          LockSupport.park(Pool.this);
        }
      }
    }

    private boolean answerCall() {
      Call taken;
      synchronized (Pool.this) {
        // An interrupt so far was for an earlier group, or for one that will turn this helper away.
        Thread.interrupted();
        taken = closed ? null : call;
      }
      if (taken == null) {
        return false;
      }
      taken.group.help(taken.worker);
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

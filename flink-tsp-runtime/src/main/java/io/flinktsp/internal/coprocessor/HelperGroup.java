package io.flinktsp.internal.coprocessor;

import org.jspecify.annotations.Nullable;

/** The helpers that take part in one piece of work. Its monitor orders their writes before ours. */
final class HelperGroup {
  private final Coprocessor.Work work;
  private volatile boolean failed;

  // Guarded by this.
  private int present;
  private boolean dismissed;
  private @Nullable Throwable failure;

  HelperGroup(Coprocessor.Work work) {
    this.work = work;
  }

  void help(int worker) {
    synchronized (this) {
      if (dismissed) {
        return;
      }
      present++;
    }
    Throwable thrown = null;
    try {
      work.run(worker, this::hasFailed);
    } catch (Throwable t) {
      thrown = t;
    }
    leave(thrown);
  }

  boolean hasFailed() {
    return failed;
  }

  /** Turns away helpers that have not started yet. */
  synchronized void dismiss(boolean succeeded) {
    dismissed = true;
    if (!succeeded) {
      failed = true;
    }
  }

  /** An interrupt cannot cut this short: the caller goes on to close what the helpers use. */
  void awaitLeaving() {
    Uninterruptibly.await(
        () -> {
          synchronized (this) {
            while (present > 0) {
              wait();
            }
          }
        });
  }

  synchronized void rethrowFailure() throws Exception {
    if (failure instanceof Exception exception) {
      throw exception;
    }
    if (failure instanceof Error error) {
      throw error;
    }
    if (failure != null) {
      throw new IllegalStateException(failure);
    }
  }

  private synchronized void leave(@Nullable Throwable thrown) {
    if (thrown != null && failure == null) {
      failure = thrown;
      failed = true;
    }
    present--;
    notifyAll();
  }
}

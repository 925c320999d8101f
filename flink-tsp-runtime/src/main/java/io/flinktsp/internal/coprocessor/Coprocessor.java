package io.flinktsp.internal.coprocessor;

import io.flinktsp.api.TspOptions.Pinning;
import io.flinktsp.api.TspOptions.Sharing;
import io.flinktsp.internal.numa.LinuxAffinity;
import io.flinktsp.internal.numa.Machine;
import io.flinktsp.internal.numa.NumaNode;
import java.util.Collections;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.atomic.AtomicLong;
import java.util.function.BooleanSupplier;
import java.util.function.Supplier;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/** One user's share in a pool of helper threads. The threads end with the pool's last user. */
public final class Coprocessor implements AutoCloseable {
  /** Guarded by itself, as are each pool's count of users and each user's {@code closed}. */
  private static final Map<String, Shared> POOLS = new HashMap<>();

  private final String id;
  private final Shared shared;
  private final Pool pool;
  private final int threads;
  private final Sharing sharing;
  private final Map<List<Integer>, WorkerPlacement> placements = new ConcurrentHashMap<>();
  private final AtomicLong helperNanos = new AtomicLong();
  private boolean closed;

  private Coprocessor(String id, Shared shared, int threads, Sharing sharing) {
    this.id = id;
    this.shared = shared;
    this.pool = shared.pool;
    this.threads = threads;
    this.sharing = sharing;
  }

  /** Joins the pool with the given id, with automatic pinning and all work shared. */
  public static Coprocessor acquire(String id, int threads, ClassLoader classLoader) {
    return acquire(
        id, threads, new NumaPolicy(Sharing.SHARED_EVERYTHING, Pinning.AUTO), classLoader);
  }

  /**
   * Joins the pool with the given id, which grows to the most threads that any user asks for. Users
   * that want different pinning get different pools.
   *
   * @param classLoader the context class loader of the pool's threads
   */
  public static Coprocessor acquire(
      String id, int threads, NumaPolicy numa, ClassLoader classLoader) {
    Pinning pinning = threads > 0 ? numa.pinning() : Pinning.NONE;
    return acquire(
        id + "/" + pinning,
        threads,
        numa.sharing(),
        () -> new Pool(new CpuLayout(Machine.local(), pinning, LinuxAffinity::new), classLoader));
  }

  static Coprocessor acquire(String id, int threads, Sharing sharing, Supplier<Pool> newPool) {
    synchronized (POOLS) {
      Shared shared = POOLS.computeIfAbsent(id, unused -> new Shared(newPool.get()));
      shared.pool.growTo(threads);
      shared.users++;
      return new Coprocessor(id, shared, threads, sharing);
    }
  }

  /**
   * Runs {@code work} on the calling thread as worker 0, and on helpers as the other workers. A
   * helper may start late or never, so worker 0 must be able to do everything, and must return only
   * when all is done. No helper is at work any more when this returns or throws.
   */
  public void run(int workers, Work work) throws Exception {
    HelperGroup group = new HelperGroup((worker, failed) -> help(work, worker, failed));
    boolean succeeded = false;
    try {
      pool.call(group, workers);
      work.run(0, group::hasFailed);
      succeeded = !group.hasFailed();
    } finally {
      group.dismiss(succeeded);
      if (!succeeded) {
        pool.interrupt(group);
      }
      group.awaitLeaving();
      pool.release(group);
    }
    group.rethrowFailure();
  }

  /**
   * Returns where so many workers are, if the calling thread is about to be worker 0. That thread
   * is not pinned, so it counts as a worker of the node on which it is just now. Ask for each wave.
   */
  public WorkerPlacement placement(int workers) {
    NumaNode caller = pool.layout().nodeOfCaller();
    return placements.computeIfAbsent(
        List.of(workers, caller == null ? -1 : caller.id()),
        unused -> newPlacement(workers, caller));
  }

  /** Returns how long helpers have taken part in this user's work. */
  public long helperNanos() {
    return helperNanos.get();
  }

  @Override
  public void close() {
    synchronized (POOLS) {
      if (closed) {
        return;
      }
      closed = true;
      if (--shared.users > 0) {
        return;
      }
      POOLS.remove(id);
    }
    pool.shutDown();
  }

  private WorkerPlacement newPlacement(int workers, @Nullable NumaNode caller) {
    if (caller == null) {
      NumaNode anywhere = CpuLayout.anywhere();
      return new NodePlacement(Collections.nCopies(workers, anywhere), List.of(anywhere), sharing);
    }
    CpuLayout layout = pool.layout();
    return new NodePlacement(
        IntStream.range(0, workers).mapToObj(s -> s == 0 ? caller : layout.nodeOf(s)).toList(),
        // Worker 0's share goes with worker 1's, since only a node with a helper can keep rows.
        IntStream.rangeClosed(0, threads).mapToObj(s -> layout.nodeOf(Math.max(s, 1))).toList(),
        sharing);
  }

  private void help(Work work, int worker, BooleanSupplier failed) throws Exception {
    long start = System.nanoTime();
    try {
      work.run(worker, failed);
    } finally {
      helperNanos.addAndGet(System.nanoTime() - start);
    }
  }

  /** What each worker does. */
  @FunctionalInterface
  public interface Work {
    /** Works until all is done, or until {@code failed} says that another worker has thrown. */
    void run(int worker, BooleanSupplier failed) throws Exception;
  }

  private static final class Shared {
    final Pool pool;
    int users;

    Shared(Pool pool) {
      this.pool = pool;
    }
  }
}

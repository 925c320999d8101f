package io.flinktsp.internal.coprocessor;

import io.flinktsp.internal.definition.Settings;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.Future;
import java.util.concurrent.LinkedBlockingQueue;
import java.util.concurrent.ThreadPoolExecutor;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicLong;
import java.util.function.BooleanSupplier;
import java.util.stream.IntStream;

/** One user's share in a pool of helper threads. The threads end with the pool's last user. */
public final class Coprocessor implements AutoCloseable {
  /** Guarded by itself, as is each pool's count of users. */
  private static final Map<String, Pool> POOLS = new HashMap<>();

  private final String id;
  private final Pool pool;
  private final AtomicLong helperNanos = new AtomicLong();
  private boolean closed;

  private Coprocessor(String id, Pool pool) {
    this.id = id;
    this.pool = pool;
  }

  /** Joins the pool with the given id, with the helpers that a shard's settings ask for. */
  public static Coprocessor acquire(String id, Settings settings, ClassLoader classLoader) {
    return acquire(id, settings.workersHere() - 1, classLoader);
  }

  /**
   * Joins the pool with the given id, which grows to the most threads that any user asks for.
   *
   * @param classLoader the context class loader of the pool's threads
   */
  public static Coprocessor acquire(String id, int threads, ClassLoader classLoader) {
    synchronized (POOLS) {
      Pool pool = POOLS.computeIfAbsent(id, unused -> new Pool(classLoader));
      pool.users++;
      pool.growTo(threads);
      return new Coprocessor(id, pool);
    }
  }

  /**
   * Runs {@code work} on the calling thread as seat 0, and on helpers as the other seats. A helper
   * may start late or never, so seat 0 must be able to do everything, and must return only when all
   * is done. No helper is at work any more when this returns or throws.
   */
  public void run(int seats, Work work) throws Exception {
    Crew crew = new Crew(work);
    List<Future<?>> helpers = new ArrayList<>(seats);
    boolean succeeded = false;
    try {
      for (int seat = 1; seat < seats; seat++) {
        int helperSeat = seat;
        helpers.add(pool.executor.submit(() -> help(crew, helperSeat)));
      }
      work.run(0, crew::hasFailed);
      succeeded = !crew.hasFailed();
    } finally {
      crew.dismiss(succeeded);
      for (Future<?> helper : helpers) {
        helper.cancel(!succeeded);
      }
      pool.executor.purge();
      crew.awaitLeaving();
    }
    crew.rethrowFailure();
  }

  /** Returns where so many seats are. */
  public Seating seating(int seats) {
    int[][] neighbours = new int[seats][];
    Arrays.setAll(
        neighbours, seat -> IntStream.range(1, seats).map(step -> (seat + step) % seats).toArray());
    return new Seating() {
      @Override
      public int homeOf(int rowHash) {
        return (int) ((Integer.toUnsignedLong(rowHash) * seats) >>> Integer.SIZE);
      }

      @Override
      public int[] neighboursOf(int seat) {
        return neighbours[seat];
      }

      @Override
      public boolean mayHelp(int seat, int home) {
        return true;
      }
    };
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
      if (--pool.users > 0) {
        return;
      }
      POOLS.remove(id);
    }
    pool.shutDown();
  }

  private void help(Crew crew, int seat) {
    long start = System.nanoTime();
    crew.help(seat);
    helperNanos.addAndGet(System.nanoTime() - start);
  }

  /** What each seat does. */
  @FunctionalInterface
  public interface Work {
    /** Works until all is done, or until {@code failed} says that another seat has thrown. */
    void run(int seat, BooleanSupplier failed) throws Exception;
  }

  private static final class Pool {
    final ThreadPoolExecutor executor;
    final List<Thread> threads = new CopyOnWriteArrayList<>();
    int users;

    /** Threads start on first use, so a job with cheap functions never has any. */
    Pool(ClassLoader classLoader) {
      executor =
          new ThreadPoolExecutor(
              1,
              1,
              0,
              TimeUnit.SECONDS,
              new LinkedBlockingQueue<>(),
              task -> newThread(task, classLoader));
    }

    void growTo(int size) {
      if (size > executor.getCorePoolSize()) {
        executor.setMaximumPoolSize(size);
        executor.setCorePoolSize(size);
      }
    }

    void shutDown() {
      executor.shutdownNow();
      for (Thread thread : threads) {
        Uninterruptibly.await(thread::join);
      }
    }

    private Thread newThread(Runnable task, ClassLoader classLoader) {
      Thread thread = new Thread(task, "tsp-worker-" + (threads.size() + 1));
      thread.setDaemon(true);
      thread.setContextClassLoader(classLoader);
      threads.add(thread);
      return thread;
    }
  }
}

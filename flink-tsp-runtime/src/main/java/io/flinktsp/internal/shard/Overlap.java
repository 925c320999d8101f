package io.flinktsp.internal.shard;

import io.flinktsp.internal.bundle.ShardInput;
import io.flinktsp.internal.coprocessor.Uninterruptibly;
import java.util.ArrayDeque;
import java.util.List;
import java.util.Queue;
import java.util.concurrent.Callable;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.Future;
import java.util.concurrent.FutureTask;
import org.jspecify.annotations.Nullable;

/**
 * Lets a second thread run what one watermark has released, while the task thread emits the
 * outcomes of the last and takes in the events of the next. That is how cheap functions get a
 * second core.
 *
 * <p>The shard still belongs to one thread at a time. It goes to the runner whole, and comes back
 * through a future; input that comes meanwhile is parked. It goes only for a short run that touches
 * no state backend, so the outcomes held are few, and only the task thread uses Flink's state.
 */
public final class Overlap implements Intake {
  private static final long MAX_RUN_NANOS = 50_000_000;
  private static final long MAX_RUN_TRANSACTIONS = 64 * 1024;
  private static final int MAX_PARKED = 256;

  private final Shard shard;
  private final Backlog backlog;
  private final Host host;
  private final boolean enabled;
  private final Queue<ShardInput> parked = new ArrayDeque<>();
  private final List<Thread> threads = new CopyOnWriteArrayList<>();
  private final ExecutorService runner = Executors.newSingleThreadExecutor(this::newThread);
  private @Nullable Run run;

  /** If it is not enabled, everything runs on the calling thread. */
  public Overlap(Shard shard, Backlog backlog, boolean enabled, Host host) {
    this.shard = shard;
    this.backlog = backlog;
    this.enabled = enabled;
    this.host = host;
  }

  @Override
  public void accept(ShardInput input) throws Exception {
    if (run != null && parked.size() < MAX_PARKED) {
      shard.prepare(input);
      parked.add(input);
    } else {
      finish();
      shard.accept(input);
    }
  }

  @Override
  public void advance(long watermark) throws Exception {
    Run last = takeBack();

    acceptParked();
    shard.advance(watermark);
    long released = mayHandOver() ? backlog.mostReleased() : 0;
    if (isWorthHandingOver(released)) {
      HeldOutput output = new HeldOutput((int) released);
      FutureTask<?> done = new Notifying(() -> runReleased(output));
      run = new Run(done, output, watermark);
      runner.execute(done);
      emit(last);
    } else {
      emit(last);
      host.settle();
      host.emitWatermark(watermark);
    }
  }

  @Override
  public void finish() throws Exception {
    emit(takeBack());
    acceptParked();
  }

  @Override
  public boolean tryFinish() throws Exception {
    if (run != null && !run.done.isDone()) {
      return false;
    }
    finish();
    return true;
  }

  @Override
  public void close() {
    runner.shutdownNow();
    for (Thread thread : threads) {
      Uninterruptibly.await(thread::join);
    }
  }

  /** Asked first, since counting what is released walks the whole backlog. */
  private boolean mayHandOver() {
    return enabled
        && !shard.schedules()
        && backlog.storedSize() == 0
        && !backlog.isReadDue()
        && shard.tally().waves() > 0;
  }

  private boolean isWorthHandingOver(long released) {
    return released > 0
        && released <= MAX_RUN_TRANSACTIONS
        && released * shard.tally().recentTransactionNanos() <= MAX_RUN_NANOS;
  }

  private HeldOutput runReleased(HeldOutput output) throws Exception {
    while (!shard.isSettled()) {
      shard.step(output);
    }
    return output;
  }

  private @Nullable Run takeBack() throws Exception {
    Run last = run;
    if (last == null) {
      host.settle();
      return null;
    }
    try {
      last.done.get();
    } catch (ExecutionException e) {
      if (e.getCause() instanceof Error error) {
        throw error;
      }
      throw e.getCause() instanceof Exception cause ? cause : e;
    }
    run = null;
    return last;
  }

  private void acceptParked() throws Exception {
    while (!parked.isEmpty()) {
      shard.accept(parked.remove());
    }
  }

  private void emit(@Nullable Run finished) throws Exception {
    if (finished != null) {
      finished.output.replayTo(host);
      host.emitWatermark(finished.watermark);
    }
  }

  private Thread newThread(Runnable task) {
    Thread thread = new Thread(task, "tsp-runner");
    thread.setDaemon(true);
    threads.add(thread);
    return thread;
  }

  private record Run(Future<?> done, HeldOutput output, long watermark) {}

  private final class Notifying extends FutureTask<HeldOutput> {
    Notifying(Callable<HeldOutput> work) {
      super(work);
    }

    @Override
    protected void done() {
      host.wake();
    }
  }
}

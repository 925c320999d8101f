package io.flinktsp.internal.shard;

import io.flinktsp.internal.coprocessor.Uninterruptibly;
import io.flinktsp.internal.order.Backlog;
import io.flinktsp.internal.order.Bundle;
import io.flinktsp.internal.order.ShardInput;
import java.util.ArrayDeque;
import java.util.List;
import java.util.Queue;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;

/**
 * Lets a second thread run what watermarks release, while the task thread emits the outcomes and
 * takes in the next events. That is how cheap functions get a second core.
 *
 * <p>The shard still belongs to one thread at a time: to the runner while any {@link OverlapTask}
 * is open. Input that comes meanwhile is parked, and goes with the next shift. The runner takes
 * only short shifts that touch no state backend, so the outcomes held are few, and only the task
 * thread uses Flink's state. It declines any other, and all after that, until the task thread has
 * caught up.
 */
public final class Overlap implements Intake {
  private static final long MAX_SHIFT_NANOS = 50_000_000;
  private static final long MAX_SHIFT_TRANSACTIONS = 64 * 1024;
  private static final int MAX_PARKED = 256;
  private static final int USUAL_WAVE_SIZE = 1024;

  /** With one shift in reserve, the runner does not stand idle while the task thread emits. */
  private static final int MAX_OPEN_SHIFTS = 2;

  private final Shard shard;
  private final Backlog backlog;
  private final Host host;
  private final boolean enabled;
  private final List<Thread> threads = new CopyOnWriteArrayList<>();
  private final ExecutorService runner = Executors.newSingleThreadExecutor(this::newThread);

  // The task thread's.
  private final Queue<OverlapTask> open = new ArrayDeque<>();
  private Queue<ShardInput> parked = new ArrayDeque<>();

  /** Goes with the shard. */
  private boolean declining;

  /** If it is not enabled, everything runs on the calling thread. */
  public Overlap(Shard shard, Backlog backlog, boolean enabled, Host host) {
    this.shard = shard;
    this.backlog = backlog;
    this.enabled = enabled && !shard.schedules();
    this.host = host;
  }

  @Override
  public void accept(ShardInput input) throws Exception {
    if (enabled) {
      shard.prepare(input);
    }
    if (!open.isEmpty() && parked.size() < MAX_PARKED) {
      parked.add(input);
    } else {
      finish();
      shard.accept(input);
    }
  }

  @Override
  public void advance(long watermark) throws Exception {
    if (open.isEmpty()) {
      finish();
      if (!suitsRunner(watermark) || backlog.mostReleasedBy(watermark) == 0) {
        runHere(watermark);
        return;
      }
    }
    OverlapTask shift = new OverlapTask(parked, watermark);
    parked = new ArrayDeque<>();
    open.add(shift);
    runner.execute(() -> work(shift));
    collect(MAX_OPEN_SHIFTS);
  }

  @Override
  public void finish() throws Exception {
    collect(0);
    host.settle();
    acceptAll(parked);
  }

  @Override
  public boolean tryFinish() throws Exception {
    collect(Integer.MAX_VALUE);
    if (!open.isEmpty()) {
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

  /** Emits what the runner has made, and waits for it while more than so many shifts are open. */
  private void collect(int mostOpen) throws Exception {
    while (!open.isEmpty() && open.element().emitTo(host, open.size() > mostOpen)) {
      if (open.element().isDeclined()) {
        takeOver();
      } else {
        host.emitWatermark(open.remove().watermark);
      }
    }
  }

  private void takeOver() throws Exception {
    for (OverlapTask shift : open.stream().skip(1).toList()) {
      shift.emitTo(host, true); // Has nothing to emit, but the runner must be done with it.
    }
    declining = false;
    while (!open.isEmpty()) {
      OverlapTask shift = open.remove();
      acceptAll(shift.inputs);
      runHere(shift.watermark);
    }
  }

  private void acceptAll(Queue<ShardInput> inputs) throws Exception {
    while (!inputs.isEmpty()) {
      shard.accept(inputs.remove());
    }
  }

  private void runHere(long watermark) throws Exception {
    shard.advance(watermark);
    host.settle();
    host.emitWatermark(watermark);
  }

  /** Runs on the runner. */
  private void work(OverlapTask shift) {
    try {
      declining = declining || !tryAccept(shift.inputs) || !suitsRunner(shift.watermark);
      if (declining) {
        shift.decline();
      } else {
        run(shift);
        shift.complete();
      }
    } catch (Throwable e) {
      declining = true;
      shift.fail(e);
    }
    host.wake();
  }

  private boolean tryAccept(Queue<ShardInput> inputs) throws Exception {
    while (inputs.peek() instanceof Bundle bundle && backlog.tryAdd(bundle)) {
      inputs.remove();
    }
    return inputs.isEmpty();
  }

  private void run(OverlapTask shift) throws Exception {
    shard.advance(shift.watermark);
    while (!shard.isSettled()) {
      HeldOutput output = new HeldOutput((int) Math.min(backlog.size(), USUAL_WAVE_SIZE));
      shard.step(output);
      shift.send(output);
      if (!shard.isSettled()) {
        host.wake();
      }
    }
  }

  private boolean suitsRunner(long watermark) {
    // Asked first, since counting what is released walks the whole backlog.
    if (!enabled
        || backlog.storedSize() > 0
        || backlog.isReadDueAt(watermark)
        || shard.tally().waves() == 0) {
      return false;
    }
    long released = backlog.mostReleasedBy(watermark);
    return released <= MAX_SHIFT_TRANSACTIONS
        && released * shard.tally().recentTransactionNanos() <= MAX_SHIFT_NANOS;
  }

  private Thread newThread(Runnable task) {
    Thread thread = new Thread(task, "tsp-runner");
    thread.setDaemon(true);
    threads.add(thread);
    return thread;
  }
}

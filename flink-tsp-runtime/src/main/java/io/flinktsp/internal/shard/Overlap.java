package io.flinktsp.internal.shard;

import io.flinktsp.internal.order.Backlog;
import io.flinktsp.internal.order.Bundle;
import io.flinktsp.internal.order.ShardInput;
import java.util.ArrayDeque;
import java.util.Deque;
import java.util.Queue;
import java.util.concurrent.Executor;

/**
 * Lets a second thread, the runner, run what watermarks release, while the task thread emits the
 * outcomes and takes in the next events. That is how cheap functions get a second core.
 *
 * <p>The shard still belongs to one thread at a time: to the runner while any {@link OverlapTask}
 * is open. Input that comes meanwhile is parked, and goes with the next task. The runner takes only
 * short tasks that touch no state backend, so the outcomes held are few, and only the task thread
 * uses Flink's state. It declines any other, and all after that, until the task thread has taken
 * over.
 *
 * <p>Nobody knows beforehand how many follow-ups a watermark leads to. The backlog holds them
 * without spilling while the runner has it. After the wave that takes the backlog over its budget,
 * or makes the task too long or its output too large, the runner declines the rest of the
 * watermark.
 */
final class Overlap implements Intake {
  private static final long MAX_TASK_NANOS = 50_000_000;
  private static final long MAX_TASK_TRANSACTIONS = 64 * 1024;
  private static final int MAX_PARKED = 256;
  private static final int USUAL_WAVE_SIZE = 1024;

  /** Follow-ups can cut waves down to one transaction, which is not worth waking a thread for. */
  private static final int MIN_RECORDS_SENT = 256;

  /** With one task in reserve, the runner does not stand idle while the task thread emits. */
  private static final int MAX_OPEN_TASKS = 2;

  private final Shard shard;
  private final Backlog backlog;
  private final ShardStatistics statistics;
  private final Executor runner;
  private final long budgetBytes;
  private final ShardHost host;

  // The task thread's. It uses the queue only while no task is open, and parks input otherwise.
  private final InputQueue queue;
  private final Deque<OverlapTask> open = new ArrayDeque<>();
  private Queue<ShardInput> parked = new ArrayDeque<>();
  private long parkedBytes;

  /** Goes with the shard. */
  private boolean declining;

  Overlap(
      InputQueue queue,
      Shard shard,
      Backlog backlog,
      ShardStatistics statistics,
      Executor runner,
      ShardHost host,
      long budgetBytes) {
    this.budgetBytes = budgetBytes;
    this.queue = queue;
    this.shard = shard;
    this.backlog = backlog;
    this.statistics = statistics;
    this.runner = runner;
    this.host = host;
  }

  @Override
  public void accept(ShardInput input) {
    shard.prepare(input);
    if (open.isEmpty()) {
      queue.accept(input);
    } else {
      parked.add(input);
      parkedBytes += backlog.bytesOf(input);
    }
  }

  @Override
  public void advance(long watermark) {
    if (open.isEmpty()) {
      if (!queue.isIdle() || !suitsRunner(watermark) || !backlog.hasUpTo(watermark)) {
        queue.advance(watermark);
        return;
      }
      backlog.deferSpills();
    }
    OverlapTask task = new OverlapTask(parked, watermark);
    parked = new ArrayDeque<>();
    parkedBytes = 0;
    open.add(task);
    runner.execute(() -> work(task));
  }

  @Override
  public boolean step() throws Exception {
    OverlapTask first = open.peek();
    if (first == null) {
      return queue.step();
    }
    boolean ended = first.hasEnded(); // Asked first, or the last output could be missed.
    if (first.emitNext(host)) {
      return true;
    }
    if (!ended) {
      return false;
    }
    first.rethrowFailure();
    if (!first.isDeclined()) {
      host.emitWatermark(open.remove().watermark);
    } else if (open.getLast().hasEnded()) {
      takeOver();
    } else {
      return false;
    }
    if (open.isEmpty()) {
      backlog.resumeSpills();
      enqueue(parked);
      parkedBytes = 0;
    }
    return true;
  }

  @Override
  public boolean wantsInput() {
    return open.isEmpty()
        ? queue.isIdle()
        : open.size() <= MAX_OPEN_TASKS
            && parked.size() <= MAX_PARKED
            && parkedBytes <= budgetBytes;
  }

  @Override
  public boolean isIdle() {
    return open.isEmpty() && queue.isIdle();
  }

  private void takeOver() {
    declining = false;
    while (!open.isEmpty()) {
      OverlapTask task = open.remove();
      enqueue(task.inputs);
      queue.advance(task.watermark);
    }
  }

  private void enqueue(Queue<ShardInput> inputs) {
    while (!inputs.isEmpty()) {
      queue.accept(inputs.remove());
    }
  }

  /** Runs on the runner. */
  private void work(OverlapTask task) {
    try {
      declining =
          declining || !tryAccept(task.inputs) || !suitsRunner(task.watermark) || !tryRun(task);
      if (declining) {
        task.decline();
      } else {
        task.complete();
      }
    } catch (Throwable e) {
      declining = true;
      task.fail(e);
    }
    host.wake();
  }

  private boolean tryAccept(Queue<ShardInput> inputs) throws Exception {
    while (inputs.peek() instanceof Bundle bundle && backlog.tryAdd(bundle)) {
      inputs.remove();
    }
    return inputs.isEmpty();
  }

  /**
   * Returns false if follow-ups or large outputs have made the rest of the work the task thread's.
   */
  private boolean tryRun(OverlapTask task) throws Exception {
    long before = statistics.transactions();
    long bytesBefore = shard.emittedBytes();
    boolean outgrown = false;
    shard.advance(task.watermark);
    while (!outgrown && !shard.isSettled()) {
      HeldOutput output = new HeldOutput((int) Math.min(backlog.size(), USUAL_WAVE_SIZE));
      do {
        shard.step(output);
        outgrown =
            shard.emittedBytes() - bytesBefore > budgetBytes
                || (shard.schedules()
                    && (backlog.isSpillDue() || !isShort(statistics.transactions() - before)));
      } while (!outgrown && !shard.isSettled() && output.size() < MIN_RECORDS_SENT);
      task.send(output);
      if (!shard.isSettled()) {
        host.wake();
      }
    }
    return !outgrown;
  }

  private boolean suitsRunner(long watermark) {

    return backlog.storedSize() == 0
        && !backlog.isReadDueAt(watermark)
        && statistics.waves() > 0
        && isShort(backlog.mostReleasedBy(watermark, MAX_TASK_TRANSACTIONS));
  }

  private boolean isShort(long transactions) {
    return transactions <= MAX_TASK_TRANSACTIONS
        && transactions * statistics.recentTransactionNanos() <= MAX_TASK_NANOS;
  }
}

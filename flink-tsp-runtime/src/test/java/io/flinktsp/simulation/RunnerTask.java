package io.flinktsp.simulation;

import java.util.ArrayDeque;
import java.util.Queue;
import java.util.concurrent.Executor;

/** Stands for the second thread of a single shard. It takes a whole watermark in one step. */
final class RunnerTask implements Task, Executor {
  private final Queue<Runnable> work = new ArrayDeque<>();
  private final Dice dice;
  private final int slowness;
  private boolean acting;

  RunnerTask(Dice dice) {
    this.dice = dice;
    slowness = dice.among(1, 10, 50);
  }

  @Override
  public void execute(Runnable task) {
    work.add(task);
  }

  @Override
  public boolean canAct() {
    return !work.isEmpty();
  }

  @Override
  public void act() {
    if (dice.oneIn(slowness)) {
      acting = true;
      work.remove().run();
      acting = false;
    }
  }

  /** Tells whether the caller is on the runner. */
  boolean isActing() {
    return acting;
  }

  @Override
  public String toString() {
    return "runner: " + work.size() + " watermarks to take";
  }
}

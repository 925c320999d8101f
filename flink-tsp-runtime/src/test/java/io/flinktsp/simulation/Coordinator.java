package io.flinktsp.simulation;

import java.util.ArrayList;
import java.util.List;
import java.util.function.Consumer;

/** Triggers, aborts and completes the checkpoints of one attempt. Several may be under way. */
final class Coordinator implements Task {
  private final Attempt attempt;
  private final Consumer<Checkpoint> onCompletion;
  private final List<Checkpoint> checkpoints = new ArrayList<>();

  /** The checkpoints before this one are complete or subsumed. */
  private int firstPending;

  /** Only the next checkpoint frees the channels that a lost trigger leaves blocked. */
  private boolean triggerWasLost;

  Coordinator(Attempt attempt, Consumer<Checkpoint> onCompletion) {
    this.attempt = attempt;
    this.onCompletion = onCompletion;
  }

  Checkpoint checkpoint(Item.Barrier barrier) {
    return checkpoints.get((int) barrier.checkpoint());
  }

  void trigger() {
    Item barrier = new Item.Barrier(begin());
    attempt.routers.forEach(router -> router.triggers.add(barrier));
  }

  /** Triggers a checkpoint that some routers never hear of, or hear has been aborted. */
  void triggerBadly() {
    long id = begin();
    for (RouterTask router : attempt.routers) {
      switch (attempt.dice.below(4)) {
        case 0 -> triggerWasLost = true;
        case 1 -> router.triggers.add(new Item.Cancel(id));
        default -> router.triggers.add(new Item.Barrier(id));
      }
    }
  }

  /** Aborts the latest checkpoint. The news reaches only some shards ahead of its barriers. */
  void abort() {
    for (ShardTask shard : attempt.shards) {
      if (attempt.dice.oneIn(2)) {
        shard.aborted.add(checkpoints.size() - 1L);
      }
    }
  }

  @Override
  public boolean canAct() {
    return triggerWasLost || firstAcknowledged() >= 0;
  }

  @Override
  public void act() {
    int id = firstAcknowledged();
    if (id < 0) {
      trigger();
    } else {
      firstPending = id + 1;
      onCompletion.accept(checkpoints.get(id));
    }
  }

  @Override
  public String toString() {
    return "coordinator: checkpoints %d to %d pending"
        .formatted(firstPending, checkpoints.size() - 1);
  }

  private long begin() {
    triggerWasLost = false;
    checkpoints.add(new Checkpoint(attempt.restored, attempt.checkpointedTasks(), attempt.timing));
    return checkpoints.size() - 1L;
  }

  private int firstAcknowledged() {
    for (int id = firstPending; id < checkpoints.size(); id++) {
      if (checkpoints.get(id).isAcknowledged()) {
        return id;
      }
    }
    return -1;
  }
}

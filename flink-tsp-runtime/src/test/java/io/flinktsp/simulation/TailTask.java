package io.flinktsp.simulation;

import io.flinktsp.internal.memory.Wire;

/** Hands its shard the messages of the others, except from channels that a barrier has blocked. */
record TailTask(Attempt attempt, Gate gate, ShardTask shard) implements Task {
  @Override
  public boolean canAct() {
    return gate.isReadable();
  }

  @Override
  public void act() {
    Item item = gate.read();
    if (item instanceof Item.Data data) {
      shard.driver.inbox().add(Wire.read(attempt.wiring.loopEdge, data.bytes()));
    } else if (item instanceof Item.Barrier barrier) {
      attempt.coordinator.checkpoint(barrier).acknowledge();
    }
  }

  @Override
  public String toString() {
    return "tail: " + gate;
  }
}

package io.flinktsp.internal.flink;

import io.flinktsp.internal.exchange.LoopMessage;
import io.flinktsp.internal.order.Post;
import io.flinktsp.internal.shard.DistributedWaves;
import io.flinktsp.internal.shard.Shard;
import java.util.UUID;
import org.apache.flink.streaming.api.operators.Output;
import org.apache.flink.streaming.runtime.streamrecord.StreamRecord;

/** A shard's two ends of the loop: the edge to all tails, and the inbox that its own tail fills. */
final class Loop implements Post<LoopMessage>, AutoCloseable {
  /** A channel holds little, so a shard that works for longer without reading stops the routers. */
  private static final long MAX_STRETCH_NANOS = 200_000;

  private final Runnable wake;
  private final Output<StreamRecord<Addressed<LoopMessage>>> output;
  private final Edge edge;
  private final Inbox inbox;
  private final UUID inboxId;

  Loop(Output<StreamRecord<Addressed<LoopMessage>>> output, Edge edge, Runnable wake) {
    this.output = output;
    this.edge = edge;
    this.wake = wake;
    inbox = new Inbox(wake);
    inboxId = Inboxes.register(inbox);
  }

  void introduceTo(int ownTail) {
    send(ownTail, new LoopMessage.Token(inboxId));
  }

  @Override
  public void send(int shard, LoopMessage message) {
    output.collect(new StreamRecord<>(new Addressed<>(shard, message)));
    edge.flush(shard);
  }

  /**
   * Steps the shard, and passes it messages, until it is settled. What it waits for is at or below
   * its own frontier, which every other shard reaches without its help.
   *
   * @param mayWait whether to park while there are none, or else to return false and wake the task
   *     later, as it then also does after a stretch of work. Yielding to the mailbox here would run
   *     checkpoint actions in the middle of a drain.
   */
  boolean settle(Shard shard, DistributedWaves supply, boolean mayWait) throws Exception {
    long start = System.nanoTime();
    while (!shard.isSettled()) {
      if (!mayWait && System.nanoTime() - start > MAX_STRETCH_NANOS) {
        wake.run();
        return false;
      }
      LoopMessage message = inbox.poll();
      if (message == null && !shard.step()) {
        message = mayWait ? inbox.take() : inbox.pollOrWakeLater();
        if (message == null) {
          return false;
        }
      }
      if (message != null) {
        supply.receive(message);
      }
    }
    return true;
  }

  @Override
  public void close() {
    Inboxes.remove(inboxId);
  }
}

package io.flinktsp.internal.flink;

import io.flinktsp.internal.bundle.Post;
import io.flinktsp.internal.loan.LoopMessage;
import io.flinktsp.internal.shard.Shard;
import io.flinktsp.internal.shard.SharedSupply;
import java.util.UUID;
import java.util.concurrent.BlockingQueue;
import java.util.concurrent.LinkedBlockingQueue;
import org.apache.flink.streaming.api.operators.Output;
import org.apache.flink.streaming.runtime.streamrecord.StreamRecord;

/** A shard's two ends of the loop: the edge to all tails, and the inbox that its own tail fills. */
final class Loop implements Post<LoopMessage>, AutoCloseable {
  private final Output<StreamRecord<Addressed<LoopMessage>>> output;
  private final Edge edge;
  private final BlockingQueue<LoopMessage> inbox = new LinkedBlockingQueue<>();
  private final UUID inboxId = Inboxes.register(inbox);

  Loop(Output<StreamRecord<Addressed<LoopMessage>>> output, Edge edge) {
    this.output = output;
    this.edge = edge;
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
   * Steps the shard, and passes it messages, until it is settled. It parks while there are none:
   * yielding to the mailbox would run checkpoint actions in the middle of a slice. What it waits
   * for is at or below its own frontier, which every other shard reaches without its help.
   */
  void settle(Shard shard, SharedSupply supply) throws Exception {
    while (!shard.isSettled()) {
      LoopMessage message = inbox.poll();
      if (message != null) {
        supply.receive(message);
      } else if (!shard.step()) {
        supply.receive(inbox.take());
      }
    }
  }

  @Override
  public void close() {
    Inboxes.remove(inboxId);
  }
}

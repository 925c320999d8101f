package io.flinktsp.internal.flink;

import io.flinktsp.internal.exchange.LoopMessage;
import io.flinktsp.internal.order.Post;
import io.flinktsp.internal.shard.Inbox;
import java.util.UUID;
import org.apache.flink.streaming.api.operators.Output;
import org.apache.flink.streaming.runtime.streamrecord.StreamRecord;
import org.jspecify.annotations.Nullable;

/** A shard's two ends of the loop: the edge to all tails, and the inbox that its own tail fills. */
final class Loop implements Post<LoopMessage>, AutoCloseable {
  private final Output<StreamRecord<Addressed<LoopMessage>>> output;
  private final Edge edge;
  private @Nullable UUID inboxId;

  Loop(Output<StreamRecord<Addressed<LoopMessage>>> output, Edge edge) {
    this.output = output;
    this.edge = edge;
  }

  void introduce(Inbox inbox, int ownTail) {
    inboxId = Inboxes.register(inbox);
    send(ownTail, new LoopMessage.Token(inboxId));
  }

  @Override
  public void send(int shard, LoopMessage message) {
    output.collect(new StreamRecord<>(new Addressed<>(shard, message)));
    edge.flush(shard);
  }

  @Override
  public void close() {
    if (inboxId != null) {
      Inboxes.remove(inboxId);
    }
  }
}

package io.flinktsp.internal.flink;

import io.flinktsp.internal.exchange.LoopMessage;
import io.flinktsp.internal.shard.Inbox;
import java.util.ArrayList;
import java.util.List;
import org.apache.flink.streaming.api.operators.AbstractStreamOperator;
import org.apache.flink.streaming.api.operators.OneInputStreamOperator;
import org.apache.flink.streaming.runtime.streamrecord.StreamRecord;
import org.jspecify.annotations.Nullable;

/**
 * Closes the loop between shards, which a Flink graph cannot have: it runs in the slot of the shard
 * with its index, and hands that shard the messages addressed to it.
 */
final class TailOperator extends AbstractStreamOperator<Object>
    implements OneInputStreamOperator<Addressed<LoopMessage>, Object> {
  private static final long serialVersionUID = 1L;

  /** Other shards may be heard before our own has said where its inbox is. */
  private final List<LoopMessage> early = new ArrayList<>();

  private transient @Nullable Inbox inbox;

  @Override
  public void processElement(StreamRecord<Addressed<LoopMessage>> record) {
    LoopMessage message = record.getValue().message();
    if (inbox != null) {
      inbox.add(message);
    } else if (message instanceof LoopMessage.Token token) {
      inbox = Inboxes.find(token.id());
      if (inbox == null) {
        throw new IllegalStateException(
            "The shard with this tail's index has stopped, or is not in this TaskManager. The"
                + " scheduler must keep their co-location constraint.");
      }
      early.forEach(inbox::add);
      early.clear();
    } else {
      early.add(message);
    }
  }
}

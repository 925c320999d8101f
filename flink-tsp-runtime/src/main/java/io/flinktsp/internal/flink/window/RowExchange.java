package io.flinktsp.internal.flink.window;

import io.flinktsp.internal.flink.window.RowRelay.Reply;
import io.flinktsp.internal.flink.window.RowRelay.Status;
import io.flinktsp.internal.window.Peers;
import java.io.IOException;
import java.util.ArrayList;
import java.util.List;
import java.util.UUID;
import org.apache.flink.api.common.functions.AggregateFunction;
import org.apache.flink.runtime.state.KeyGroupRange;
import org.apache.flink.runtime.taskexecutor.GlobalAggregateManager;
import org.apache.flink.util.InstantiationUtil;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Reaches the other stores through a {@link RowRelay} in a global aggregate, since no edge joins
 * them. It blocks the task thread, which Flink interrupts when any store fails.
 *
 * <p>A call that fails may have taken effect, so it is never repeated. It fails the task instead.
 */
final class RowExchange implements Peers {
  private static final Logger LOG = LoggerFactory.getLogger(RowExchange.class);
  private static final long LONGEST_PAUSE_MILLIS = 200;

  private final GlobalAggregateManager manager;
  private final String name;
  private final RowRelay.Store store;
  private final List<byte[]> outbox = new ArrayList<>();
  private long outboxBytes;
  private long pauseMillis;

  RowExchange(GlobalAggregateManager manager, String name, KeyGroupRange own, int slices) {
    this.manager = manager;
    this.name = name;
    long token = UUID.randomUUID().getLeastSignificantBits();
    store = new RowRelay.Store(token, own.getStartKeyGroup(), own.getEndKeyGroup() + 1, slices);
  }

  @Override
  public long meet(long frontier) throws IOException, InterruptedException {
    LOG.info("'{}' waits for its other subtasks, to move rows whose keys have new bytes", name);
    Reply reply = call(new RowRelay.Join(store, frontier));
    while (reply.status() == Status.WAITING) {
      pause();
      reply = call(new RowRelay.Ask(store));
    }
    return reply.frontier();
  }

  @Override
  public void send(byte[] parcel, Receiver receiver) throws Exception {
    while (!outbox.isEmpty() && outboxBytes + parcel.length > RowRelay.MAX_CALL_BYTES) {
      trade(/* last= */ false, receiver);
    }
    outbox.add(parcel);
    outboxBytes += parcel.length;
  }

  @Override
  public void finish(Receiver receiver) throws Exception {
    Status status;
    do {
      status = trade(/* last= */ true, receiver);
    } while (status != Status.DONE);
    LOG.info("'{}' has moved its rows", name);
  }

  /**
   * Throws if another round has begun since this one. A subtask on a TaskManager that was given up
   * for lost can live long enough to take part in a round. Its successor then waits for a round of
   * its own, which only a restart of all stores can give it.
   */
  void checkNotReplaced() {
    try {
      call(new RowRelay.Ask(store));
    } catch (IOException e) {
      LOG.debug("'{}' could not reach the JobManager, and will try again", name, e);
    }
  }

  private Status trade(boolean last, Receiver receiver) throws Exception {
    Reply reply = call(new RowRelay.Trade(store, List.copyOf(outbox), last));
    boolean sent = reply.status() != Status.FULL && !outbox.isEmpty();
    if (sent) {
      outbox.clear();
      outboxBytes = 0;
    }
    for (byte[] parcel : reply.parcels()) {
      receiver.receive(parcel);
    }
    if (sent || !reply.parcels().isEmpty()) {
      pauseMillis = 0;
    } else if (reply.status() != Status.DONE) {
      pause();
    }
    return reply.status();
  }

  private void pause() throws InterruptedException {
    pauseMillis = Math.min(LONGEST_PAUSE_MILLIS, 2 * pauseMillis + 1);
    Thread.sleep(pauseMillis);
  }

  private Reply call(RowRelay.Call call) throws IOException {
    byte[] answer =
        manager.updateGlobalAggregate(
            "tsp/window/" + name + "/rows",
            InstantiationUtil.serializeObject(call),
            new Relaying());
    Reply reply = (Reply) read(answer);
    if (reply.status() == Status.REPLACED) {
      throw new IllegalStateException(
          ("A subtask of '%s' was restarted while restored rows were being moved. No row is lost:"
                  + " all subtasks begin again when the job restarts.")
              .formatted(name));
    }
    return reply;
  }

  private static Object read(byte[] bytes) {
    try {
      return InstantiationUtil.deserializeObject(bytes, RowRelay.class.getClassLoader());
    } catch (IOException | ClassNotFoundException e) {
      throw new IllegalStateException(e);
    }
  }

  /** The relay, and its answer to the present call. */
  private static final class Answering {
    final RowRelay relay = new RowRelay();
    byte[] answer = {};
  }

  /** Takes and gives bytes, because Flink's RPC cannot load the job's classes. */
  private static final class Relaying implements AggregateFunction<byte[], Answering, byte[]> {
    private static final long serialVersionUID = 1L;

    @Override
    public Answering createAccumulator() {
      return new Answering();
    }

    @Override
    public Answering add(byte[] call, Answering answering) {
      try {
        Reply reply = answering.relay.answer((RowRelay.Call) read(call));
        answering.answer = InstantiationUtil.serializeObject(reply);
        return answering;
      } catch (IOException e) {
        throw new IllegalStateException(e);
      }
    }

    /** The JobManager keeps the aggregate until the job ends, so it must not keep the rows. */
    @Override
    public byte[] getResult(Answering answering) {
      byte[] answer = answering.answer;
      answering.answer = new byte[0];
      return answer;
    }

    @Override
    public Answering merge(Answering first, Answering second) {
      throw new UnsupportedOperationException("Flink merges no global aggregate");
    }
  }
}

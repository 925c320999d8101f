package io.flinktsp.kafka;

import java.nio.ByteBuffer;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import java.util.concurrent.ExecutionException;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.apache.flink.api.connector.source.SplitEnumerator;
import org.apache.flink.api.connector.source.SplitEnumeratorContext;
import org.apache.flink.core.io.SimpleVersionedSerializer;
import org.apache.kafka.common.errors.TimeoutException;
import org.jspecify.annotations.Nullable;

/**
 * Checks a topic at the brokers, at the start and then each minute, and deals its partitions out
 * once. From then on they are in the readers' state. A reader is told when it has all of its own,
 * since only then can it send a watermark.
 */
final class LogEnumerator implements SplitEnumerator<LogPosition, LogEnumerator.State> {
  private static final long CHECK_PERIOD_MILLIS = 60_000;
  private static final int UNKNOWN = 0;

  private final KafkaLog log;
  private final SplitEnumeratorContext<LogPosition> context;
  private final List<LogPosition> undealt = new ArrayList<>();
  private final Set<Integer> waitingReaders = new HashSet<>();
  private int partitions;
  private boolean isChecked;

  /**
   * What a checkpoint holds.
   *
   * @param partitions how many the topic had when it was first read
   * @param undealt those that no reader has yet
   */
  record State(int partitions, List<Integer> undealt) {
    static final State FIRST = new State(UNKNOWN, List.of());
  }

  LogEnumerator(KafkaLog log, SplitEnumeratorContext<LogPosition> context, State state) {
    this.log = log;
    this.context = context;
    partitions = state.partitions;
    state.undealt.forEach(partition -> undealt.add(LogPosition.startOf(partition)));
  }

  @Override
  public void start() {
    context.callAsync(log::checkedPartitions, this::onChecked, 0, CHECK_PERIOD_MILLIS);
  }

  @Override
  public void addReader(int subtask) {
    waitingReaders.add(subtask);
    deal();
  }

  /** These were dealt after the last checkpoint, and so are still at their starts. */
  @Override
  public void addSplitsBack(List<LogPosition> positions, int subtask) {
    undealt.addAll(positions);
    waitingReaders.remove(subtask);
  }

  @Override
  public void handleSplitRequest(int subtask, @Nullable String host) {
    // Readers do not ask.
  }

  @Override
  public State snapshotState(long checkpointId) {
    return new State(partitions, undealt.stream().map(LogPosition::partition).toList());
  }

  @Override
  public void close() {}

  private void onChecked(@Nullable Integer found, @Nullable Throwable failure) {
    if (found == null) {
      if (isChecked
          && failure instanceof ExecutionException
          && failure.getCause() instanceof TimeoutException) {
        return; // The readers wait out an outage too.
      }
      throw failure instanceof IllegalStateException refusal
          ? refusal
          : new IllegalStateException(
              "The partitions and settings of topic '" + log.name() + "' cannot be read", failure);
    }
    if (partitions == UNKNOWN) {
      partitions = found;
      IntStream.range(0, found).forEach(partition -> undealt.add(LogPosition.startOf(partition)));
    } else if (partitions != found) {
      throw log.refusal(
          "it had %d partitions and now has %d, whose records have no place in the order that was run. Send requests to a new topic, and read that instead."
              .formatted(partitions, found));
    }
    isChecked = true;
    deal();
  }

  private void deal() {
    if (!isChecked) {
      return;
    }
    for (int reader : waitingReaders) {
      List<LogPosition> own =
          undealt.stream()
              .filter(each -> each.partition() % context.currentParallelism() == reader)
              .toList();
      own.forEach(position -> context.assignSplit(position, reader));
      undealt.removeAll(own);
      context.signalNoMoreSplits(reader);
    }
    waitingReaders.clear();
  }

  /** Writes the count and then the partitions, big-endian. */
  static final class Serializer implements SimpleVersionedSerializer<State> {
    @Override
    public int getVersion() {
      return 1;
    }

    @Override
    public byte[] serialize(State state) {
      ByteBuffer bytes =
          ByteBuffer.allocate(Integer.BYTES * (1 + state.undealt.size())).putInt(state.partitions);
      state.undealt.forEach(bytes::putInt);
      return bytes.array();
    }

    @Override
    public State deserialize(int version, byte[] serialized) {
      ByteBuffer bytes = ByteBuffer.wrap(serialized);
      return new State(
          bytes.getInt(),
          Stream.generate(bytes::getInt).limit(bytes.remaining() / Integer.BYTES).toList());
    }
  }
}

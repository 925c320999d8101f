package io.flinktsp.benchmarks.trial;

import java.util.List;
import org.apache.flink.api.connector.source.SourceReader;
import org.apache.flink.api.connector.source.lib.NumberSequenceSource.NumberSequenceSplit;

/** A reader that knows what to send without a split. It saves nothing, so cannot be restored. */
public interface SplitlessReader<T> extends SourceReader<T, NumberSequenceSplit> {
  @Override
  default List<NumberSequenceSplit> snapshotState(long checkpointId) {
    return List.of();
  }

  @Override
  default void start() {}

  @Override
  default void addSplits(List<NumberSequenceSplit> splits) {}

  @Override
  default void notifyNoMoreSplits() {}

  @Override
  default void close() {}
}

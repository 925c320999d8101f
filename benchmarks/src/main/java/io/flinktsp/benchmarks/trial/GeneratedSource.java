package io.flinktsp.benchmarks.trial;

import java.util.Collection;
import org.apache.flink.api.connector.source.Boundedness;
import org.apache.flink.api.connector.source.Source;
import org.apache.flink.api.connector.source.SplitEnumerator;
import org.apache.flink.api.connector.source.SplitEnumeratorContext;
import org.apache.flink.api.connector.source.lib.NumberSequenceSource;
import org.apache.flink.api.connector.source.lib.NumberSequenceSource.NumberSequenceSplit;
import org.apache.flink.core.io.SimpleVersionedSerializer;

/** A source whose readers make up their events. It borrows the splits of Flink's sequence. */
public abstract class GeneratedSource<T>
    implements Source<T, NumberSequenceSplit, Collection<NumberSequenceSplit>> {
  static final long LAST_INDEX = Long.MAX_VALUE - 2;

  private static final long serialVersionUID = 1L;

  private final NumberSequenceSource sequence = new NumberSequenceSource(0, LAST_INDEX);

  @Override
  public final Boundedness getBoundedness() {
    return Boundedness.CONTINUOUS_UNBOUNDED;
  }

  @Override
  public final SplitEnumerator<NumberSequenceSplit, Collection<NumberSequenceSplit>>
      createEnumerator(SplitEnumeratorContext<NumberSequenceSplit> context) {
    return sequence.createEnumerator(context);
  }

  @Override
  public final SplitEnumerator<NumberSequenceSplit, Collection<NumberSequenceSplit>>
      restoreEnumerator(
          SplitEnumeratorContext<NumberSequenceSplit> context,
          Collection<NumberSequenceSplit> splits) {
    return sequence.restoreEnumerator(context, splits);
  }

  @Override
  public final SimpleVersionedSerializer<NumberSequenceSplit> getSplitSerializer() {
    return sequence.getSplitSerializer();
  }

  @Override
  public final SimpleVersionedSerializer<Collection<NumberSequenceSplit>>
      getEnumeratorCheckpointSerializer() {
    return sequence.getEnumeratorCheckpointSerializer();
  }
}

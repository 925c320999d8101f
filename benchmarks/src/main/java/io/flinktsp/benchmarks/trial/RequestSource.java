package io.flinktsp.benchmarks.trial;

import io.flinktsp.examples.workloads.Workload;
import java.util.Collection;
import org.apache.flink.api.connector.source.Boundedness;
import org.apache.flink.api.connector.source.Source;
import org.apache.flink.api.connector.source.SourceReader;
import org.apache.flink.api.connector.source.SourceReaderContext;
import org.apache.flink.api.connector.source.SplitEnumerator;
import org.apache.flink.api.connector.source.SplitEnumeratorContext;
import org.apache.flink.api.connector.source.lib.NumberSequenceSource;
import org.apache.flink.api.connector.source.lib.NumberSequenceSource.NumberSequenceSplit;
import org.apache.flink.core.io.SimpleVersionedSerializer;

/** The generator of every system. It borrows the splits of Flink's sequence, and needs one. */
final class RequestSource<E extends Workload.Event>
    implements Source<E, NumberSequenceSplit, Collection<NumberSequenceSplit>> {
  static final long LAST_INDEX = Long.MAX_VALUE - 2;

  private static final long serialVersionUID = 1L;

  private final NumberSequenceSource sequence = new NumberSequenceSource(0, LAST_INDEX);
  private final Requests<E> requests;

  RequestSource(Requests<E> requests) {
    this.requests = requests;
  }

  @Override
  public Boundedness getBoundedness() {
    return Boundedness.CONTINUOUS_UNBOUNDED;
  }

  @Override
  public SourceReader<E, NumberSequenceSplit> createReader(SourceReaderContext context) {
    return new RequestReader<>(context, requests, Meter.current());
  }

  @Override
  public SplitEnumerator<NumberSequenceSplit, Collection<NumberSequenceSplit>> createEnumerator(
      SplitEnumeratorContext<NumberSequenceSplit> context) {
    return sequence.createEnumerator(context);
  }

  @Override
  public SplitEnumerator<NumberSequenceSplit, Collection<NumberSequenceSplit>> restoreEnumerator(
      SplitEnumeratorContext<NumberSequenceSplit> context, Collection<NumberSequenceSplit> splits) {
    return sequence.restoreEnumerator(context, splits);
  }

  @Override
  public SimpleVersionedSerializer<NumberSequenceSplit> getSplitSerializer() {
    return sequence.getSplitSerializer();
  }

  @Override
  public SimpleVersionedSerializer<Collection<NumberSequenceSplit>>
      getEnumeratorCheckpointSerializer() {
    return sequence.getEnumeratorCheckpointSerializer();
  }
}

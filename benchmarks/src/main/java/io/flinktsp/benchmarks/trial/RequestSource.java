package io.flinktsp.benchmarks.trial;

import io.flinktsp.examples.workloads.Workload;
import org.apache.flink.api.connector.source.SourceReader;
import org.apache.flink.api.connector.source.SourceReaderContext;
import org.apache.flink.api.connector.source.lib.NumberSequenceSource.NumberSequenceSplit;

/** The generator of every system. Its reader needs one split. */
final class RequestSource<E extends Workload.Event> extends GeneratedSource<E> {
  private static final long serialVersionUID = 1L;

  private final Requests<E> requests;

  RequestSource(Requests<E> requests) {
    this.requests = requests;
  }

  @Override
  public SourceReader<E, NumberSequenceSplit> createReader(SourceReaderContext context) {
    return new RequestReader<>(context, requests, Meter.current());
  }
}

package io.flinktsp.benchmarks.backfill;

import io.flinktsp.api.Outcome;
import io.flinktsp.examples.workloads.Digest;
import io.flinktsp.examples.workloads.StreamingLedger.Request;
import org.apache.flink.api.connector.sink2.Sink;
import org.apache.flink.api.connector.sink2.SinkWriter;
import org.apache.flink.api.connector.sink2.WriterInitContext;

/** Digests the outcomes, and signals the first and the last. */
record DigestSink(long events) implements Sink<Outcome<Request, Long>> {
  @Override
  public SinkWriter<Outcome<Request, Long>> createWriter(WriterInitContext context) {
    Digest digest = new Digest();
    return new SinkWriter<>() {
      @Override
      public void write(Outcome<Request, Long> outcome, Context unused) {
        digest.add(outcome);
        if (digest.events() == 1) {
          Progress.FIRST_OUTCOME.complete(null);
        }
        if (digest.events() == events) {
          Progress.DRAINED.complete(System.nanoTime());
        }
      }

      @Override
      public void flush(boolean endOfInput) {
        if (endOfInput) {
          Progress.DIGEST.complete(digest);
        }
      }

      @Override
      public void close() {}
    };
  }
}

package io.flinktsp.benchmarks.scale;

import io.flinktsp.api.Outcome;
import io.flinktsp.examples.workloads.Digest;
import io.flinktsp.examples.workloads.Workload;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import org.apache.flink.api.common.eventtime.Watermark;
import org.apache.flink.api.connector.sink2.Sink;
import org.apache.flink.api.connector.sink2.SinkWriter;
import org.apache.flink.api.connector.sink2.WriterInitContext;
import org.apache.flink.util.InstantiationUtil;

/**
 * Digests a shard's outcomes, shows its progress on the {@link Dials}, and leaves the digest in a
 * file.
 */
record DialSink<E extends Workload.Event>(String folder) implements Sink<Outcome<E, Long>> {
  static Path digestOf(String folder, int shard) {
    return Path.of(folder, "digest-" + shard);
  }

  @Override
  public SinkWriter<Outcome<E, Long>> createWriter(WriterInitContext context) throws IOException {
    int shard = context.getTaskInfo().getIndexOfThisSubtask();
    Dials dials = new Dials(folder);
    Digest digest = new Digest();
    return new SinkWriter<>() {
      @Override
      public void write(Outcome<E, Long> outcome, Context unused) {
        digest.add(outcome);
      }

      @Override
      public void writeWatermark(Watermark watermark) {
        if (watermark.getTimestamp() < Long.MAX_VALUE) {
          dials.report(shard, watermark.getTimestamp() + 1, HopsReporter.hops());
        }
      }

      @Override
      public void flush(boolean endOfInput) throws IOException {
        if (endOfInput) {
          Files.write(digestOf(folder, shard), InstantiationUtil.serializeObject(digest));
        }
      }

      @Override
      public void close() {}
    };
  }
}

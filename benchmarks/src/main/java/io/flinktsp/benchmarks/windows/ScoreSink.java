package io.flinktsp.benchmarks.windows;

import io.flinktsp.examples.windows.Pipelines;
import org.apache.flink.api.common.eventtime.Watermark;
import org.apache.flink.api.connector.sink2.Sink;
import org.apache.flink.api.connector.sink2.SinkWriter;
import org.apache.flink.api.connector.sink2.WriterInitContext;

/** Digests each window's results, and notes when the watermark passes it. */
final class ScoreSink<T> implements Sink<T> {
  private static final long serialVersionUID = 1L;
  private static final long WINDOW_MILLIS = Pipelines.WINDOW.toMillis();

  @Override
  public SinkWriter<T> createWriter(WriterInitContext context) {
    return new SinkWriter<>() {
      private final Scoreboard board = Scoreboard.current();
      private long timestamp;
      private long digest;
      private long closedWindows;

      @Override
      public void write(T result, Context stamped) {
        if (stamped.timestamp() != timestamp) {
          flush(false);
          timestamp = stamped.timestamp();
        }
        digest += Scoreboard.digestOf(result);
      }

      @Override
      public void writeWatermark(Watermark watermark) {
        flush(false);
        while ((closedWindows + 1) * WINDOW_MILLIS - 1 <= watermark.getTimestamp()) {
          board.noteClosed(closedWindows++);
        }
      }

      @Override
      public void flush(boolean endOfInput) {
        board.addDigest(timestamp / WINDOW_MILLIS, digest);
        digest = 0;
      }

      @Override
      public void close() {}
    };
  }
}

package io.flinktsp.benchmarks.backfill;

import io.flinktsp.benchmarks.trial.SplitlessReader;
import java.util.concurrent.CompletableFuture;
import org.apache.flink.api.common.eventtime.Watermark;
import org.apache.flink.api.connector.source.ReaderOutput;
import org.apache.flink.api.connector.source.SourceReader;
import org.apache.flink.api.connector.source.SourceReaderContext;
import org.apache.flink.api.connector.source.lib.NumberSequenceSource;
import org.apache.flink.core.io.InputStatus;

/**
 * One of the two inputs. Both stay open to the end of the run: the end of the last input would
 * release the backlog in one piece. They cannot be restored, and the job never restarts.
 */
final class IndexSource extends NumberSequenceSource {
  private static final long serialVersionUID = 1L;

  /** Enough to spread the cost of a poll, too few to hold up a checkpoint. */
  private static final int EVENTS_PER_POLL = 32;

  private final long events;
  private final int eventsPerWatermark;
  private final boolean lagging;

  private IndexSource(long events, int eventsPerWatermark, boolean lagging) {
    super(0, events - 1);
    this.events = events;
    this.eventsPerWatermark = eventsPerWatermark;
    this.lagging = lagging;
  }

  /** Sends each index as its own timestamp, in order and with watermarks. */
  static IndexSource leading(long events, int eventsPerWatermark) {
    return new IndexSource(events, eventsPerWatermark, false);
  }

  /** Sends a watermark below all events, and on the signal one that passes them all. */
  static IndexSource lagging(long events) {
    return new IndexSource(events, 0, true);
  }

  @Override
  public SourceReader<Long, NumberSequenceSplit> createReader(SourceReaderContext context) {
    return new Reader();
  }

  private final class Reader implements SplitlessReader<Long> {
    private long next;
    private boolean started;

    @Override
    public InputStatus pollNext(ReaderOutput<Long> output) {
      if (next == events) {
        return Progress.MAY_END.isDone() ? InputStatus.END_OF_INPUT : InputStatus.NOTHING_AVAILABLE;
      }
      return lagging ? lag(output) : lead(output);
    }

    private InputStatus lead(ReaderOutput<Long> output) {
      if (next == 0) {
        Progress.FIRST_SENT.complete(System.nanoTime());
      }
      for (long end = Math.min(events, next + EVENTS_PER_POLL); next < end; next++) {
        output.collect(next, next);
        if ((next + 1) % eventsPerWatermark == 0 || next + 1 == events) {
          output.emitWatermark(new Watermark(next));
        }
      }
      if (next == events) {
        Progress.LAST_SENT.complete(System.nanoTime());
      }
      return InputStatus.MORE_AVAILABLE;
    }

    private InputStatus lag(ReaderOutput<Long> output) {
      if (!started) {
        started = true;
        output.emitWatermark(new Watermark(-1));
      }
      if (Progress.MAY_JUMP.isDone()) {
        next = events;
        output.emitWatermark(new Watermark(events - 1));
      }
      return InputStatus.NOTHING_AVAILABLE;
    }

    @Override
    public CompletableFuture<Void> isAvailable() {
      if (next == events) {
        return Progress.MAY_END;
      }
      return lagging && started ? Progress.MAY_JUMP : CompletableFuture.completedFuture(null);
    }
  }
}

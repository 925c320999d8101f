package io.flinktsp.benchmarks.growth;

import io.flinktsp.benchmarks.trial.SplitlessReader;
import java.time.Duration;
import java.util.concurrent.CompletableFuture;
import org.apache.flink.api.common.eventtime.Watermark;
import org.apache.flink.api.connector.source.ReaderOutput;
import org.apache.flink.api.connector.source.SourceReader;
import org.apache.flink.api.connector.source.SourceReaderContext;
import org.apache.flink.api.connector.source.lib.NumberSequenceSource;
import org.apache.flink.api.connector.source.lib.NumberSequenceSource.NumberSequenceSplit;
import org.apache.flink.core.io.InputStatus;

/** One input's share of a {@link Load}. It stays open, and cannot be restored. */
final class Share extends NumberSequenceSource {
  private static final long serialVersionUID = 1L;

  /** Beyond all timers. */
  private static final long LAST_WATERMARK = Duration.ofDays(365).toMillis();

  private static final int EVENTS_PER_POLL = 32;

  private final long events;
  private final int first;
  private final int stride;
  private final int eventsPerWatermark;
  private final boolean lagging;

  private Share(long events, int first, int stride, int eventsPerWatermark, boolean lagging) {
    super(0, 0);
    this.events = events;
    this.first = first;
    this.stride = stride;
    this.eventsPerWatermark = eventsPerWatermark;
    this.lagging = lagging;
  }

  static Share of(Load load, int input) {
    return new Share(
        load.events(), input, load.functions().size(), load.eventsPerWatermark(), false);
  }

  /** Has no events, and after the peak sends a watermark for each of the others'. */
  static Share lagging(Load load) {
    return new Share(load.events(), 0, 1, 1, true);
  }

  @Override
  public SourceReader<Long, NumberSequenceSplit> createReader(SourceReaderContext context) {
    return new Reader();
  }

  private final class Reader implements SplitlessReader<Long> {
    private final Tally tally = Tally.current;
    private CompletableFuture<Void> awaited = lagging ? tally.mayRelease : tally.mayStart;
    private long next = first;
    private long sent;
    private boolean pastPeak;

    @Override
    public InputStatus pollNext(ReaderOutput<Long> output) {
      if (!awaited.isDone()) {
        return InputStatus.NOTHING_AVAILABLE;
      }
      if (next < events) {
        send(output);
      } else if (pastPeak) {
        output.emitWatermark(new Watermark(LAST_WATERMARK));
        awaited = new CompletableFuture<>();
      } else {
        output.emitWatermark(new Watermark(events));
        tally.sourcesAtPeak.incrementAndGet();
        awaited = tally.mayRelease;
        pastPeak = true;
      }
      return InputStatus.MORE_AVAILABLE;
    }

    private void send(ReaderOutput<Long> output) {
      for (int count = 0; count < EVENTS_PER_POLL && next < events; count++, next += stride) {
        if (!lagging) {
          output.collect(next, next);
        }
        if (++sent % eventsPerWatermark == 0) {
          output.emitWatermark(new Watermark(next));
        }
      }
    }

    @Override
    public CompletableFuture<Void> isAvailable() {
      return awaited.thenRun(() -> {});
    }
  }
}

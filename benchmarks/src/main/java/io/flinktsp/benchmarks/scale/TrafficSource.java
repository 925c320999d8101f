package io.flinktsp.benchmarks.scale;

import io.flinktsp.benchmarks.trial.GeneratedSource;
import io.flinktsp.benchmarks.trial.SplitlessReader;
import io.flinktsp.examples.workloads.Workload;
import java.io.IOException;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.TimeUnit;
import java.util.stream.IntStream;
import org.apache.flink.api.common.eventtime.Watermark;
import org.apache.flink.api.connector.source.ReaderOutput;
import org.apache.flink.api.connector.source.SourceReader;
import org.apache.flink.api.connector.source.SourceReaderContext;
import org.apache.flink.api.connector.source.lib.NumberSequenceSource.NumberSequenceSplit;
import org.apache.flink.core.io.InputStatus;

/**
 * Sends the events of its subtask's origins, watermark by watermark, as the {@link Dials} allow.
 */
final class TrafficSource<E extends Workload.Event> extends GeneratedSource<E> {
  private static final long serialVersionUID = 1L;
  private static final int EVENTS_PER_POLL = 32;
  private static final long IDLE_NANOS = 20_000_000;

  private final Traffic<E> traffic;
  private final String folder;

  TrafficSource(Traffic<E> traffic, String folder) {
    this.traffic = traffic;
    this.folder = folder;
  }

  @Override
  public SourceReader<E, NumberSequenceSplit> createReader(SourceReaderContext context)
      throws IOException {
    return new Reader(context.getIndexOfSubtask(), context.currentParallelism());
  }

  private final class Reader implements SplitlessReader<E> {
    private final Dials dials = new Dials(folder);
    private final int[] origins = traffic.originsOfAPeriod();

    /** The places in a period of this subtask's events. */
    private final int[] own;

    private final long eventsPerWatermark;
    private CompletableFuture<Void> available = CompletableFuture.completedFuture(null);
    private long period;
    private int next;
    private long watermarks;
    private boolean isDue;

    Reader(int subtask, int sources) throws IOException {
      int[] sourceOf =
          IntStream.range(0, traffic.origins())
              .map(origin -> traffic.sourceOf(origin, sources))
              .toArray();
      own =
          IntStream.range(0, origins.length)
              .filter(place -> sourceOf[origins[place]] == subtask)
              .toArray();
      eventsPerWatermark = (long) traffic.eventsPerShard() * sources;
    }

    @Override
    public InputStatus pollNext(ReaderOutput<E> output) {
      if (!isDue) {
        return await();
      }
      long end = (watermarks + 1) * eventsPerWatermark;
      for (int sent = 0; sent < EVENTS_PER_POLL; sent++) {
        long index = period * Traffic.PERIOD + own[next];
        if (index >= end) {
          output.emitWatermark(new Watermark(end - 1));
          watermarks++;
          isDue = false;
          break;
        }
        output.collect(traffic.event(index, origins[own[next]]), index);
        if (++next == own.length) {
          next = 0;
          period++;
        }
      }
      return InputStatus.MORE_AVAILABLE;
    }

    @Override
    public CompletableFuture<Void> isAvailable() {
      return available;
    }

    private InputStatus await() {
      if (dials.isStopped()) {
        return InputStatus.END_OF_INPUT;
      }
      long nanos =
          watermarks < dials.allowed()
              ? dials.dueNanos(watermarks) - System.nanoTime()
              : IDLE_NANOS;
      isDue = nanos <= 0;
      if (!isDue && available.isDone()) {
        available =
            new CompletableFuture<Void>().completeOnTimeout(null, nanos, TimeUnit.NANOSECONDS);
      }
      return isDue ? InputStatus.MORE_AVAILABLE : InputStatus.NOTHING_AVAILABLE;
    }
  }
}

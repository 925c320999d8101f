package io.flinktsp.benchmarks.windows;

import io.flinktsp.benchmarks.trial.GeneratedSource;
import io.flinktsp.benchmarks.trial.SplitlessReader;
import io.flinktsp.examples.windows.Pipelines;
import java.util.concurrent.CompletableFuture;
import org.apache.flink.api.common.eventtime.Watermark;
import org.apache.flink.api.connector.source.ReaderOutput;
import org.apache.flink.api.connector.source.SourceReader;
import org.apache.flink.api.connector.source.SourceReaderContext;
import org.apache.flink.api.connector.source.lib.NumberSequenceSource.NumberSequenceSplit;
import org.apache.flink.core.io.InputStatus;

/**
 * Sends one input's events as fast as the job takes them, in order and without end. It cannot be
 * restored, and the job never restarts.
 *
 * <p>The events repeat after a few windows, so that a plain reference can check every window in
 * less time than the run took. Neither engine keeps anything from one window to the next.
 */
final class EventSource<T> extends GeneratedSource<T> {
  static final int DIFFERENT_WINDOWS = 2;

  private static final long serialVersionUID = 1L;
  private static final int WINDOW_MILLIS = (int) Pipelines.WINDOW.toMillis();
  private static final int MILLIS_PER_WATERMARK = 100;

  private final Generator<T> generator;
  private final int input;
  private final int inputs;
  private final int eventsPerWindow;

  EventSource(Generator<T> generator, int input, int inputs, int eventsPerWindow) {
    this.generator = generator;
    this.input = input;
    this.inputs = inputs;
    this.eventsPerWindow = eventsPerWindow;
  }

  @Override
  public SourceReader<T, NumberSequenceSplit> createReader(SourceReaderContext context) {
    return new Reader(
        input + inputs * context.getIndexOfSubtask(), inputs * context.currentParallelism());
  }

  /** Sends one millisecond's events at each poll. */
  private final class Reader implements SplitlessReader<T> {
    private final Scoreboard board = Scoreboard.current();
    private final int first;
    private final int step;
    private CompletableFuture<Void> mayGoOn = CompletableFuture.completedFuture(null);
    private long millis;
    private long next;

    Reader(int first, int step) {
      this.first = first;
      this.step = step;
      next = first;
    }

    @Override
    public InputStatus pollNext(ReaderOutput<T> output) {
      if (!mayGoOn.isDone()) {
        return InputStatus.NOTHING_AVAILABLE;
      }
      long window = millis / WINDOW_MILLIS;
      long base = window % DIFFERENT_WINDOWS * eventsPerWindow;
      long end = (millis % WINDOW_MILLIS + 1) * eventsPerWindow / WINDOW_MILLIS;
      for (; next < end; next += step) {
        output.collect(generator.event(base + next), millis);
      }
      if (++millis % MILLIS_PER_WATERMARK == 0) {
        output.emitWatermark(new Watermark(millis - 1));
      }
      if (millis % WINDOW_MILLIS == 0) {
        next = first;
        board.noteSent(window);
        // As under watermark alignment, no subtask gets far ahead and piles up open windows.
        mayGoOn = board.whenSent(Math.max(0, window - 1));
      }
      return InputStatus.MORE_AVAILABLE;
    }

    @Override
    public CompletableFuture<Void> isAvailable() {
      return mayGoOn;
    }
  }
}

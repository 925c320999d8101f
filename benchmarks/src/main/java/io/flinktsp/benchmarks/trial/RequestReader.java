package io.flinktsp.benchmarks.trial;

import static java.util.Objects.requireNonNull;
import static java.util.concurrent.TimeUnit.NANOSECONDS;

import io.flinktsp.examples.workloads.Workload;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.Executors;
import java.util.concurrent.ScheduledExecutorService;
import org.apache.flink.api.common.eventtime.Watermark;
import org.apache.flink.api.connector.source.ReaderOutput;
import org.apache.flink.api.connector.source.SourceReader;
import org.apache.flink.api.connector.source.SourceReaderContext;
import org.apache.flink.api.connector.source.lib.NumberSequenceSource.NumberSequenceSplit;
import org.apache.flink.core.io.InputStatus;
import org.jspecify.annotations.Nullable;

/** Sends requests and watermarks until the meter has enough. Belongs to the task thread. */
final class RequestReader<E extends Workload.Event>
    implements SourceReader<E, NumberSequenceSplit> {
  /** Enough to spread the cost of a poll, too few to hold up a checkpoint. */
  private static final int EVENTS_PER_POLL = 32;

  /** Shorter sleeps would spend a core on waking up. A watermark ends a sleep early. */
  private static final long MIN_SLEEP_NANOS = 250_000;

  private final SourceReaderContext context;
  private final Requests<E> requests;
  private final Meter meter;
  private final ScheduledExecutorService alarm = Executors.newSingleThreadScheduledExecutor();

  private CompletableFuture<Void> available = new CompletableFuture<>();
  private boolean hasSplit;
  private boolean stopped;
  private long next;
  private long nextWatermark;

  /** Null when events go as fast as the job takes them. */
  private @Nullable Timetable timetable;

  private long firstNotDue = Long.MAX_VALUE;

  RequestReader(SourceReaderContext context, Requests<E> requests, Meter meter) {
    this.context = context;
    this.requests = requests;
    this.meter = meter;
  }

  @Override
  public void start() {
    context.sendSplitRequest();
  }

  @Override
  public void addSplits(List<NumberSequenceSplit> splits) {
    next = splits.get(0).from();
    nextWatermark = next + requests.punctuationInterval();
    hasSplit = true;
    meter.sending(next, System.nanoTime());
    if (meter.rate() > 0) {
      startTimetable();
    }
    available.complete(null);
  }

  @Override
  public InputStatus pollNext(ReaderOutput<E> output) {
    if (!hasSplit || stopped) {
      return meter.released().isDone() ? InputStatus.END_OF_INPUT : InputStatus.NOTHING_AVAILABLE;
    }
    if (next >= firstNotDue && !isNextDue()) {
      return InputStatus.NOTHING_AVAILABLE;
    }
    long end = Math.min(next + EVENTS_PER_POLL, Math.min(nextWatermark, firstNotDue));
    for (long index = next; index < end; index++) {
      output.collect(requests.get(index), index);
    }
    next = end;
    if (next == nextWatermark) {
      punctuate(output);
    }
    return InputStatus.MORE_AVAILABLE;
  }

  private void punctuate(ReaderOutput<E> output) {
    boolean owesLatencies = timetable != null && meter.timetable() == null;
    if (meter.hasEnough() && !owesLatencies) {
      stopped = true;
      available = meter.released();
      meter.stopAt(next);
    }
    output.emitWatermark(new Watermark(next - 1));
    nextWatermark += requests.punctuationInterval();
    meter.sending(next, System.nanoTime());
    if (owesLatencies && meter.isWarm()) {
      // A new timetable forgives the backlog of the cold start, and nothing after it.
      meter.recordAgainst(startTimetable());
    }
  }

  private Timetable startTimetable() {
    timetable =
        new Timetable(next, System.nanoTime(), 1e9 / meter.rate(), requests.punctuationInterval());
    firstNotDue = next;
    return timetable;
  }

  /** Reads the clock, and sets the alarm if it is too early. Sleeping here would block the task. */
  private boolean isNextDue() {
    Timetable times = requireNonNull(timetable);
    long now = System.nanoTime();
    firstNotDue = times.firstNotDue(now);
    if (next < firstNotDue) {
      return true;
    }
    if (available.isDone()) {
      long sleep =
          Math.min(
              Math.max(times.dueNanos(next) - now, MIN_SLEEP_NANOS),
              times.watermarkDueNanos(next) - now);
      CompletableFuture<Void> awake = new CompletableFuture<>();
      var unused = alarm.schedule(() -> awake.complete(null), sleep, NANOSECONDS);
      available = awake;
    }
    return false;
  }

  @Override
  public CompletableFuture<Void> isAvailable() {
    return available;
  }

  @Override
  public List<NumberSequenceSplit> snapshotState(long checkpointId) {
    return hasSplit
        ? List.of(new NumberSequenceSplit("1", next, GeneratedSource.LAST_INDEX))
        : List.of();
  }

  @Override
  public void notifyNoMoreSplits() {}

  @Override
  public void close() {
    alarm.shutdownNow();
  }
}

package io.flinktsp.benchmarks.trial;

import io.flinktsp.api.Outcome;
import io.flinktsp.examples.workloads.Digest;
import io.flinktsp.examples.workloads.Workload;
import java.io.Serializable;
import org.apache.flink.api.common.eventtime.Watermark;
import org.apache.flink.api.connector.sink2.Sink;
import org.apache.flink.api.connector.sink2.SinkWriter;
import org.apache.flink.api.connector.sink2.WriterInitContext;

/**
 * The sink of every system: digests each record, and tells the meter of watermarks.
 *
 * @param <T> the type of the records
 */
final class MeterSink<T> implements Sink<T> {
  private static final long serialVersionUID = 1L;

  /** Reading the clock for each of millions of records a second would slow what is measured. */
  private static final double SAMPLES_PER_SECOND = 100_000;

  private final Digester<T> digester;

  private MeterSink(Digester<T> digester) {
    this.digester = digester;
  }

  static <E extends Workload.Event> MeterSink<Outcome<E, Long>> ofOutcomes() {
    return new MeterSink<>(
        (outcome, digest) -> {
          digest.add(outcome);
          return outcome.event().index();
        });
  }

  static <E extends Workload.Event> MeterSink<E> ofRequests() {
    return new MeterSink<>(
        (request, digest) -> {
          digest.add(request.index(), 0);
          return request.index();
        });
  }

  @Override
  public SinkWriter<T> createWriter(WriterInitContext context) {
    return new Writer<>(digester, Meter.current(), context.getTaskInfo().getIndexOfThisSubtask());
  }

  private interface Digester<T> extends Serializable {
    /** Adds a record to the digest, and returns the index of its event. */
    long add(T record, Digest digest);
  }

  private static final class Writer<T> implements SinkWriter<T> {
    private final Digester<T> digester;
    private final Meter meter;
    private final int subtask;
    private final Digest digest = new Digest();

    /** Those of the lead-in, which are dropped, and those that count. */
    private final Latencies[] latencies = {new Latencies(), new Latencies()};

    private final long leadIn;
    private final long sampleEvery;
    private long untilSample;

    Writer(Digester<T> digester, Meter meter, int subtask) {
      this.digester = digester;
      this.meter = meter;
      this.subtask = subtask;
      this.leadIn = meter.leadIn();
      // Odd, so that samples do not fall on the same few places between two watermarks.
      this.sampleEvery =
          meter.rate() > 0 ? (long) (meter.rate() / SAMPLES_PER_SECOND) | 1 : Long.MAX_VALUE;
      this.untilSample = sampleEvery;
    }

    @Override
    public void write(T record, Context context) {
      long index = digester.add(record, digest);
      if (--untilSample == 0) {
        untilSample = sampleEvery;
        Timetable timetable = meter.timetable();
        if (timetable != null && index >= timetable.firstIndex()) {
          // Not a branch, whose first turn would have this code compiled once more.
          int counts = (int) ((leadIn - 1 - (index - timetable.firstIndex())) >>> 63);
          latencies[counts].record(timetable, index, System.nanoTime());
        }
      }
    }

    @Override
    public void writeWatermark(Watermark watermark) {
      long timestamp = watermark.getTimestamp();
      if (timestamp != Long.MAX_VALUE) {
        meter.reached(subtask, timestamp + 1, System.nanoTime());
      }
    }

    @Override
    public void flush(boolean endOfInput) {
      if (endOfInput) {
        meter.merge(digest, latencies[1]);
      }
    }

    @Override
    public void close() {}
  }
}

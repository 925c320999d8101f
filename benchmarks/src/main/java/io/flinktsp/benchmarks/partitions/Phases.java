package io.flinktsp.benchmarks.partitions;

import io.flinktsp.TransactionalOperator;
import io.flinktsp.api.Table;
import io.flinktsp.api.TransactionFunction;
import io.flinktsp.api.TspOptions;
import io.flinktsp.benchmarks.trial.SplitlessReader;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.atomic.AtomicLong;
import java.util.function.LongFunction;
import org.apache.flink.api.common.eventtime.Watermark;
import org.apache.flink.api.common.eventtime.WatermarkStrategy;
import org.apache.flink.api.common.typeinfo.Types;
import org.apache.flink.api.connector.source.ReaderOutput;
import org.apache.flink.api.connector.source.SourceReader;
import org.apache.flink.api.connector.source.SourceReaderContext;
import org.apache.flink.api.connector.source.lib.NumberSequenceSource;
import org.apache.flink.api.connector.source.lib.NumberSequenceSource.NumberSequenceSplit;
import org.apache.flink.configuration.Configuration;
import org.apache.flink.core.io.InputStatus;
import org.apache.flink.runtime.jobgraph.JobGraph;
import org.apache.flink.streaming.api.environment.StreamExecutionEnvironment;
import org.apache.flink.streaming.api.functions.sink.v2.DiscardingSink;

/** Feeds a job requests from the same JVM, one phase after another. A JVM can have one such job. */
final class Phases {
  private static final int REQUESTS_PER_WATERMARK = 500;

  /** Completes with the number of requests in the next phase. */
  private static volatile CompletableFuture<Long> nextPhase = new CompletableFuture<>();

  private static volatile LongFunction<?> requests = index -> index;
  private static volatile long leastTimestamp;
  private static final AtomicLong UNANSWERED = new AtomicLong();
  private static volatile CompletableFuture<Void> answered = new CompletableFuture<>();

  private Phases() {}

  /** Has the job run so many requests, and returns what completes when it has. */
  static CompletableFuture<Void> submit(long count, LongFunction<?> byIndex) {
    answered = new CompletableFuture<>();
    UNANSWERED.set(count);
    requests = byIndex;
    nextPhase.complete(count);
    return answered;
  }

  /** Gives the requests from the next phase on at least this timestamp. */
  static void skipTo(long timestamp) {
    leastTimestamp = timestamp;
  }

  /** Returns a job that runs the function for each request, and fails if any function throws. */
  static <R, O> JobGraph job(
      Configuration config, Table<?, ?> table, TransactionFunction<R, O> function) {
    Class<R> type = function.eventType().getTypeClass();
    StreamExecutionEnvironment env = new StreamExecutionEnvironment(config);
    TransactionalOperator.builder("phases")
        .tables(table)
        .input(
            env.fromSource(new Ticks(), WatermarkStrategy.noWatermarks(), "requests")
                .map(index -> type.cast(requests.apply(index)), function.eventType()),
            function)
        .set(TspOptions.FAIL_JOB_ON_EXCEPTION, true)
        .build()
        .outcomes(function)
        .map(outcome -> UNANSWERED.decrementAndGet() == 0 && answered.complete(null), Types.BOOLEAN)
        .sinkTo(new DiscardingSink<>());
    return env.getStreamGraph().getJobGraph();
  }

  /**
   * Sends the timestamps and watermarks itself. It cannot be restored, and the job never restarts.
   */
  private static final class Ticks extends NumberSequenceSource {
    private static final long serialVersionUID = 1L;

    Ticks() {
      super(0, 0);
    }

    @Override
    public SourceReader<Long, NumberSequenceSplit> createReader(SourceReaderContext context) {
      return new Reader();
    }
  }

  /**
   * Sends the index of each request in its phase, which the job's first step turns into the
   * request.
   */
  private static final class Reader implements SplitlessReader<Long> {
    private long index;
    private long timestamp;

    @Override
    public InputStatus pollNext(ReaderOutput<Long> output) {
      if (!nextPhase.isDone()) {
        return InputStatus.NOTHING_AVAILABLE;
      }
      long count = nextPhase.join();
      timestamp = Math.max(timestamp, leastTimestamp - 1);
      for (long end = Math.min(count, index + REQUESTS_PER_WATERMARK); index < end; index++) {
        output.collect(index, ++timestamp);
      }
      if (index == count) {
        index = 0;
        nextPhase = new CompletableFuture<>();
      }
      output.emitWatermark(new Watermark(timestamp));
      return InputStatus.MORE_AVAILABLE;
    }

    @Override
    public CompletableFuture<Void> isAvailable() {
      return nextPhase.thenRun(() -> {});
    }
  }
}

package io.flinktsp.benchmarks.partitions;

import io.flinktsp.TransactionalOperator;
import io.flinktsp.api.Table;
import io.flinktsp.api.Transaction;
import io.flinktsp.api.TransactionFunction;
import io.flinktsp.api.TspOptions;
import io.flinktsp.benchmarks.trial.SplitlessReader;
import java.math.BigDecimal;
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

/** A job that keeps each account's entries in a partition. Its requests come from the same JVM. */
public final class Statements {
  static final int PAGE = 20;

  private static final int REQUESTS_PER_WATERMARK = 500;
  private static final Table<EntryKey, Entry> ENTRIES =
      Table.of("entries", EntryKey.class, Entry.class).partitionedBy("account");

  /** Completes with the number of requests in the next phase. */
  private static volatile CompletableFuture<Long> nextPhase = new CompletableFuture<>();

  private static volatile LongFunction<Request> requests = index -> new Request(0, 0, 0);
  private static final AtomicLong UNANSWERED = new AtomicLong();
  private static volatile CompletableFuture<Void> answered = new CompletableFuture<>();

  private Statements() {}

  /** The key of an entry. */
  public record EntryKey(int account, long number) {}

  /** An entry, which follows from its number so that each answer can be checked. */
  public record Entry(BigDecimal amount, String text) {
    static Entry of(long number) {
      return new Entry(
          BigDecimal.valueOf(number, 2),
          "Payment " + Long.toHexString(number * 0x9E3779B97F4A7C15L));
    }
  }

  /** Writes so many entries from the number on or, with none, reads the page before it. */
  public record Request(int account, long number, int writes) {}

  /** Has the job run so many requests, and returns what completes when it has. */
  static CompletableFuture<Void> submit(long count, LongFunction<Request> byIndex) {
    answered = new CompletableFuture<>();
    UNANSWERED.set(count);
    requests = byIndex;
    nextPhase.complete(count);
    return answered;
  }

  /** A wrong page fails the job. */
  static JobGraph job(Configuration config) {
    var function =
        TransactionFunction.named("statement", Request.class)
            .preProcess((request, keys) -> keys.writePartition(ENTRIES, request.account()))
            .procedure(Statements::run);
    StreamExecutionEnvironment env = new StreamExecutionEnvironment(config);
    TransactionalOperator.builder("statements")
        .tables(ENTRIES)
        .input(
            env.fromSource(new Ticks(), WatermarkStrategy.noWatermarks(), "requests")
                .map(index -> requests.apply(index), function.eventType()),
            function)
        .set(TspOptions.FAIL_JOB_ON_EXCEPTION, true)
        .build()
        .outcomes(function)
        .map(outcome -> UNANSWERED.decrementAndGet() == 0 && answered.complete(null), Types.BOOLEAN)
        .sinkTo(new DiscardingSink<>());
    return env.getStreamGraph().getJobGraph();
  }

  private static void run(Request request, Transaction tx) {
    for (long number = request.number(); number < request.number() + request.writes(); number++) {
      tx.put(ENTRIES, new EntryKey(request.account(), number), Entry.of(number));
    }
    if (request.writes() == 0) {
      var page =
          tx
              .range(ENTRIES, request.account())
              .lessThan(request.number())
              .descending()
              .limit(PAGE)
              .stream()
              .toList();
      for (int at = 0; at < PAGE; at++) {
        long number = request.number() - 1 - at;
        if (page.get(at).getKey().number() != number
            || page.get(at).getValue().amount().unscaledValue().longValue() != number) {
          throw new IllegalStateException("The page for " + request + " is " + page);
        }
      }
    }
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

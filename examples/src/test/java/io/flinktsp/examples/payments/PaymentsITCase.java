package io.flinktsp.examples.payments;

import static org.assertj.core.api.Assertions.assertThat;

import io.flinktsp.TransactionalOperator;
import io.flinktsp.examples.local.LocalFlink;
import io.flinktsp.examples.payments.Request.PastBalance;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicBoolean;
import org.apache.flink.api.common.functions.MapFunction;
import org.apache.flink.api.common.state.CheckpointListener;
import org.apache.flink.api.common.state.ListState;
import org.apache.flink.api.common.state.ListStateDescriptor;
import org.apache.flink.api.common.typeinfo.TypeInformation;
import org.apache.flink.api.common.typeinfo.Types;
import org.apache.flink.core.execution.JobClient;
import org.apache.flink.core.execution.SavepointFormatType;
import org.apache.flink.runtime.state.FunctionInitializationContext;
import org.apache.flink.runtime.state.FunctionSnapshotContext;
import org.apache.flink.streaming.api.checkpoint.CheckpointedFunction;
import org.apache.flink.streaming.api.datastream.DataStream;
import org.apache.flink.streaming.api.environment.StreamExecutionEnvironment;
import org.apache.flink.streaming.api.functions.sink.v2.DiscardingSink;
import org.apache.flink.streaming.api.functions.source.legacy.SourceFunction;
import org.apache.flink.streaming.api.watermark.Watermark;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;
import org.junit.jupiter.api.io.TempDir;

/**
 * Three jobs in a row, each from the last one's savepoint: the {@link FirstRelease}, the present
 * one, which fails once, and that again with other shards and another backend. Together they must
 * emit what the {@link Model} gives, exactly once.
 */
@Timeout(value = 5, unit = TimeUnit.MINUTES)
class PaymentsITCase {
  private static final List<Request> REQUESTS = Trial.requests(1);
  private static final int UPGRADE_AT =
      (int) REQUESTS.stream().filter(request -> request.time() < Trial.UPGRADE).count();
  private static final int CHECKPOINT_AT = UPGRADE_AT + 205;
  private static final int FAIL_AT = UPGRADE_AT + 400;
  private static final int RESCALE_AT = UPGRADE_AT + 605;
  private static final int REQUESTS_PER_WATERMARK = 47;

  // The jobs run in this JVM, and report through these.
  private static final AtomicBoolean FAILED = new AtomicBoolean();
  private static volatile CompletableFuture<Void> allSent = new CompletableFuture<>();
  private static volatile List<String> emitted = List.of();

  @TempDir Path folder;

  @Test
  void matchesTheModelThroughAnUpgradeAFailureAndARescale() throws Exception {
    StreamExecutionEnvironment first = environment("hashmap", 1, Map.of());
    record(FirstRelease.outcomes(requests(first, UPGRADE_AT)).map(Trial::line, Types.STRING));
    String beforeUpgrade = runToSavepoint(first);

    String beforeRescale = runToSavepoint(presentRelease("hashmap", 3, beforeUpgrade, RESCALE_AT));
    assertThat(FAILED).isTrue();

    presentRelease("rocksdb", 2, beforeRescale, REQUESTS.size()).execute("payments");

    Trial.assertSameLines(emitted, Model.run(REQUESTS));
  }

  @Test
  void theRequestsMeetTheUpgradeAndTheRescale() {
    List<String> lines = Model.run(REQUESTS);
    for (List<Request> job :
        List.of(
            REQUESTS.subList(UPGRADE_AT, RESCALE_AT),
            REQUESTS.subList(RESCALE_AT, REQUESTS.size()))) {
      assertThat(job)
          .as("a past balance, not zero, of a day before the upgrade")
          .anyMatch(
              request ->
                  request instanceof PastBalance past
                      && past.time() - (past.daysAgo() - 1) * Trial.DAY < Trial.UPGRADE
                      && lines.stream()
                          .anyMatch(line -> line.contains(past + ": ok") && !line.endsWith(" 0")));
    }
    assertThat(REQUESTS.get(RESCALE_AT).time()).isEqualTo(REQUESTS.get(RESCALE_AT - 1).time());
  }

  @SuppressWarnings("unchecked") // union takes generic varargs.
  private StreamExecutionEnvironment presentRelease(
      String backend, int shards, String savepoint, int end) {
    StreamExecutionEnvironment env =
        environment(backend, shards, Map.of("execution.state-recovery.path", savepoint));
    TransactionalOperator service =
        PaymentsJob.serving(requests(env, end))
            .tables(FirstRelease.upgradedTables())
            .reads(Trial.ROWS)
            .build();
    record(
        PaymentsJob.outcomes(service)
            .map(Trial::line, Types.STRING)
            .union(
                service
                    .readings(Trial.ROWS)
                    .filter(Trial::isRowOrFailure)
                    .map(Trial::rowOrReason, Types.STRING)));
    return env;
  }

  private StreamExecutionEnvironment environment(
      String backend, int shards, Map<String, String> recovery) {
    return LocalFlink.environment(
        Map.of(
            "parallelism.default",
            "1",
            "state.backend.type",
            backend,
            "execution.checkpointing.interval",
            "500 ms",
            "execution.checkpointing.min-pause",
            "500 ms",
            "execution.checkpointing.dir",
            folder.resolve("checkpoints").toUri().toString(),
            "restart-strategy.type",
            "fixed-delay",
            "restart-strategy.fixed-delay.attempts",
            "1",
            "restart-strategy.fixed-delay.delay",
            "0 s",
            "tsp.shards",
            String.valueOf(shards)),
        recovery);
  }

  private String runToSavepoint(StreamExecutionEnvironment env) throws Exception {
    allSent = new CompletableFuture<>();
    JobClient job = env.executeAsync("payments");
    CompletableFuture.anyOf(allSent, job.getJobExecutionResult()).get();
    return job.stopWithSavepoint(
            /* advanceToEndOfEventTime= */ false,
            folder.toUri().toString(),
            SavepointFormatType.CANONICAL)
        .get();
  }

  private static DataStream<Request> requests(StreamExecutionEnvironment env, int end) {
    return env.addSource(new Source(end), TypeInformation.of(Request.class)).uid("requests");
  }

  private static void record(DataStream<String> lines) {
    lines.map(new Recorder()).uid("recorder").sinkTo(new DiscardingSink<>());
  }

  /** Sends the requests below a number. Unless those are all, it then waits for a savepoint. */
  private static final class Source
      implements SourceFunction<Request>, CheckpointedFunction, CheckpointListener {
    private static final long serialVersionUID = 1L;

    private final int end;
    private transient ListState<Integer> state;
    private transient Map<Long, Integer> snapshots;
    private int next; // Written under the checkpoint lock.
    private volatile int checkpointed = -1;
    private volatile boolean cancelled;

    Source(int end) {
      this.end = end;
    }

    @Override
    public void run(SourceContext<Request> context) throws Exception {
      while (next < end && !cancelled) {
        if (next == CHECKPOINT_AT) {
          awaitCheckpoint();
        } else if (next == FAIL_AT && !FAILED.getAndSet(true)) {
          throw new IllegalStateException("Planned failure");
        }
        synchronized (context.getCheckpointLock()) {
          Request request = REQUESTS.get(next);
          context.collectWithTimestamp(request, request.time());
          next = next + 1;
          if (next % REQUESTS_PER_WATERMARK == 0) {
            context.emitWatermark(new Watermark(request.time() - 1));
          }
        }
      }
      if (end < REQUESTS.size()) {
        // Flink takes a savepoint only if all tasks run, which a completed checkpoint shows.
        awaitCheckpoint();
        if (!cancelled) {
          allSent.complete(null);
        }
        while (!cancelled) {
          Thread.sleep(10);
        }
      }
    }

    private void awaitCheckpoint() throws InterruptedException {
      while (checkpointed < next && !cancelled) {
        Thread.sleep(10);
      }
    }

    @Override
    public void cancel() {
      cancelled = true;
    }

    @Override
    public void initializeState(FunctionInitializationContext context) throws Exception {
      snapshots = new HashMap<>();
      state =
          context
              .getOperatorStateStore()
              .getListState(new ListStateDescriptor<>("next", Types.INT));
      state.get().forEach(stored -> next = stored);
    }

    @Override
    public void snapshotState(FunctionSnapshotContext context) throws Exception {
      state.update(List.of(next));
      snapshots.put(context.getCheckpointId(), next);
    }

    @Override
    public void notifyCheckpointComplete(long checkpointId) {
      checkpointed = snapshots.getOrDefault(checkpointId, checkpointed);
    }
  }

  /** Keeps the lines in its state, so those that a failure undoes are forgotten. */
  private static final class Recorder
      implements MapFunction<String, Boolean>, CheckpointedFunction {
    private static final long serialVersionUID = 1L;

    private transient ListState<String> state;
    private transient List<String> lines;

    @Override
    public Boolean map(String line) {
      return lines.add(line);
    }

    @Override
    public void initializeState(FunctionInitializationContext context) throws Exception {
      state =
          context
              .getOperatorStateStore()
              .getListState(new ListStateDescriptor<>("lines", Types.STRING));
      lines = new ArrayList<>();
      state.get().forEach(lines::add);
      emitted = lines;
    }

    @Override
    public void snapshotState(FunctionSnapshotContext context) throws Exception {
      state.update(lines);
    }
  }
}

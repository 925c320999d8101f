package io.flinktsp.internal.shard;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.flinktsp.api.Outcome;
import io.flinktsp.api.Table;
import io.flinktsp.api.Transaction;
import io.flinktsp.api.TransactionFunction;
import io.flinktsp.api.TspOptions;
import io.flinktsp.internal.definition.Definition;
import io.flinktsp.internal.definition.Serializers;
import io.flinktsp.internal.definition.Settings;
import io.flinktsp.internal.memory.MemoryStore;
import io.flinktsp.internal.order.Backlog;
import io.flinktsp.internal.order.ShardInput;
import io.flinktsp.internal.route.Router;
import io.flinktsp.internal.schedule.Schedule;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.List;
import java.util.Queue;
import java.util.concurrent.Semaphore;
import org.apache.flink.api.common.ExecutionConfig;
import org.apache.flink.api.common.serialization.SerializerConfig;
import org.apache.flink.api.common.typeinfo.Types;
import org.apache.flink.configuration.Configuration;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;

/** The runner is held inside a function, so that each test decides what overlaps with it. */
class OverlapTest implements Intake.Host {
  private static final long BLOCKS = 0;
  private static final long BREAKS = -1;
  private static final Table<Long, Long> SUM =
      Table.of("sum", Types.LONG, Types.LONG).withDefault(0L);
  private static final Semaphore ENTERED = new Semaphore(0);
  private static final Semaphore GATE = new Semaphore(0);

  private final Thread taskThread = Thread.currentThread();
  private final Semaphore wakes = new Semaphore(0);
  private final List<String> emitted = new ArrayList<>();
  private final Queue<ShardInput> routed = new ArrayDeque<>();
  private Router router;
  private Shard shard;
  private Overlap overlap;

  @BeforeEach
  void open() throws Exception {
    var add =
        TransactionFunction.named("add", Long.class)
            .preProcess((n, keys) -> keys.write(SUM, 0L))
            .procedure(Types.LONG, OverlapTest::add);
    Configuration options = new Configuration().set(TspOptions.WORKERS, 1);
    Definition definition =
        Definition.checked("test", List.of(SUM), List.of(add), Settings.of(options, options));
    SerializerConfig config = new ExecutionConfig().getSerializerConfig();
    Serializers serializers = new Serializers(definition, config);
    MemoryStore store = new MemoryStore(definition, serializers);
    Engine engine =
        new Engine(definition, config, getClass().getClassLoader(), "overlap", store, Schedule::of);
    Backlog backlog = new Backlog(serializers, store, Long.MAX_VALUE);
    shard = new Shard(definition, engine, new LocalWaves(engine, backlog), store, this);
    shard.open();
    router = new Router(definition, serializers, 0, 0, () -> 0, routed::add);
    overlap = new Overlap(shard, backlog, true, this);
    // Whatever this machine's speed, the shard is to believe that transactions cost nothing.
    shard.tally().countWave(1_000_000_000, 0);
  }

  @AfterEach
  void close() throws Exception {
    overlap.close();
    shard.close();
  }

  @Test
  void takesInputDuringARunAndEmitsEachWatermarkAfterItsOutcomes() throws Exception {
    send(5, 1);
    startBlockedRun(2);
    send(7, 3);

    assertThat(overlap.tryFinish()).isFalse();
    assertThat(emitted).isEmpty();

    GATE.release();
    overlap.advance(3);
    overlap.finish();

    assertThat(emitted)
        .containsExactly("5 at 1", "5 at 2", "watermark 2", "12 at 3", "watermark 3");
  }

  @Test
  void theRunnerGoesOnToTheNextWatermarkWithoutTheTask() throws Exception {
    startBlockedRun(1);
    send(7, 2);
    overlap.advance(2);
    GATE.release();
    wakes.acquire(2);

    assertThat(overlap.tryFinish()).isTrue();
    assertThat(emitted).containsExactly("0 at 1", "watermark 1", "7 at 2", "watermark 2");
  }

  @Test
  void earlyWavesAreEmittedWhileALaterOneRuns() throws Exception {
    for (int i = 0; i < 600; i++) {
      router.accept(1L, 1);
    }
    startBlockedRun(2);

    assertThat(overlap.tryFinish()).isFalse();
    assertThat(emitted).hasSize(512).endsWith("512 at 1");
  }

  @Test
  void whatTheRunnerDeclinesRunsOnTheTaskInItsOrder() throws Exception {
    router.advance(0);
    startBlockedRun(1);
    send(7, 2);
    send(100, 0); // Late, and only the task may say so.
    send(1, 3);
    overlap.advance(2);
    send(2, 4);
    GATE.release();
    overlap.advance(3);
    overlap.advance(4);
    overlap.finish();

    assertThat(emitted)
        .containsExactly(
            "0 at 1",
            "watermark 1",
            "LATE at 0",
            "7 at 2",
            "watermark 2",
            "8 at 3",
            "watermark 3",
            "10 at 4",
            "watermark 4");
  }

  @Test
  void wakesTheTaskWhenNoMoreInputComes() throws Exception {
    startBlockedRun(1);
    GATE.release();
    wakes.acquire();

    assertThat(overlap.tryFinish()).isTrue();
    assertThat(emitted).containsExactly("0 at 1", "watermark 1");
  }

  @Test
  void finishingGivesTheShardWhatWasParked() throws Exception {
    startBlockedRun(1);
    send(7, 9);
    GATE.release();
    overlap.finish();

    shard.advance(9);
    settle();
    assertThat(emitted).containsExactly("0 at 1", "watermark 1", "7 at 9");
  }

  @Test
  void anErrorOnTheRunnerReachesTheTaskAndNothingIsEmitted() throws Exception {
    send(5, 1);
    send(BREAKS, 2);

    assertThatThrownBy(
            () -> {
              overlap.advance(2);
              overlap.finish();
            })
        .isInstanceOf(StackOverflowError.class);
    assertThatThrownBy(overlap::finish).isInstanceOf(StackOverflowError.class);
    assertThat(emitted).isEmpty();
  }

  @Test
  void closingEndsARunnerThatIsStuck() throws Exception {
    startBlockedRun(1);
    overlap.close();

    assertThat(Thread.getAllStackTraces().keySet())
        .noneMatch(thread -> thread.getName().equals("tsp-runner"));
  }

  @Override
  public void emit(int input, Object record, long timestamp) {
    assertThat(Thread.currentThread()).isSameAs(taskThread);
    Outcome<?, ?> outcome = (Outcome<?, ?>) record;
    emitted.add((outcome.isCommitted() ? outcome.result() : outcome.status()) + " at " + timestamp);
  }

  @Override
  public void settle() throws Exception {
    while (!shard.isSettled()) {
      shard.step();
    }
  }

  @Override
  public boolean trySettle() {
    throw new AssertionError("One shard never waits for another");
  }

  @Override
  public void emitWatermark(long watermark) {
    emitted.add("watermark " + watermark);
  }

  @Override
  public void wake() {
    wakes.release();
  }

  private void startBlockedRun(long timestamp) throws Exception {
    send(BLOCKS, timestamp);
    overlap.advance(timestamp);
    ENTERED.acquire();
  }

  private void send(long amount, long timestamp) throws Exception {
    router.accept(amount, timestamp);
    router.flush();
    overlap.accept(routed.remove());
  }

  private static Long add(Long amount, Transaction tx) throws InterruptedException {
    if (amount == BLOCKS) {
      ENTERED.release();
      GATE.acquire();
    } else if (amount == BREAKS) {
      throw new StackOverflowError();
    }
    tx.put(SUM, 0L, tx.get(SUM, 0L) + amount);
    return tx.get(SUM, 0L);
  }
}

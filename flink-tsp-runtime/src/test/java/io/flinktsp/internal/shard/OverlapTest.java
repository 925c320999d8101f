package io.flinktsp.internal.shard;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.flinktsp.api.Outcome;
import io.flinktsp.api.Table;
import io.flinktsp.api.Transaction;
import io.flinktsp.api.TransactionFunction;
import io.flinktsp.api.TspOptions;
import io.flinktsp.internal.definition.Completion;
import io.flinktsp.internal.definition.Definition;
import io.flinktsp.internal.definition.Serializers;
import io.flinktsp.internal.definition.Settings;
import io.flinktsp.internal.memory.MemoryStore;
import io.flinktsp.internal.order.ShardInput;
import io.flinktsp.internal.route.Router;
import java.time.Duration;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.List;
import java.util.Queue;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.Semaphore;
import java.util.function.BooleanSupplier;
import org.apache.flink.api.common.ExecutionConfig;
import org.apache.flink.api.common.serialization.SerializerConfig;
import org.apache.flink.api.common.typeinfo.Types;
import org.apache.flink.configuration.Configuration;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;

/** The runner is held inside a function, so that each test decides what overlaps with it. */
class OverlapTest implements ShardHost {
  private static final long BLOCKS = 0;
  private static final long BREAKS = -1;
  private static final Table<Long, Long> SUM =
      Table.of("sum", Types.LONG, Types.LONG).withDefault(0L);
  private static final Semaphore ENTERED = new Semaphore(0);
  private static final Semaphore GATE = new Semaphore(0);

  private static final Set<String> TIMER_THREADS = ConcurrentHashMap.newKeySet();

  private final Thread taskThread = Thread.currentThread();
  private final Semaphore wakes = new Semaphore(0);
  private final List<String> emitted = new ArrayList<>();
  private final Queue<ShardInput> routed = new ArrayDeque<>();
  private Router router;
  private final RunnerThread runner = new RunnerThread();
  private ShardDriver driver;

  @BeforeEach
  void open() throws Exception {
    var add =
        TransactionFunction.named("add", Long.class)
            .preProcess((n, keys) -> keys.write(SUM, 0L))
            .procedure(Types.LONG, OverlapTest::add);
    open(add, Long.MAX_VALUE);
  }

  @AfterEach
  void close() throws Exception {
    runner.close();
    driver.close();
  }

  @Test
  void takesInputDuringARunAndEmitsEachWatermarkAfterItsOutcomes() throws Exception {
    send(5, 1);
    startBlockedRun(2);
    send(7, 3);

    assertThat(tryFinish()).isFalse();
    assertThat(emitted).isEmpty();

    GATE.release();
    advance(3);
    finish();

    assertThat(emitted)
        .containsExactly("5 at 1", "5 at 2", "watermark 2", "12 at 3", "watermark 3");
  }

  @Test
  void theRunnerGoesOnToTheNextWatermarkWithoutTheTask() throws Exception {
    startBlockedRun(1);
    send(7, 2);
    advance(2);
    GATE.release();
    awaitRunner();

    assertThat(tryFinish()).isTrue();
    assertThat(emitted).containsExactly("0 at 1", "watermark 1", "7 at 2", "watermark 2");
  }

  @Test
  void earlyWavesAreEmittedWhileALaterOneRuns() throws Exception {
    for (int i = 0; i < 600; i++) {
      router.accept(1L, 1);
    }
    startBlockedRun(2);

    assertThat(tryFinish()).isFalse();
    assertThat(emitted).hasSize(512).endsWith("512 at 1");
  }

  @Test
  void whatTheRunnerDeclinesRunsOnTheTaskInItsOrder() throws Exception {
    router.advance(0);
    startBlockedRun(1);
    send(7, 2);
    send(100, 0); // Late, and only the task may say so.
    send(1, 3);
    advance(2);
    send(2, 4);
    GATE.release();
    advance(3);
    advance(4);
    finish();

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

    assertThat(tryFinish()).isTrue();
    assertThat(emitted).containsExactly("0 at 1", "watermark 1");
  }

  @Test
  void finishingGivesTheShardWhatWasParked() throws Exception {
    startBlockedRun(1);
    send(7, 9);
    GATE.release();
    finish();

    driver.shard().advance(9);
    Fixture.settle(driver.shard());
    assertThat(emitted).containsExactly("0 at 1", "watermark 1", "7 at 9");
  }

  @Test
  void anErrorOnTheRunnerReachesTheTaskAndNothingIsEmitted() throws Exception {
    send(5, 1);
    send(BREAKS, 2);

    assertThatThrownBy(
            () -> {
              advance(2);
              finish();
            })
        .isInstanceOf(StackOverflowError.class);
    assertThatThrownBy(this::finish).isInstanceOf(StackOverflowError.class);
    assertThat(emitted).isEmpty();
  }

  @Test
  void closingEndsARunnerThatIsStuck() throws Exception {
    startBlockedRun(1);
    runner.close();

    assertThat(Thread.getAllStackTraces().keySet())
        .noneMatch(thread -> thread.getName().equals("tsp-runner"));
  }

  @Test
  void timersRunOnTheRunner() throws Exception {
    openWithTimers(Long.MAX_VALUE);
    send(2, 1);
    advance(11);
    finish();

    assertThat(emitted).containsExactly("2 at 1", "1 at 11", "2 at 11", "watermark 11");
    assertThat(TIMER_THREADS).containsExactly("tsp-runner");
  }

  @Test
  void followUpsOverTheBudgetAreSpilledByTheTaskWhichRunsTheRest() throws Exception {
    openWithTimers(2_000);
    send(100, 1);
    driver.advance(11);
    awaitRunner();

    assertThat(driver.backlog().size()).isEqualTo(100);
    assertThat(driver.backlog().storedSize()).isZero();

    while (driver.backlog().storedSize() == 0) {
      assertThat(driver.step()).isTrue();
    }
    finish();

    assertThat(emitted).hasSize(102).endsWith("100 at 11", "watermark 11");
    assertThat(TIMER_THREADS).containsExactly(taskThread.getName());
  }

  @Test
  void theRunnerGivesBackAWatermarkThatFollowUpsMakeLong() throws Exception {
    openWithTimers(Long.MAX_VALUE);
    send(70_000, 1);
    driver.advance(11);
    awaitRunner();

    assertThat(driver.backlog().size() + driver.engine().pendingTimers()).isBetween(4_000L, 5_000L);

    finish();

    assertThat(emitted).hasSize(70_002).endsWith("70000 at 11", "watermark 11");
    assertThat(TIMER_THREADS).containsExactlyInAnyOrder("tsp-runner", taskThread.getName());
  }

  @Override
  public void emit(int input, Object record, long timestamp) {
    assertThat(Thread.currentThread()).isSameAs(taskThread);
    Outcome<?, ?> outcome = (Outcome<?, ?>) record;
    emitted.add((outcome.isCommitted() ? outcome.result() : outcome.status()) + " at " + timestamp);
  }

  @Override
  public void emitWatermark(long watermark) {
    emitted.add("watermark " + watermark);
  }

  @Override
  public void wake() {
    wakes.release();
  }

  /** Each event then sets as many timers as it says. */
  private void openWithTimers(long backlogBytes) throws Exception {
    Duration delay = Duration.ofMillis(10);
    var timer =
        TransactionFunction.named("timer", Long.class)
            .preProcess((n, keys) -> {})
            .procedure(
                Types.LONG,
                (n, tx) -> {
                  TIMER_THREADS.add(Thread.currentThread().getName());
                  return n;
                });
    var set =
        TransactionFunction.named("set", Long.class)
            .preProcess((n, keys) -> {})
            .schedules(timer, delay)
            .procedure(
                Types.LONG,
                (count, tx) -> {
                  for (long n = 1; n <= count; n++) {
                    tx.schedule(timer, n, delay);
                  }
                  return count;
                });
    TIMER_THREADS.clear();
    driver.close();
    open(set, backlogBytes);
  }

  private void open(TransactionFunction<?, ?> function, long backlogBytes) throws Exception {
    Configuration options = new Configuration().set(TspOptions.WORKERS, 1);
    Definition definition =
        Completion.of(
            new Definition("test", List.of(SUM), List.of(function), Settings.of(options, options)));
    SerializerConfig config = new ExecutionConfig().getSerializerConfig();
    Serializers serializers = new Serializers(definition, config);
    MemoryStore store = new MemoryStore(definition, serializers);
    driver =
        ShardDriver.builder(definition, config, getClass().getClassLoader(), store)
            .backlogBytes(backlogBytes)
            .runner(runner)
            .clockNanos(() -> 0)
            .build(this);
    driver.open();
    driver.stepWhilePossible();
    router = new Router(definition, serializers, 0, 0, () -> 0, routed::add);
    // The runner takes nothing until the cost of a transaction is known.
    driver.statistics().countWave(1, 0);
  }

  private void awaitRunner() throws InterruptedException {
    Semaphore done = new Semaphore(0);
    runner.execute(done::release);
    done.acquire();
  }

  private void advance(long watermark) throws Exception {
    driver.advance(watermark);
    stepUntil(driver::wantsInput);
  }

  private boolean tryFinish() throws Exception {
    driver.stepWhilePossible();
    return driver.isIdle();
  }

  private void finish() throws Exception {
    stepUntil(driver::isIdle);
  }

  private void stepUntil(BooleanSupplier done) throws Exception {
    for (driver.stepWhilePossible(); !done.getAsBoolean(); driver.stepWhilePossible()) {
      wakes.acquire();
    }
  }

  private void startBlockedRun(long timestamp) throws Exception {
    send(BLOCKS, timestamp);
    advance(timestamp);
    ENTERED.acquire();
  }

  private void send(long amount, long timestamp) throws Exception {
    router.accept(amount, timestamp);
    router.flush();
    driver.accept(routed.remove());
    stepUntil(driver::wantsInput);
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

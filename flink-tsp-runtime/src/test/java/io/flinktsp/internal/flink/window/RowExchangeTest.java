package io.flinktsp.internal.flink.window;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatIllegalStateException;

import io.flinktsp.internal.flink.window.RowRelay.Ask;
import io.flinktsp.internal.flink.window.RowRelay.Join;
import io.flinktsp.internal.flink.window.RowRelay.Status;
import io.flinktsp.internal.flink.window.RowRelay.Store;
import io.flinktsp.internal.flink.window.RowRelay.Trade;
import io.flinktsp.internal.window.Peers;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.Optional;
import java.util.Random;
import java.util.concurrent.CompletionService;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.ExecutorCompletionService;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.TimeUnit;
import java.util.stream.IntStream;
import org.apache.flink.api.common.functions.AggregateFunction;
import org.apache.flink.runtime.state.KeyGroupRange;
import org.apache.flink.runtime.state.KeyGroupRangeAssignment;
import org.apache.flink.runtime.taskexecutor.GlobalAggregateManager;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;

/** Stores that move rows through the JobManager, and fail and restart while they do. */
@Timeout(120) // Turns a hang into a failure.
class RowExchangeTest {
  private static final int SLICES = 6;
  private static final int PARCELS = 24;

  private final RowRelay relay = new RowRelay();
  private final Store low = new Store(1, 0, 3, SLICES);
  private final Store high = new Store(2, 3, 6, SLICES);

  @Test
  void eachParcelArrivesOnceHoweverEarlierAttemptsEnded() throws Exception {
    int failures = 0;
    for (int seed = 0; seed < 25; seed++) {
      Random random = new Random(seed);
      JobManager manager = new JobManager();
      Optional<List<Integer>> arrived = Optional.empty();
      for (int attempt = 0; attempt < 3; attempt++) {
        manager.loseReply(attempt < 2 ? 1 + random.nextInt(20) : Integer.MAX_VALUE);
        arrived = attempt(manager, 1 + random.nextInt(4));
        failures += arrived.isEmpty() ? 1 : 0;
      }

      assertThat(arrived.orElseThrow())
          .as("seed %d", seed)
          .containsExactlyInAnyOrderElementsOf(IntStream.range(0, PARCELS).boxed().toList());
    }
    assertThat(failures).isPositive();
  }

  @Test
  void aStoreOfAnEarlierAttemptBeginsNoRound() {
    relay.answer(new Join(high, 9));

    assertThat(relay.answer(new Join(low, 5)).status()).isEqualTo(Status.WAITING);
    assertThat(relay.answer(new Ask(low)).status()).isEqualTo(Status.WAITING);

    relay.answer(new Join(new Store(3, 3, 6, SLICES), 9));

    assertThat(relay.answer(new Ask(high)).status()).isEqualTo(Status.REPLACED);
    assertThat(relay.answer(new Ask(low)))
        .isEqualTo(new RowRelay.Reply(Status.RUNNING, 9, List.of()));
  }

  @Test
  void aStoreThatHasFinishedLearnsThatAnotherWaits() throws Exception {
    JobManager manager = new JobManager();
    RowExchange finished = new RowExchange(manager, "w", KeyGroupRange.of(0, 5), SLICES);
    finished.meet(0);
    finished.finish(parcel -> {});
    finished.checkNotReplaced();

    new RowExchange(manager, "w", KeyGroupRange.of(0, 5), SLICES).meet(0);

    assertThatIllegalStateException()
        .isThrownBy(finished::checkNotReplaced)
        .withMessageContaining("'w'");
  }

  @Test
  void noStoreWaitsOnceAnyIsAtTheEndOfTime() {
    relay.answer(new Join(low, 5));

    assertThat(relay.answer(new Join(new Store(2, 3, 4, SLICES), Long.MAX_VALUE)).status())
        .isEqualTo(Status.DONE);
    assertThat(relay.answer(new Ask(low)).frontier()).isEqualTo(Long.MAX_VALUE);
  }

  @Test
  void theRelayHoldsAndHandsOutOnlySoMuch() {
    relay.answer(new Join(low, 0));
    relay.answer(new Join(high, 0));
    Trade offer = new Trade(low, List.of(parcel(4, 0, RowRelay.MAX_CALL_BYTES)), false);
    for (int i = 0; i < RowRelay.MAX_HELD_BYTES / RowRelay.MAX_CALL_BYTES; i++) {
      assertThat(relay.answer(offer).status()).isEqualTo(Status.RUNNING);
    }

    assertThat(relay.answer(offer).status()).isEqualTo(Status.FULL);
    assertThat(relay.answer(new Trade(high, List.of(), true)).parcels()).hasSize(1);
    assertThat(relay.answer(offer).status()).isEqualTo(Status.RUNNING);
  }

  /** Returns the numbers of the parcels that arrived. As Flink does, it ends all if one fails. */
  private static Optional<List<Integer>> attempt(JobManager manager, int stores) throws Exception {
    List<Integer> arrived = Collections.synchronizedList(new ArrayList<>());
    ExecutorService threads = Executors.newFixedThreadPool(stores);
    try {
      CompletionService<Void> tasks = new ExecutorCompletionService<>(threads);
      for (int index = 0; index < stores; index++) {
        KeyGroupRange own =
            KeyGroupRangeAssignment.computeKeyGroupRangeForOperatorIndex(SLICES, stores, index);
        var unused = tasks.submit(() -> runStore(manager, own, arrived));
      }
      for (int index = 0; index < stores; index++) {
        tasks.take().get();
      }
      return Optional.of(arrived);
    } catch (ExecutionException e) {
      assertThat(e).hasCauseInstanceOf(IOException.class);
      return Optional.empty();
    } finally {
      threads.shutdownNow();
      assertThat(threads.awaitTermination(1, TimeUnit.DAYS)).isTrue();
    }
  }

  private static Void runStore(JobManager manager, KeyGroupRange own, List<Integer> arrived)
      throws Exception {
    RowExchange exchange = new RowExchange(manager, "w", own, SLICES);
    Peers.Receiver receiver =
        parcel -> {
          ByteBuffer bytes = ByteBuffer.wrap(parcel).order(ByteOrder.LITTLE_ENDIAN);
          assertThat(own.contains(bytes.getInt())).isTrue();
          arrived.add(bytes.getInt());
        };
    assertThat(exchange.meet(own.getEndKeyGroup())).isEqualTo(SLICES - 1);
    for (int number = 0; number < PARCELS; number++) {
      if (own.contains(number % SLICES)) {
        exchange.send(parcel(number * SLICES / PARCELS, number, 300_000), receiver);
      }
    }
    exchange.finish(receiver);
    return null;
  }

  private static byte[] parcel(int slice, int number, int bytes) {
    return ByteBuffer.allocate(bytes)
        .order(ByteOrder.LITTLE_ENDIAN)
        .putInt(slice)
        .putInt(number)
        .array();
  }

  /** Keeps one aggregate, as Flink's does across the attempts of a job. */
  private static final class JobManager implements GlobalAggregateManager {
    private Object accumulator;
    private int callsToLoss = Integer.MAX_VALUE;

    synchronized void loseReply(int call) {
      callsToLoss = call;
    }

    @Override
    @SuppressWarnings("unchecked") // All calls have one function.
    public synchronized <I, A, O> O updateGlobalAggregate(
        String name, Object aggregand, AggregateFunction<I, A, O> function) throws IOException {
      A before = accumulator == null ? function.createAccumulator() : (A) accumulator;
      A after = function.add((I) aggregand, before);
      accumulator = after;
      O reply = function.getResult(after);
      if (--callsToLoss == 0) {
        throw new IOException("The reply was lost");
      }
      return reply;
    }
  }
}

package io.flinktsp.examples.faults;

import io.flinktsp.kafka.Brokers;
import io.flinktsp.kafka.TransactionClient;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.Executors;
import java.util.concurrent.ScheduledExecutorService;
import java.util.concurrent.TimeUnit;
import org.apache.flink.api.common.serialization.SimpleStringSchema;

/**
 * Clients of the {@link AnswersJob} that send a request each 20 ms, ask again after a timeout, and
 * record each answer.
 */
final class Callers implements AutoCloseable {
  private static final Duration TIMEOUT = Duration.ofSeconds(10);

  private final List<TransactionClient<String, Long>> clients;
  private final ScheduledExecutorService clock = Executors.newSingleThreadScheduledExecutor();
  private final Map<String, CompletableFuture<Call>> calls = new ConcurrentHashMap<>();

  record Call(String id, long beganNanos, long answeredNanos, Long result) {}

  Callers(Brokers brokers) {
    clients =
        AnswersJob.INPUTS.stream()
            .map(
                topic ->
                    TransactionClient.connect(
                        brokers,
                        AnswersJob.fold(topic),
                        topic,
                        new SimpleStringSchema(),
                        AnswersJob.EARLY,
                        AnswersJob.outcomeSchema()))
            .toList();
    var unused = clock.scheduleWithFixedDelay(this::call, 0, 20, TimeUnit.MILLISECONDS);
  }

  /** Sends no more, and returns all calls once they are answered. */
  List<Call> finish() throws Exception {
    clock.shutdown();
    clock.awaitTermination(1, TimeUnit.MINUTES);
    CompletableFuture.allOf(calls.values().toArray(CompletableFuture<?>[]::new))
        .get(3, TimeUnit.MINUTES);
    return calls.values().stream().map(CompletableFuture::join).toList();
  }

  long changedAnswers() {
    return clients.stream().mapToLong(TransactionClient::changedAnswers).sum();
  }

  @Override
  public void close() {
    clock.shutdownNow();
    calls.values().forEach(call -> call.cancel(false));
    clients.forEach(TransactionClient::close);
  }

  private void call() {
    String id = "request " + calls.size();
    var client = clients.get(calls.size() % clients.size());
    CompletableFuture<Call> call = new CompletableFuture<>();
    calls.put(id, call);
    ask(client, id, System.nanoTime(), call);
  }

  private static void ask(
      TransactionClient<String, Long> client, String id, long began, CompletableFuture<Call> call) {
    var unused =
        client
            .submit(id, TIMEOUT)
            .whenComplete(
                (outcome, failure) -> {
                  if (outcome != null) {
                    call.complete(new Call(id, began, System.nanoTime(), outcome.first().result()));
                  } else if (!call.isDone()) {
                    CompletableFuture.delayedExecutor(1, TimeUnit.SECONDS)
                        .execute(() -> ask(client, id, began, call));
                  }
                });
  }
}

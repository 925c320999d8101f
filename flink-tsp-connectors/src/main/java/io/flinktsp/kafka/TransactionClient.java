package io.flinktsp.kafka;

import io.flinktsp.api.Idempotency;
import io.flinktsp.api.Outcome;
import io.flinktsp.api.TransactionFunction;
import java.time.Duration;
import java.util.Objects;
import java.util.concurrent.CompletableFuture;
import org.apache.flink.api.common.serialization.DeserializationSchema;
import org.apache.flink.api.common.serialization.SerializationSchema;

/**
 * Submits single transactions to a running job through Kafka, from any Java program. Thread-safe.
 *
 * <p>The job reads the request topic as an input of the function, and writes its outcomes to the
 * other. An outcome arrives with the checkpoint that makes it final, or at once if it is
 * {@linkplain KafkaOutput#writeEarly written early}.
 *
 * @param <IN> the type of the events
 * @param <R> the type of a committed transaction's result
 */
public final class TransactionClient<IN, R> implements AutoCloseable {
  private final Idempotency<IN> idempotency;
  private final SerializationSchema<IN> events;
  private final Exchange<Outcome<IN, R>> exchange;
  private final EarlyAnswers<IN, R> early;

  private TransactionClient(
      Idempotency<IN> idempotency,
      SerializationSchema<IN> events,
      Exchange<Outcome<IN, R>> exchange,
      EarlyAnswers<IN, R> early) {
    this.early = early;
    this.idempotency = idempotency;
    this.events = events;
    this.exchange = exchange;
  }

  /**
   * Connects to the brokers.
   *
   * @param function the job's function, whose ids tell which outcome answers a request
   * @throws IllegalArgumentException if a topic is missing, or the function is not idempotent
   */
  public static <IN, R> TransactionClient<IN, R> connect(
      Brokers brokers,
      TransactionFunction<IN, Outcome<IN, R>> function,
      String requestTopic,
      SerializationSchema<IN> events,
      String outcomeTopic,
      DeserializationSchema<Outcome<IN, R>> outcomes) {
    Idempotency<IN> idempotency =
        function
            .idempotency()
            .orElseThrow(
                () ->
                    new IllegalArgumentException(
                        "Function '%s' is not idempotent(), so a retry could run twice"
                            .formatted(function)));
    ClientContext.open(events::open);
    EarlyAnswers<IN, R> early = new EarlyAnswers<>(idempotency);
    return new TransactionClient<>(
        idempotency,
        events,
        new Exchange<>(
            brokers,
            requestTopic,
            outcomeTopic,
            outcomes,
            outcome -> idempotency.idOf(outcome.event()),
            early::add),
        early);
  }

  /**
   * Sends an event, and returns the future of its outcome.
   *
   * <p>If that fails, such as with a {@link java.util.concurrent.TimeoutException}, the transaction
   * may or may not run. Submit the same id and payload again, from any client and within the ids'
   * retention: it runs once, and {@link Outcome#first} says how it ended.
   *
   * @throws IllegalArgumentException if the event has no id
   */
  public CompletableFuture<Outcome<IN, R>> submit(IN event, Duration timeout) {
    String id = idempotency.idOf(event);
    if (id == null) {
      throw new IllegalArgumentException("The event has no id, so its outcome could not be found");
    }
    String payload = idempotency.payloadOf(event);
    byte[] request;
    synchronized (events) {
      request = events.serialize(event);
    }
    // Somebody else's request with this id and another payload has an outcome of its own.
    return exchange.ask(
        id,
        request,
        timeout,
        () ->
            outcome ->
                Objects.equals(payload, idempotency.payloadOf(outcome.event())) ? outcome : null);
  }

  /**
   * Returns how often a replay has decided otherwise than an early answer said, among the last
   * 100,000 in the topic. Each is logged as an error too. Alert on any.
   */
  public long changedAnswers() {
    return early.changed();
  }

  /** Fails the futures that are still open. Their transactions may yet run. */
  @Override
  public void close() {
    exchange.close();
  }
}

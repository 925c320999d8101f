package io.flinktsp.kafka;

import io.flinktsp.api.Idempotency;
import io.flinktsp.api.Outcome;
import io.flinktsp.internal.value.Likeness;
import java.util.Arrays;
import java.util.LinkedHashMap;
import java.util.Map;
import java.util.concurrent.atomic.AtomicLong;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * The latest early answers that a client has seen. A replay writes some of them again, and must
 * write the same.
 */
final class EarlyAnswers<IN, R> {
  private static final Logger LOG = LoggerFactory.getLogger(TransactionClient.class);
  private static final int KEPT = 100_000;

  private final Idempotency<IN> idempotency;
  private final Map<Request, Answer> answers = new LinkedHashMap<>();
  private final AtomicLong changed = new AtomicLong();

  private record Request(@Nullable String id, @Nullable String payload) {}

  /** The reason for a failure may name an object by its address, and is left out. */
  private record Answer(long timestamp, Outcome.Status status, @Nullable Object resultOrReason) {}

  EarlyAnswers(Idempotency<IN> idempotency) {
    this.idempotency = idempotency;
  }

  /** Call on one thread. */
  void add(Outcome<IN, R> outcome) {
    Outcome<IN, R> first = outcome.first();
    // These two do not use up an id, so a retry may rightly end otherwise.
    if (first.status() == Outcome.Status.LATE || Outcome.CONFLICT.equals(first.reason())) {
      return;
    }
    Request request =
        new Request(idempotency.idOf(outcome.event()), idempotency.payloadOf(outcome.event()));
    Answer answer =
        new Answer(
            first.timestamp(),
            first.status(),
            first.status() == Outcome.Status.REJECTED ? first.reason() : first.result());
    Answer earlier = answers.putIfAbsent(request, answer);
    if (earlier == null) {
      if (answers.size() > KEPT) {
        answers.remove(answers.keySet().iterator().next());
      }
    } else if (Math.abs(answer.timestamp - earlier.timestamp) < idempotency.retention().toMillis()
        && !Likeness.holds(
            Arrays.asList(earlier.status, earlier.resultOrReason),
            Arrays.asList(answer.status, answer.resultOrReason))) {
      changed.incrementAndGet();
      LOG.error(
          "The early answer to request '{}' has changed from {} to {}. A function is not deterministic, its code has changed, or the topic has lost records.",
          request.id,
          earlier,
          answer);
    }
  }

  long changed() {
    return changed.get();
  }
}

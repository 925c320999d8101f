package io.flinktsp.kafka;

import static java.util.Objects.requireNonNull;

import java.util.Collection;
import java.util.LinkedHashMap;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.TimeUnit;
import org.apache.flink.connector.kafka.sink.KafkaCommittable;
import org.jspecify.annotations.Nullable;

/**
 * The transactions of one writer that have records and are not committed, and their ages. For the
 * writer's thread, except that its committer reports commits through the static methods. Flink's
 * sink places the two in one slot, and links them by a static field as well.
 */
final class OpenTransactions implements AutoCloseable {
  private static final Set<KafkaCommittable> AWAITING_COMMIT = ConcurrentHashMap.newKeySet();

  /** When each prepared transaction got its first record, in that order. */
  private final Map<KafkaCommittable, Long> startNanos = new LinkedHashMap<>();

  private @Nullable Long currentStartNanos;

  /** Tells whether a running writer made the transaction, which is otherwise from a restore. */
  static boolean isOfThisRun(KafkaCommittable transaction) {
    return AWAITING_COMMIT.contains(transaction);
  }

  static void onEnd(KafkaCommittable transaction) {
    AWAITING_COMMIT.remove(transaction);
  }

  /** Comes before the record is sent, so that no age is less than the broker's. */
  void onRecord() {
    if (currentStartNanos == null) {
      currentStartNanos = System.nanoTime();
    }
  }

  void onPrepared(Collection<KafkaCommittable> transactions) {
    for (KafkaCommittable transaction : transactions) {
      AWAITING_COMMIT.add(transaction);
      startNanos.put(transaction, requireNonNull(currentStartNanos));
    }
    currentStartNanos = null;
  }

  /** Returns the age of the oldest, or 0 if there is none. */
  long oldestAgeMillis() {
    startNanos.keySet().retainAll(AWAITING_COMMIT);
    Long oldest = startNanos.isEmpty() ? currentStartNanos : startNanos.values().iterator().next();
    return oldest == null ? 0 : TimeUnit.NANOSECONDS.toMillis(System.nanoTime() - oldest);
  }

  @Override
  public void close() {
    startNanos.keySet().forEach(AWAITING_COMMIT::remove);
  }
}

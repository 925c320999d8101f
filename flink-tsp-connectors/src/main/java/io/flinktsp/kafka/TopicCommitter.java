package io.flinktsp.kafka;

import java.io.IOException;
import java.util.Collection;
import java.util.List;
import java.util.concurrent.ExecutionException;
import org.apache.flink.api.connector.sink2.Committer;
import org.apache.flink.connector.kafka.sink.KafkaCommittable;
import org.apache.flink.metrics.Counter;
import org.apache.flink.metrics.MetricGroup;
import org.apache.kafka.clients.admin.Admin;
import org.apache.kafka.clients.admin.TransactionDescription;
import org.apache.kafka.clients.producer.ProducerConfig;
import org.apache.kafka.common.errors.TransactionalIdNotFoundException;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Tells a transaction that was lost from one that was committed before a failure. Flink's committer
 * is refused for both, logs the same error and goes on. The brokers know which it was.
 */
final class TopicCommitter implements Committer<KafkaCommittable> {
  private static final Logger LOG = LoggerFactory.getLogger(TopicCommitter.class);

  /** What the brokers say of a transaction. */
  private enum Fate {
    COMMITTED,
    ABORTED,
    /** Its id has expired, or a run from an earlier snapshot has used it again. */
    FORGOTTEN,
    /** It is open, or the brokers did not say. */
    UNDECIDED
  }

  private final Committer<KafkaCommittable> committer;
  private final TopicSink.Destination destination;
  private final Counter lost;
  private final Counter inDoubt;

  TopicCommitter(
      Committer<KafkaCommittable> committer,
      TopicSink.Destination destination,
      MetricGroup operator) {
    this.committer = committer;
    this.destination = destination;
    MetricGroup metrics = operator.addGroup("tsp").addGroup("kafka");
    lost = metrics.counter("transactionsLost");
    inDoubt = metrics.counter("transactionsInDoubt");
  }

  @Override
  public void commit(Collection<CommitRequest<KafkaCommittable>> requests)
      throws IOException, InterruptedException {
    for (CommitRequest<KafkaCommittable> request : requests) {
      KafkaCommittable transaction = request.getCommittable();
      boolean restored = !OpenTransactions.isOfThisRun(transaction);
      Fate fate = restored ? fateOf(transaction) : Fate.UNDECIDED;
      if (fate != Fate.UNDECIDED) {
        report(request, fate);
        continue;
      }
      Attempt attempt = new Attempt(request);
      committer.commit(List.of(attempt));
      if (attempt.refused) {
        fate = fateOf(transaction);
        report(request, restored || fate == Fate.COMMITTED ? fate : Fate.ABORTED);
      }
      if (!attempt.postponed) {
        OpenTransactions.onEnd(transaction);
      }
    }
  }

  @Override
  public void close() throws Exception {
    committer.close();
  }

  private void report(CommitRequest<KafkaCommittable> request, Fate fate) {
    String id = request.getCommittable().getTransactionalId();
    if (fate == Fate.COMMITTED) {
      request.signalAlreadyCommitted();
    } else if (fate == Fate.ABORTED) {
      String message =
          ("Topic '%s' has a gap: Kafka aborted transaction '%s', which a completed checkpoint"
                  + " covers. The job was down or stalled for about %s, which is %s, or another"
                  + " job uses the same prefix. The tables are right, and the job goes on.")
              .formatted(
                  destination.topic(),
                  id,
                  ProducerConfig.TRANSACTION_TIMEOUT_CONFIG,
                  destination.properties().get(ProducerConfig.TRANSACTION_TIMEOUT_CONFIG));
      LOG.error(message);
      lost.inc();
      request.signalFailedWithKnownReason(new IOException(message));
    } else {
      LOG.warn(
          "Kafka no longer says whether transaction '{}' for topic '{}' was committed. It was if the"
              + " job was stopped with this savepoint, or ran on after this snapshot.",
          id,
          destination.topic());
      inDoubt.inc();
    }
  }

  private Fate fateOf(KafkaCommittable transaction) {
    String id = transaction.getTransactionalId();
    TransactionDescription now;
    try (Admin admin = Admin.create(destination.properties())) {
      now = Admins.await(admin.describeTransactions(List.of(id)).description(id));
    } catch (ExecutionException e) {
      if (e.getCause() instanceof TransactionalIdNotFoundException) {
        return Fate.FORGOTTEN;
      }
      LOG.warn("The state of transaction '{}' cannot be read", id, e.getCause());
      return Fate.UNDECIDED;
    }
    // The end of a transaction may raise its epoch by one. Using its id again raises it further.
    if (now.producerId() != transaction.getProducerId()
        || now.producerEpoch() > transaction.getEpoch() + 1) {
      return Fate.FORGOTTEN;
    }
    return switch (now.state()) {
      case PREPARE_COMMIT, COMPLETE_COMMIT -> Fate.COMMITTED;
      case PREPARE_ABORT, COMPLETE_ABORT, PREPARE_EPOCH_FENCE -> Fate.ABORTED;
      default -> Fate.UNDECIDED;
    };
  }

  /** Hears what Flink's committer makes of a request, and keeps a refusal back. */
  private static final class Attempt implements CommitRequest<KafkaCommittable> {
    private final CommitRequest<KafkaCommittable> request;
    boolean refused;
    boolean postponed;

    Attempt(CommitRequest<KafkaCommittable> request) {
      this.request = request;
    }

    @Override
    public KafkaCommittable getCommittable() {
      return request.getCommittable();
    }

    @Override
    public int getNumberOfRetries() {
      return request.getNumberOfRetries();
    }

    @Override
    public void signalFailedWithKnownReason(Throwable reason) {
      refused = true;
    }

    @Override
    public void signalFailedWithUnknownReason(Throwable reason) {
      request.signalFailedWithUnknownReason(reason);
    }

    @Override
    public void retryLater() {
      postponed = true;
      request.retryLater();
    }

    @Override
    public void updateAndRetryLater(KafkaCommittable transaction) {
      postponed = true;
      request.updateAndRetryLater(transaction);
    }

    @Override
    public void signalAlreadyCommitted() {
      request.signalAlreadyCommitted();
    }
  }
}

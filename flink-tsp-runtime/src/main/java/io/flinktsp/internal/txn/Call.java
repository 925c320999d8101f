package io.flinktsp.internal.txn;

import static java.util.Objects.requireNonNull;

import io.flinktsp.api.Outcome;
import org.jspecify.annotations.Nullable;

/** One event on its way through a {@link Routine}, as a transaction or a part of one. */
final class Call {
  final Routine routine;
  final long timestamp;
  final boolean late;
  Object event;

  /** Its place in an {@link Agenda}. */
  long number;

  /** The next member of its batch, or the next step that was nested in its transaction. */
  @Nullable Call next;

  @Nullable Object result;
  @Nullable ReceiptAccess receipt;

  // What is emitted for it, once that is known.
  Outcome.@Nullable Status status;
  @Nullable Object record;

  Call(Routine routine, Object event, long timestamp, boolean late) {
    this.routine = routine;
    this.event = event;
    this.timestamp = timestamp;
    this.late = late;
  }

  /** Tells whether its function has to run, as it does unless the event is a retry. */
  boolean runs() {
    return receipt == null || !receipt.isRetry();
  }

  /** Makes the record of a call whose transaction commits, or is rejected for the given reason. */
  void conclude(@Nullable String rejection) throws Exception {
    Outcome<Object, Object> outcome = receipt == null ? null : receipt.outcomeOfRetry(this);
    if (outcome == null) {
      outcome =
          rejection == null
              ? Outcome.committed(event, timestamp, result)
              : Outcome.rejected(event, timestamp, rejection);
    }
    record = routine.steps.postProcess(kept(outcome));
    status = outcome.status();
  }

  /** Makes the record of a call whose transaction has failed. */
  void fail(Outcome<Object, Object> failed) {
    if (!concludeAsDuplicate()) {
      record = routine.steps.postProcessFailure(kept(failed));
      status = failed.status();
    }
  }

  Effects.Output output() {
    return new Effects.Output(routine.steps.input, requireNonNull(status), requireNonNull(record));
  }

  /** A retry in a batch that fails must still report its first outcome, which may be a commit. */
  private boolean concludeAsDuplicate() {
    try {
      Outcome<Object, Object> retry = receipt == null ? null : receipt.outcomeOfRetry(this);
      if (retry == null || retry.status() != Outcome.Status.DUPLICATE) {
        return false;
      }
      conclude(null);
      return true;
    } catch (Exception e) {
      // Its own post-process throws, so it fails like the rest.
      return false;
    }
  }

  /** Keeps an outcome, if there is a receipt for it, and returns it as the user sees it. */
  private Outcome<Object, Object> kept(Outcome<Object, Object> outcome) {
    if (receipt != null) {
      receipt.keep(outcome);
    }
    return late ? outcome.markedLate() : outcome;
  }
}

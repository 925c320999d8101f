package io.flinktsp.internal.txn;

import static java.util.Objects.requireNonNull;

import java.util.function.Predicate;
import org.jspecify.annotations.Nullable;

/** A test of a node's value, which follows those that were added before it. */
final class Condition {
  final @Nullable Condition earlier;
  final OperationNode<?> subject;

  private final Predicate<@Nullable Object> test;
  private final String reason;

  /** What the test said of the subject's guessed value, if it got that far. */
  private @Nullable Boolean guessed;

  @SuppressWarnings("unchecked") // It tests the subject's type.
  Condition(
      @Nullable Condition earlier, OperationNode<?> subject, Predicate<?> test, String reason) {
    this.earlier = earlier;
    this.subject = subject;
    this.test = (Predicate<@Nullable Object>) test;
    this.reason = requireNonNull(reason, "reason");
  }

  /** Returns the reason of the first condition that is false, if any is. */
  @Nullable String rejection(ActiveTransaction tx) {
    String rejection = earlier == null ? null : earlier.rejection(tx);
    if (rejection != null) {
      return rejection;
    }
    subject.runEarly(tx);
    Boolean known = (guessed != null && Speculation.of(subject).isKept()) ? guessed : null;
    boolean holds = known != null ? known : test.test(subject.value);
    return holds ? null : reason;
  }

  /** Tells whether all conditions hold for guessed values. */
  boolean guess() {
    if ((earlier != null && !earlier.guess()) || !Speculation.of(subject).isMade()) {
      return false;
    }
    guessed = test.test(subject.value);
    return guessed;
  }
}

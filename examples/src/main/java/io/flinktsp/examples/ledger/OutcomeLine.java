package io.flinktsp.examples.ledger;

import io.flinktsp.api.Outcome;
import io.flinktsp.api.TspOptions;
import io.flinktsp.examples.ledger.input.Entry;
import java.util.Locale;
import org.jspecify.annotations.Nullable;

/** One line under {@code outcomes/}. */
public record OutcomeLine(String id, String status, @Nullable String reason) {
  static final String COMMITTED = "committed";
  static final String REJECTED = "rejected";
  static final String DUPLICATE = "duplicate";
  static final String INVALID = "invalid";

  static OutcomeLine of(Outcome<Entry, Void> outcome) {
    String reason = outcome.reason();
    if (outcome.status() == Outcome.Status.DUPLICATE) {
      reason = "the first row with this id was " + statusOf(outcome.first());
    }
    String limit =
        outcome.status() == Outcome.Status.FAILED ? limitIn(String.valueOf(reason)) : null;
    return limit != null
        ? new OutcomeLine(outcome.event().id(), INVALID, limit)
        : new OutcomeLine(outcome.event().id(), statusOf(outcome), reason);
  }

  /** Says which of the library's limits a failure is about, in the ledger's words. */
  private static @Nullable String limitIn(String failure) {
    if (failure.contains(TspOptions.MAX_KEYS.key())) {
      return "its batch uses too many balances. Split it, or raise -D " + TspOptions.MAX_KEYS.key();
    } else if (failure.contains(TspOptions.MAX_ROW_SIZE.key())) {
      return "it or its batch is too large to store. Split it, or raise -D "
          + TspOptions.MAX_ROW_SIZE.key();
    }
    return failure.contains("but the limit is")
        ? "a name in it or in its batch is too long. Keep accounts, assets, ids and batches under 65,000 characters"
        : null;
  }

  private static String statusOf(Outcome<?, ?> outcome) {
    return outcome.status().name().toLowerCase(Locale.ROOT);
  }

  static OutcomeLine invalid(Entry entry) {
    return new OutcomeLine(entry.id(), INVALID, entry.problem());
  }
}

package io.flinktsp.examples.ledger;

import io.flinktsp.api.Outcome;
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
    return new OutcomeLine(outcome.event().id(), statusOf(outcome), reason);
  }

  private static String statusOf(Outcome<?, ?> outcome) {
    return outcome.status().name().toLowerCase(Locale.ROOT);
  }

  static OutcomeLine invalid(Entry entry) {
    return new OutcomeLine(entry.id(), INVALID, entry.problem());
  }
}

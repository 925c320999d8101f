package io.flinktsp.examples.ledger;

import io.flinktsp.api.Outcome;
import io.flinktsp.examples.ledger.input.Entry;
import java.util.Locale;
import org.jspecify.annotations.Nullable;

/** One line under {@code outcomes/}. */
public record OutcomeLine(String id, String status, @Nullable String reason) {
  static final String COMMITTED = "committed";
  static final String REJECTED = "rejected";
  static final String INVALID = "invalid";

  static OutcomeLine of(Outcome<Entry, Transfers.NewBalances> outcome) {
    String status = outcome.status().name().toLowerCase(Locale.ROOT);
    return new OutcomeLine(outcome.event().id(), status, outcome.reason());
  }

  static OutcomeLine invalid(Entry entry) {
    return new OutcomeLine(entry.id(), INVALID, entry.problem());
  }
}

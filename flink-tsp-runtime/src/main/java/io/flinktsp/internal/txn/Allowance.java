package io.flinktsp.internal.txn;

import io.flinktsp.internal.definition.Settings;
import io.flinktsp.internal.store.BoundTable;

/**
 * What is left of one transaction's limits, which count what no declaration bounds. They count only
 * what the function sees, so that neither the backend nor the number of shards decides an outcome.
 */
final class Allowance {
  private final Settings settings;
  private final Decision decision;
  private long rows;
  private long bytes;
  private long allBytes;

  Allowance(Settings settings, Decision decision) {
    this.settings = settings;
    this.decision = decision;
  }

  void reset() {
    rows = 0;
    bytes = 0;
  }

  void takeRow(BoundTable table) {
    if (++rows > settings.maxTransactionRows()) {
      throw exceeded(
          "uses more rows", Settings.TRANSACTION_ROWS_KEY, settings.maxTransactionRows(), table);
    }
  }

  /** Returns how many more rows may be taken. */
  long rowsLeft() {
    return settings.maxTransactionRows() - rows;
  }

  /** Returns the bytes that all transactions so far have taken. */
  long allBytes() {
    return allBytes;
  }

  void takeBytes(BoundTable table, long count) {
    bytes += count;
    allBytes += count;
    if (bytes > settings.maxTransactionBytes()) {
      throw exceeded(
          "writes more bytes",
          Settings.TRANSACTION_SIZE_KEY,
          settings.maxTransactionBytes(),
          table);
    }
  }

  private RuntimeException exceeded(String what, String option, long limit, BoundTable table) {
    return decision.misuse(
        "transaction",
        "%s than %s, which is %d. It got there in table '%s'."
            .formatted(what, option, limit, table.table().name()));
  }
}

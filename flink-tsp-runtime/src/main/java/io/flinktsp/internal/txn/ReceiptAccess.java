package io.flinktsp.internal.txn;

import io.flinktsp.api.Outcome;
import io.flinktsp.internal.definition.Receipts;
import io.flinktsp.internal.order.Bundle;
import io.flinktsp.internal.order.Wave;
import io.flinktsp.internal.store.BoundTable;
import io.flinktsp.internal.store.Catalog;
import io.flinktsp.internal.store.TableStore;
import org.jspecify.annotations.Nullable;

/** One transaction's use of the row that remembers its id. */
final class ReceiptAccess {
  private final Receipts receipts;
  private final BoundTable table;
  private final TableStore cache;
  private final int slot;
  private final long timestamp;

  /** Null until the transaction is known to be the first with its id. */
  private @Nullable String fingerprint;

  ReceiptAccess(Receipts receipts, BoundTable table, TableStore cache, int slot, long timestamp) {
    this.receipts = receipts;
    this.table = table;
    this.cache = cache;
    this.slot = slot;
    this.timestamp = timestamp;
  }

  /** Returns null if the transaction has no id. */
  static @Nullable ReceiptAccess of(
      Receipts receipts, Catalog catalog, TableStore[] caches, Wave wave, int position) {
    Bundle bundle = wave.bundle(position);
    int index = wave.index(position);
    int lastKey = bundle.endKey(index) - 1;
    if (lastKey < bundle.firstKey(index) || bundle.keys().table(lastKey) != receipts.table()) {
      return null;
    }
    return new ReceiptAccess(
        receipts,
        catalog.get(receipts.table()),
        caches[receipts.table()],
        wave.slot(wave.firstAccess(position + 1) - 1),
        bundle.timestamp(index));
  }

  /** Returns the outcome of a retry, or null if this is the first transaction with its id. */
  @Nullable Outcome<Object, Object> outcomeOfRetry(Object event, long eventTimestamp) {
    String own = receipts.fingerprintOf(event);
    Object stored = cache.value(slot);
    if (stored == null || receipts.isExpired(stored, timestamp)) {
      fingerprint = own;
      return null;
    }
    Outcome<?, ?> receipt = (Outcome<?, ?>) table.copy(stored);
    return receipt.event().equals(own)
        ? Outcome.duplicate(eventTimestamp, Receipts.withEvent(receipt, event, receipt.timestamp()))
        : Outcome.rejected(event, eventTimestamp, Outcome.CONFLICT);
  }

  /** Keeps an outcome, if there is a receipt for it, and returns it as the user sees it. */
  static Outcome<Object, Object> conclude(
      Outcome<Object, Object> outcome, @Nullable ReceiptAccess receipt, boolean late) {
    if (receipt != null) {
      receipt.keep(outcome);
    }
    return late ? outcome.markedLate() : outcome;
  }

  /** Keeps the outcome if it is the first. A later call replaces it. */
  private void keep(Outcome<Object, Object> outcome) {
    if (fingerprint != null) {
      Object receipt = table.copy(Receipts.withEvent(outcome, fingerprint, timestamp));
      if (outcome.isCommitted()) {
        table.checkSize(receipt);
      }
      cache.write(slot, receipt);
    }
  }
}

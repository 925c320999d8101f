package io.flinktsp.internal.txn;

import io.flinktsp.api.Outcome;
import io.flinktsp.internal.definition.Receipts;
import io.flinktsp.internal.key.RowKey;
import io.flinktsp.internal.store.BoundTable;
import io.flinktsp.internal.store.TableStore;
import java.util.HashMap;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/**
 * One call's use of the row that remembers its id. The row is written however the transaction ends,
 * and so not by its commit.
 */
final class ReceiptAccess {
  private final Receipts receipts;
  private final BoundTable table;
  private final TableStore store;
  private final int slot;
  private final long timestamp;
  private final String fingerprint;

  /** Whether the id is that of an earlier transaction, or of an earlier member of the batch. */
  private final boolean retry;

  private ReceiptAccess(
      Receipts receipts, AccessSet set, int member, Object event, boolean repeats) {
    this.receipts = receipts;
    table = set.table(member);
    store = set.store(member);
    slot = set.slot(member);
    timestamp = set.timestamp();
    fingerprint = receipts.fingerprintOf(event);
    retry = repeats || stored() != null;
  }

  /** Gives their receipts to the calls that have ids. A conflict of ids rejects them all. */
  static void attach(Receipts receipts, Call roots, AccessSet set, boolean isBatch) {
    if (!isBatch) {
      // An event's id is its last key.
      int last = set.size() - 1;
      if (last >= 0 && set.tableIndex(last) == receipts.table()) {
        roots.receipt = new ReceiptAccess(receipts, set, last, roots.event, false);
      }
      return;
    }
    Map<Integer, ReceiptAccess> firsts = new HashMap<>();
    for (Call root = roots; root != null; root = root.next) {
      String id = receipts.idOf(root.event);
      int member =
          id == null ? AccessSet.NONE : set.find(receipts.table(), RowKey.codeOf(id, id), id);
      if (member != AccessSet.NONE) {
        ReceiptAccess first = firsts.get(member);
        ReceiptAccess own = new ReceiptAccess(receipts, set, member, root.event, first != null);
        firsts.putIfAbsent(member, own);
        root.receipt = own;
        if (first != null ? !first.fingerprint.equals(own.fingerprint) : own.conflicts()) {
          set.decision.reject(Outcome.CONFLICT);
        }
      }
    }
  }

  boolean isRetry() {
    return retry;
  }

  /** Returns the outcome of a retry, or null if this is the first with its id. */
  @Nullable Outcome<Object, Object> outcomeOfRetry(Call call) {
    Outcome<?, ?> first = retry ? stored() : null;
    if (first == null) {
      return null;
    }
    return conflicts()
        ? Outcome.rejected(call.event, call.timestamp, Outcome.CONFLICT)
        : Outcome.duplicate(
            call.timestamp,
            Receipts.withEvent((Outcome<?, ?>) table.copy(first), call.event, first.timestamp()));
  }

  /** Keeps the outcome if it is the first. A later call replaces it. */
  void keep(Outcome<Object, Object> outcome) {
    if (!retry) {
      Object receipt = table.copy(Receipts.withEvent(outcome, fingerprint, timestamp));
      if (outcome.isCommitted()) {
        table.checkSize(receipt);
      }
      store.write(slot, receipt);
    }
  }

  private boolean conflicts() {
    Outcome<?, ?> first = stored();
    return first != null && !first.event().equals(fingerprint);
  }

  private @Nullable Outcome<?, ?> stored() {
    Object stored = store.value(slot);
    return stored == null || receipts.isExpired(stored, timestamp) ? null : (Outcome<?, ?>) stored;
  }
}

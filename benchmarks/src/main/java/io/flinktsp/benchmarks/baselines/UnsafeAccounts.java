package io.flinktsp.benchmarks.baselines;

import io.flinktsp.api.Outcome;
import io.flinktsp.benchmarks.transfers.Account;
import io.flinktsp.benchmarks.transfers.Transfer;
import io.flinktsp.benchmarks.transfers.Transfers;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.Map;
import org.apache.flink.api.common.functions.MapFunction;

/** {@link UnsafeMap} for {@link Transfers}. It answers a retry with the first outcome. */
final class UnsafeAccounts implements MapFunction<Transfer, Outcome<Transfer, Long>> {
  private static final long serialVersionUID = 1L;

  private final Transfers transfers;
  private final Map<Account.Key, Account> accounts = new HashMap<>();
  private final Map<String, Outcome<Transfer, Long>> outcomesById = new RecentIds();

  UnsafeAccounts(Transfers transfers) {
    this.transfers = transfers;
  }

  @Override
  public Outcome<Transfer, Long> map(Transfer transfer) {
    String id = transfer.id();
    if (id == null) {
      return run(transfer);
    }
    Outcome<Transfer, Long> first = outcomesById.get(id);
    if (first == null) {
      Outcome<Transfer, Long> outcome = run(transfer);
      outcomesById.put(id, outcome);
      return outcome;
    }
    return first.event().payload().equals(transfer.payload())
        ? Outcome.duplicate(
            transfer.index(), Outcome.committed(transfer, first.timestamp(), first.result()))
        : Outcome.rejected(transfer, transfer.index(), Outcome.CONFLICT);
  }

  private Outcome<Transfer, Long> run(Transfer transfer) {
    transfers.pay();
    Account payer =
        accounts
            .getOrDefault(transfer.from(), Account.OPENED)
            .book(transfer.amount().negate(), transfer.to());
    if (payer.balance().signum() < 0) {
      return Outcome.rejected(transfer, transfer.index(), Transfer.SHORT);
    }
    Account payee =
        accounts
            .getOrDefault(transfer.to(), Account.OPENED)
            .book(transfer.amount(), transfer.from());
    accounts.put(transfer.from(), payer);
    accounts.put(transfer.to(), payee);
    return Outcome.committed(transfer, transfer.index(), Account.resultOf(payer, payee));
  }

  private static final class RecentIds extends LinkedHashMap<String, Outcome<Transfer, Long>> {
    private static final long serialVersionUID = 1L;

    @Override
    protected boolean removeEldestEntry(Map.Entry<String, Outcome<Transfer, Long>> eldest) {
      return size() > Transfers.IDS_KEPT;
    }
  }
}

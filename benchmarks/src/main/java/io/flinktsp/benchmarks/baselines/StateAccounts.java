package io.flinktsp.benchmarks.baselines;

import static java.util.Objects.requireNonNullElse;

import io.flinktsp.api.Outcome;
import io.flinktsp.benchmarks.transfers.Account;
import io.flinktsp.benchmarks.transfers.Transfer;
import io.flinktsp.benchmarks.transfers.Transfers;
import org.apache.flink.api.common.functions.RuntimeContext;
import org.apache.flink.api.common.state.MapState;
import org.apache.flink.api.common.state.MapStateDescriptor;

/** The accounts of {@link Transfers} as {@code MapState}. It remembers no ids. */
final class StateAccounts implements StateRules<Transfer> {
  private final Transfers transfers;
  private final MapState<Account.Key, Account> accounts;

  StateAccounts(RuntimeContext context, Transfers transfers) {
    this.transfers = transfers;
    accounts =
        context.getMapState(new MapStateDescriptor<>("accounts", Account.Key.class, Account.class));
  }

  @Override
  public Outcome<Transfer, Long> apply(Transfer transfer) throws Exception {
    transfers.pay();
    Account payer = rowOf(transfer.from()).book(transfer.amount().negate(), transfer.to());
    if (payer.balance().signum() < 0) {
      return Outcome.rejected(transfer, transfer.index(), Transfer.SHORT);
    }
    Account payee = rowOf(transfer.to()).book(transfer.amount(), transfer.from());
    accounts.put(transfer.from(), payer);
    accounts.put(transfer.to(), payee);
    return Outcome.committed(transfer, transfer.index(), Account.resultOf(payer, payee));
  }

  private Account rowOf(Account.Key key) throws Exception {
    return requireNonNullElse(accounts.get(key), Account.OPENED);
  }
}

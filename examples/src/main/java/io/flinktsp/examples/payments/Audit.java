package io.flinktsp.examples.payments;

import static io.flinktsp.examples.payments.Tables.ACCOUNTS;
import static io.flinktsp.examples.payments.Tables.BANKS;
import static io.flinktsp.examples.payments.Tables.ENTRIES;
import static io.flinktsp.examples.payments.Tables.HOLDS;

import io.flinktsp.api.ConsistentRead;
import java.time.Duration;
import org.apache.flink.api.common.typeinfo.TypeInformation;

/**
 * Sums over all banks, each of which is kept apart from the one that it must equal.
 *
 * @param netDeposits what came into the banks, less what was paid out
 * @param fees what the banks have earned
 * @param balances what the accounts have
 * @param entries what the statements add up to
 * @param held what the accounts say is reserved
 * @param holds what the open holds add up to
 */
public record Audit(
    long netDeposits, long fees, long balances, long entries, long held, long holds) {

  /** Reads all tables as of the end of each day that had a request. */
  static final ConsistentRead<Audit> DAILY =
      ConsistentRead.fold("audit", TypeInformation.of(Audit.class), Audit::plus)
          .over(BANKS, (name, bank) -> new Audit(bank.netDeposits(), bank.fees(), 0, 0, 0, 0))
          .over(ACCOUNTS, (id, account) -> new Audit(0, 0, account.balance(), 0, account.held(), 0))
          .over(ENTRIES, (id, entry) -> new Audit(0, 0, 0, entry.cents(), 0, 0))
          .over(HOLDS, (id, hold) -> new Audit(0, 0, 0, 0, 0, hold.cents()))
          .every(Duration.ofDays(1));

  boolean isBalanced() {
    return netDeposits == balances + fees && entries == balances && held == holds;
  }

  private Audit plus(Audit other) {
    return new Audit(
        netDeposits + other.netDeposits,
        fees + other.fees,
        balances + other.balances,
        entries + other.entries,
        held + other.held,
        holds + other.holds);
  }
}

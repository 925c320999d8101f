package io.flinktsp.examples.payments;

import io.flinktsp.api.Index;
import io.flinktsp.api.Table;
import io.flinktsp.examples.payments.Schema.Account;
import io.flinktsp.examples.payments.Schema.AccountDay;
import io.flinktsp.examples.payments.Schema.AccountId;
import io.flinktsp.examples.payments.Schema.Bank;
import io.flinktsp.examples.payments.Schema.EntryId;
import io.flinktsp.examples.payments.Schema.Hold;
import io.flinktsp.examples.payments.Schema.HoldId;
import io.flinktsp.examples.payments.Schema.LedgerEntry;
import java.time.Duration;
import java.util.Locale;

/**
 * The tables, partitioned by bank. A function that declares a bank's partition can find its keys as
 * it runs, from an email or a hold, and the banks can still be spread over shards.
 */
final class Tables {
  private static final Duration HOLD_TIME = Duration.ofDays(7);

  static final Index<Account> BY_EMAIL =
      Index.unique("email", String.class, account -> normalized(account.email()));

  static final Table<AccountId, Account> ACCOUNTS =
      Table.of("accounts", AccountId.class, Account.class)
          .partitionedBy("bank")
          .withLocalIndex(BY_EMAIL)
          .withHistory(Duration.ofDays(35))
          .withInvariant(account -> account.available() >= 0, "insufficient funds");

  static final Table<EntryId, LedgerEntry> ENTRIES =
      Table.of("entries", EntryId.class, LedgerEntry.class).partitionedBy("bank");

  /** What has been paid or held on a day. A row outlives the holds that may give some back. */
  static final Table<AccountDay, Long> SPENT =
      Table.of("spent", AccountDay.class, Long.class)
          .partitionedBy("bank")
          .withDefault(0L)
          .withExpiry(HOLD_TIME.plusDays(1));

  static final Table<HoldId, Hold> HOLDS =
      Table.of("holds", HoldId.class, Hold.class)
          .partitionedBy("bank")
          .withExpiry(HOLD_TIME)
          .onExpiry(Holds.EXPIRE, Holds.Expiry::new);

  /** Its key is the bank, so each row is on the shard of that bank's partitions. */
  static final Table<String, Bank> BANKS =
      Table.of("banks", String.class, Bank.class).withDefault(new Bank(0, 0));

  private Tables() {}

  static Table<?, ?>[] all() {
    return new Table<?, ?>[] {ACCOUNTS, ENTRIES, SPENT, HOLDS, BANKS};
  }

  /** Stored index entries depend on this. If it changes, give the index a new name. */
  static String normalized(String email) {
    return email.toLowerCase(Locale.ROOT);
  }
}

package io.flinktsp.benchmarks.transfers;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.flinktsp.api.Outcome;
import io.flinktsp.api.Table;
import io.flinktsp.api.Transaction;
import io.flinktsp.api.TransactionFunction;
import io.flinktsp.examples.workloads.Cost;
import io.flinktsp.examples.workloads.Draws;
import io.flinktsp.examples.workloads.Results;
import io.flinktsp.examples.workloads.Workload;
import io.flinktsp.examples.workloads.Zipf;
import java.io.Serializable;
import java.math.BigDecimal;
import java.time.Duration;
import java.util.ArrayDeque;
import java.util.Deque;
import java.util.HashMap;
import java.util.HashSet;
import java.util.Locale;
import java.util.Map;
import java.util.Set;
import java.util.stream.IntStream;
import org.apache.flink.api.common.typeinfo.Types;
import org.jspecify.annotations.Nullable;

/**
 * An endless stream of transfers, the library's function for them, and a plain loop to check it.
 *
 * @param hasIds whether each has an id, and one in fifty repeats a recent one
 */
public record Transfers(double skew, boolean hasIds, Cost cost) implements Serializable {
  /** For how many events an id is remembered. */
  public static final int IDS_KEPT = 200_000;

  public static final Table<Account.Key, Account> ACCOUNTS =
      Table.of("accounts", Account.Key.class, Account.class).withDefault(Account.OPENED);

  private static final int ACCOUNT_COUNT = 50_000;
  private static final int BANKS = 20;
  private static final int MOST_CENTS = 20_000;
  private static final double RETRY_SHARE = 0.02;
  private static final int MOST_RETRY_DELAY = 1_000;

  private static final byte[][] BANK_BYTES = texts("BANKDE%02dXXX", BANKS);
  private static final byte[][] NUMBER_BYTES = texts("DE893704%010d", ACCOUNT_COUNT);

  /** Returns an event, whose strings are new objects, as from a decoder. */
  public Transfer event(long index) {
    long first = index;
    if (hasIds) {
      Draws retry = new Draws(2, index);
      first =
          retry.chance(RETRY_SHARE)
              ? Math.max(0, index - retry.between(1, MOST_RETRY_DELAY))
              : index;
    }
    Draws draws = new Draws(1, first);
    Zipf accounts = Zipf.of(ACCOUNT_COUNT, skew);
    int from = (int) accounts.key(draws.next());
    int to = (int) accounts.key(draws.next());
    return new Transfer(
        index,
        hasIds ? "payment-" + first : null,
        keyOf(from),
        keyOf(to == from ? (to + 1) % ACCOUNT_COUNT : to),
        amountBy(draws));
  }

  /** Returns the function, with or without a pre-process that declares its keys. */
  public TransactionFunction<Transfer, Outcome<Transfer, Long>> function(boolean declared) {
    var named = TransactionFunction.named("transfer", Transfer.class);
    if (!declared) {
      return named.procedure(Types.LONG, this::run);
    }
    var keyed =
        named.preProcess(
            (transfer, keys) ->
                keys.write(ACCOUNTS, transfer.from()).write(ACCOUNTS, transfer.to()));
    return (hasIds
            ? keyed.idempotent(Transfer::id, Transfer::payload, Duration.ofMillis(IDS_KEPT))
            : keyed)
        .procedure(Types.LONG, this::run);
  }

  /** Spends the cost once for each of a transfer's two rows. */
  public void pay() {
    cost.spend(cost.spend(0));
  }

  /** Returns fresh accounts, as cents and counts by number. */
  public Workload.Serial<Transfer> serial() {
    Map<String, long[]> rows = new HashMap<>();
    // A retry comes soon after its first attempt, so a ring of recent ids is enough.
    Set<String> ids = new HashSet<>();
    Deque<String> idsByAge = new ArrayDeque<>();
    return transfer -> {
      String id = transfer.id();
      if (id != null) {
        if (!ids.add(id)) {
          return Workload.DUPLICATE;
        }
        idsByAge.add(id);
        if (idsByAge.size() > IDS_KEPT) {
          ids.remove(idsByAge.remove());
        }
      }
      long[] payer =
          rows.computeIfAbsent(transfer.from().number(), opened -> new long[] {100_000, 0});
      long[] payee =
          rows.computeIfAbsent(transfer.to().number(), opened -> new long[] {100_000, 0});
      long cents = transfer.amount().unscaledValue().longValueExact();
      if (payer[0] < cents) {
        return Workload.REJECTED;
      }
      payer[0] -= cents;
      payee[0] += cents;
      return Results.fold(Results.fold(payer[0], payee[0]), ++payer[1] + ++payee[1]);
    };
  }

  private @Nullable Long run(Transfer transfer, Transaction tx) {
    pay();
    return book(ACCOUNTS, transfer, tx);
  }

  /** Moves the money, unless the payer is short. */
  public static @Nullable Long book(
      Table<Account.Key, Account> accounts, Transfer transfer, Transaction tx) {
    Account payer =
        tx.get(accounts, transfer.from()).book(transfer.amount().negate(), transfer.to());
    if (payer.balance().signum() < 0) {
      return tx.abort(Transfer.SHORT);
    }
    Account payee = tx.get(accounts, transfer.to()).book(transfer.amount(), transfer.from());
    tx.put(accounts, transfer.from(), payer);
    tx.put(accounts, transfer.to(), payee);
    return Account.resultOf(payer, payee);
  }

  private static Account.Key keyOf(int account) {
    return new Account.Key(
        new String(BANK_BYTES[account % BANKS], UTF_8), new String(NUMBER_BYTES[account], UTF_8));
  }

  private static byte[][] texts(String format, int count) {
    return IntStream.range(0, count)
        .mapToObj(n -> String.format(Locale.ROOT, format, n).getBytes(UTF_8))
        .toArray(byte[][]::new);
  }

  public static BigDecimal amountBy(Draws draws) {
    return BigDecimal.valueOf(draws.between(1, MOST_CENTS), 2);
  }
}

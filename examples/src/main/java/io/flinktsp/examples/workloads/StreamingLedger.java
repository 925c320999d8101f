package io.flinktsp.examples.workloads;

import static io.flinktsp.examples.workloads.Results.fold;

import io.flinktsp.api.Keys;
import io.flinktsp.api.Operand;
import io.flinktsp.api.Operations;
import io.flinktsp.api.Outcome;
import io.flinktsp.api.Table;
import io.flinktsp.api.Transaction;
import io.flinktsp.api.TransactionFunction;
import java.util.List;
import org.apache.flink.api.common.typeinfo.Types;
import org.jspecify.annotations.Nullable;

/**
 * Streaming Ledger: deposits top up an account and an asset, and transfers move money and an asset
 * together, or neither. The result folds each balance that the transaction wrote.
 */
public final class StreamingLedger implements Workload<StreamingLedger.Request> {
  /** Why a transfer is rejected. */
  public static final String SHORT = "not enough money or asset";

  static final int LENGTH = 4;

  private static final long serialVersionUID = 1L;
  private static final long UNAFFORDABLE = 1L << 50;
  private static final Table<Long, Long> ACCOUNTS =
      Table.of("accounts", Types.LONG, Types.LONG).withDefault(0L);
  private static final Table<Long, Long> ASSETS =
      Table.of("assets", Types.LONG, Types.LONG).withDefault(0L);

  private final Knobs knobs;
  private final KeyPicker picker;

  /** Makes the workload. */
  public StreamingLedger(Knobs knobs) {
    knobs.requireLength("Streaming Ledger", LENGTH);
    knobs.requireOneRead("Streaming Ledger");
    this.knobs = knobs;
    this.picker = new KeyPicker(knobs);
  }

  /** A transfer, or a deposit, which comes from nowhere. */
  public record Request(
      long index,
      long fromAccount,
      long fromAsset,
      long toAccount,
      long toAsset,
      long money,
      long units)
      implements Event {
    private static final long NOWHERE = -1;

    /** Makes a deposit. */
    public static Request deposit(long index, long account, long asset, long money, long units) {
      return new Request(index, NOWHERE, NOWHERE, account, asset, money, units);
    }

    /** Tells a deposit from a transfer. */
    public boolean isDeposit() {
      return fromAccount == NOWHERE;
    }

    /** Returns the number of row operations, each of which spends the {@link Cost} once. */
    public int operations() {
      return isDeposit() ? 2 : LENGTH;
    }
  }

  @Override
  public Knobs knobs() {
    return knobs;
  }

  @Override
  public List<Table<Long, ?>> tables() {
    return List.of(ACCOUNTS, ASSETS);
  }

  @Override
  public Request event(long index) {
    Draws draws = new Draws(knobs.seed(), index);
    boolean doomed = knobs.abortRatio() > 0 && draws.chance(knobs.abortRatio());
    long place = picker.place(draws);
    long toAccount = picker.key(draws, place, 0);
    long toAsset = picker.key(draws, place, 1);
    long units = draws.between(1, 100);
    if (!doomed && draws.next() < 0) {
      return Request.deposit(index, toAccount, toAsset, draws.between(1, 100), units);
    }
    long fromAccount = picker.key(draws, place, 2);
    long fromAsset = picker.key(draws, place, 3);
    long money = doomed ? UNAFFORDABLE : draws.between(4, 400);
    return new Request(index, fromAccount, fromAsset, toAccount, toAsset, money, units);
  }

  @Override
  public TransactionFunction<Request, Outcome<Request, Long>> function(Style style) {
    Cost cost = knobs.cost();
    var declared =
        TransactionFunction.named("ledger", Request.class).preProcess(StreamingLedger::declare);
    return switch (style) {
      case PROCEDURE -> declared.procedure(Types.LONG, (request, tx) -> run(request, tx, cost));
      case OPERATIONS ->
          declared.operations(Types.LONG, (request, ops) -> plan(request, ops, cost));
    };
  }

  private static void declare(Request request, Keys keys) {
    if (!request.isDeposit()) {
      keys.write(ACCOUNTS, request.fromAccount).write(ASSETS, request.fromAsset);
    }
    keys.write(ACCOUNTS, request.toAccount).write(ASSETS, request.toAsset);
  }

  private static @Nullable Long run(Request request, Transaction tx, Cost cost) {
    long debited = 0;
    if (!request.isDeposit()) {
      long money = cost.spend(tx.get(ACCOUNTS, request.fromAccount)) - request.money;
      long units = cost.spend(tx.get(ASSETS, request.fromAsset)) - request.units;
      if (money < 0 || units < 0) {
        // A rejected transfer costs as much as any other, so that all systems do equal work.
        cost.spend(cost.spend(money));
        return tx.abort(SHORT);
      }
      tx.put(ACCOUNTS, request.fromAccount, money);
      tx.put(ASSETS, request.fromAsset, units);
      debited = fold(money, units);
    }
    long money = cost.spend(tx.get(ACCOUNTS, request.toAccount)) + request.money;
    long units = cost.spend(tx.get(ASSETS, request.toAsset)) + request.units;
    tx.put(ACCOUNTS, request.toAccount, money);
    tx.put(ASSETS, request.toAsset, units);
    return fold(fold(debited, money), units);
  }

  private static Operand<Long> plan(Request request, Operations ops, Cost cost) {
    long money = request.money;
    long units = request.units;
    if (request.isDeposit()) {
      return ops.modify(ACCOUNTS, request.toAccount, old -> cost.spend(old) + money)
          .with(ops.modify(ASSETS, request.toAsset, old -> cost.spend(old) + units), Results::fold);
    }
    var moneyLeft = ops.modify(ACCOUNTS, request.fromAccount, old -> cost.spend(old) - money);
    var unitsLeft = ops.modify(ASSETS, request.fromAsset, old -> cost.spend(old) - units);
    var newMoney = ops.modify(ACCOUNTS, request.toAccount, old -> cost.spend(old) + money);
    Operand<Long> leastLeft = moneyLeft.with(unitsLeft, Math::min);
    // The last operation has the condition, and pays in it, so a rejection saves no work.
    var newUnits =
        ops.modify(ASSETS, request.toAsset, old -> old + units)
            .require(leastLeft, left -> cost.spend(left) >= 0, SHORT);
    return moneyLeft
        .with(unitsLeft, Results::fold)
        .with(newMoney, Results::fold)
        .with(newUnits, Results::fold);
  }

  @Override
  public Serial<Request> serial() {
    long[] accounts = new long[knobs.keys()];
    long[] assets = new long[knobs.keys()];
    return request -> {
      long result = 0;
      if (!request.isDeposit()) {
        int account = (int) request.fromAccount;
        int asset = (int) request.fromAsset;
        if (accounts[account] < request.money || assets[asset] < request.units) {
          return REJECTED;
        }
        accounts[account] -= request.money;
        assets[asset] -= request.units;
        result = fold(accounts[account], assets[asset]);
      }
      int account = (int) request.toAccount;
      int asset = (int) request.toAsset;
      accounts[account] += request.money;
      assets[asset] += request.units;
      return fold(fold(result, accounts[account]), assets[asset]);
    };
  }
}

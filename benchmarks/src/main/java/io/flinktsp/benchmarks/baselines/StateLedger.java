package io.flinktsp.benchmarks.baselines;

import static io.flinktsp.examples.workloads.Results.fold;

import io.flinktsp.api.Outcome;
import io.flinktsp.examples.workloads.Cost;
import io.flinktsp.examples.workloads.StreamingLedger.Request;
import org.apache.flink.api.common.functions.RuntimeContext;
import org.apache.flink.api.common.state.MapState;
import org.apache.flink.api.common.state.MapStateDescriptor;
import org.apache.flink.api.common.typeinfo.Types;

/** The two tables as {@code MapState} under the current key. */
final class StateLedger implements StateRules<Request> {
  private final Cost cost;
  private final MapState<Long, Long> accounts;
  private final MapState<Long, Long> assets;

  StateLedger(RuntimeContext context, Cost cost) {
    this.cost = cost;
    this.accounts =
        context.getMapState(new MapStateDescriptor<>("accounts", Types.LONG, Types.LONG));
    this.assets = context.getMapState(new MapStateDescriptor<>("assets", Types.LONG, Types.LONG));
  }

  @Override
  public Outcome<Request, Long> apply(Request request) throws Exception {
    Baselines.pay(cost, request);
    long debited = 0;
    if (!request.isDeposit()) {
      Long account = request.fromAccount();
      Long asset = request.fromAsset();
      // The asset is not read when the money is short already.
      long money = balance(accounts, account) - request.money();
      long units = money < 0 ? -1 : balance(assets, asset) - request.units();
      if (units < 0) {
        return Baselines.rejected(request);
      }
      accounts.put(account, money);
      assets.put(asset, units);
      debited = fold(money, units);
    }
    long money = credit(accounts, request.toAccount(), request.money());
    long units = credit(assets, request.toAsset(), request.units());
    return Baselines.committed(request, fold(fold(debited, money), units));
  }

  private static long credit(MapState<Long, Long> table, Long key, long amount) throws Exception {
    long balance = balance(table, key) + amount;
    table.put(key, balance);
    return balance;
  }

  private static long balance(MapState<Long, Long> table, Long key) throws Exception {
    Long balance = table.get(key);
    return balance == null ? 0 : balance;
  }
}

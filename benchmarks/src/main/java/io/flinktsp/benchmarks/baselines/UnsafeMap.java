package io.flinktsp.benchmarks.baselines;

import static io.flinktsp.examples.workloads.Results.fold;

import io.flinktsp.api.Outcome;
import io.flinktsp.examples.workloads.Cost;
import io.flinktsp.examples.workloads.StreamingLedger.Request;
import java.util.HashMap;
import java.util.Map;
import org.apache.flink.api.common.functions.MapFunction;

/** Right only while events come in order and nothing fails. */
final class UnsafeMap implements MapFunction<Request, Outcome<Request, Long>> {
  private static final long serialVersionUID = 1L;

  private final Cost cost;
  private final Map<Long, Long> accounts = new HashMap<>();
  private final Map<Long, Long> assets = new HashMap<>();

  UnsafeMap(Cost cost) {
    this.cost = cost;
  }

  @Override
  public Outcome<Request, Long> map(Request request) {
    Baselines.pay(cost, request);
    long debited = 0;
    if (!request.isDeposit()) {
      Long account = request.fromAccount();
      Long asset = request.fromAsset();
      long money = accounts.getOrDefault(account, 0L) - request.money();
      long units = assets.getOrDefault(asset, 0L) - request.units();
      if (money < 0 || units < 0) {
        return Baselines.rejected(request);
      }
      accounts.put(account, money);
      assets.put(asset, units);
      debited = fold(money, units);
    }
    long money = accounts.merge(request.toAccount(), request.money(), Long::sum);
    long units = assets.merge(request.toAsset(), request.units(), Long::sum);
    return Baselines.committed(request, fold(fold(debited, money), units));
  }
}

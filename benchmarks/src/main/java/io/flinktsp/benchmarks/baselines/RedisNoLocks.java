package io.flinktsp.benchmarks.baselines;

import static io.flinktsp.examples.workloads.Results.fold;

import io.flinktsp.api.Outcome;
import io.flinktsp.examples.workloads.Cost;
import io.flinktsp.examples.workloads.StreamingLedger.Request;
import java.util.ArrayList;
import java.util.List;
import org.apache.flink.api.common.functions.OpenContext;
import org.apache.flink.api.common.functions.RichMapFunction;
import redis.clients.jedis.Jedis;
import redis.clients.jedis.Pipeline;
import redis.clients.jedis.Response;

/**
 * Checks a transfer's balances in one round trip and changes them in another; a deposit takes one.
 * Increments lose no update, but two transfers can both pass the check and overdraw an account.
 */
@SuppressWarnings("NullAway.Init") // Flink calls open() first.
final class RedisNoLocks extends RichMapFunction<Request, Outcome<Request, Long>> {
  private static final long serialVersionUID = 1L;

  private final Cost cost;
  private final int port;
  private transient Jedis jedis;

  RedisNoLocks(Cost cost, int port) {
    this.cost = cost;
    this.port = port;
  }

  @Override
  public void open(OpenContext context) {
    jedis = Redis.connect(port);
  }

  @Override
  public Outcome<Request, Long> map(Request request) {
    Baselines.pay(cost, request);
    byte[][] keys = Redis.keys(request);
    if (!request.isDeposit()) {
      List<byte[]> rows = jedis.mget(keys[0], keys[1]);
      if (Redis.decode(rows.get(0)) < request.money()
          || Redis.decode(rows.get(1)) < request.units()) {
        return Baselines.rejected(request);
      }
    }
    List<Response<Long>> balances = new ArrayList<>(keys.length);
    try (Pipeline pipeline = jedis.pipelined()) {
      if (!request.isDeposit()) {
        balances.add(pipeline.decrBy(keys[0], request.money()));
        balances.add(pipeline.decrBy(keys[1], request.units()));
      }
      balances.add(pipeline.incrBy(keys[keys.length - 2], request.money()));
      balances.add(pipeline.incrBy(keys[keys.length - 1], request.units()));
    }
    long result = 0;
    for (Response<Long> balance : balances) {
      result = fold(result, balance.get());
    }
    return Baselines.committed(request, result);
  }

  @Override
  public void close() {
    if (jedis != null) {
      jedis.close();
    }
  }
}

package io.flinktsp.benchmarks.baselines;

import io.flinktsp.examples.workloads.Cost;
import io.flinktsp.examples.workloads.Results;
import io.flinktsp.examples.workloads.StreamingLedger;
import io.flinktsp.examples.workloads.StreamingLedger.Request;
import io.flinktsp.examples.workloads.Workload;
import java.util.List;
import redis.clients.jedis.Pipeline;
import redis.clients.jedis.Response;

/** Streaming Ledger in Lua, whose numbers hold a result exactly while balances stay below 2^38. */
record LedgerScript(Cost cost) implements RedisLua.Script<Request> {
  @Override
  public String text() {
    return """
        local radix, result, to = %d, 0, #KEYS - 1
        if to > 1 then
          local rows = redis.call('MGET', KEYS[1], KEYS[2])
          if tonumber(rows[1] or 0) < tonumber(ARGV[1]) or tonumber(rows[2] or 0) < tonumber(ARGV[2]) then
            return %d
          end
          result = redis.call('DECRBY', KEYS[1], ARGV[1]) * radix
          result = (result + redis.call('DECRBY', KEYS[2], ARGV[2])) * radix
        end
        result = (result + redis.call('INCRBY', KEYS[to], ARGV[1])) * radix
        return result + redis.call('INCRBY', KEYS[to + 1], ARGV[2])
        """
        .formatted(Results.RADIX, Workload.REJECTED);
  }

  @Override
  public Response<Object> call(Request request, Pipeline pipeline, byte[] hash) {
    // Lua cannot do the same arithmetic, so the work is done here, while Redis runs earlier calls.
    Baselines.pay(cost, request);
    return pipeline.evalsha(
        hash,
        List.of(Redis.keys(request)),
        List.of(Redis.encode(request.money()), Redis.encode(request.units())));
  }

  @Override
  public String reasonOfRejections() {
    return StreamingLedger.SHORT;
  }
}

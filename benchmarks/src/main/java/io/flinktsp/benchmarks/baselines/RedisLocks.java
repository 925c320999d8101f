package io.flinktsp.benchmarks.baselines;

import static io.flinktsp.examples.workloads.Results.fold;

import io.flinktsp.api.Outcome;
import io.flinktsp.examples.workloads.Cost;
import io.flinktsp.examples.workloads.StreamingLedger.Request;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.ThreadLocalRandom;
import java.util.concurrent.locks.LockSupport;
import org.apache.flink.api.common.functions.OpenContext;
import org.apache.flink.api.common.functions.RichMapFunction;
import redis.clients.jedis.Jedis;

/**
 * Locks each key, computes in Flink, writes and unlocks, in two round trips. Transactions are
 * isolated, but take effect in whichever order the subtasks win the locks.
 */
@SuppressWarnings("NullAway.Init") // Flink calls open() first.
final class RedisLocks extends RichMapFunction<Request, Outcome<Request, Long>> {
  private static final long serialVersionUID = 1L;
  private static final long MAX_BACK_OFF_NANOS = 200_000;

  /** Takes all locks or none, which cannot deadlock, and reads the rows. */
  private static final String LOCK_AND_READ =
      """
      local locks = {}
      for i, key in ipairs(KEYS) do locks[i] = 'L' .. key end
      if redis.call('EXISTS', unpack(locks)) > 0 then return false end
      for _, lock in ipairs(locks) do redis.call('SET', lock, ARGV[1], 'PX', '60000') end
      return redis.call('MGET', unpack(KEYS))
      """;

  /** The first lock is the first to expire, so it answers for all. */
  private static final String WRITE_AND_UNLOCK =
      """
      local locks = {}
      for i, key in ipairs(KEYS) do locks[i] = 'L' .. key end
      if redis.call('GET', locks[1]) ~= ARGV[1] then return redis.error_reply('a lock expired') end
      if #ARGV > 1 then redis.call('MSET', unpack(ARGV, 2)) end
      return redis.call('DEL', unpack(locks))
      """;

  private final Cost cost;
  private final int port;
  private transient Jedis jedis;
  private transient byte[] lockAndRead;
  private transient byte[] writeAndUnlock;
  private transient byte[] owner;

  RedisLocks(Cost cost, int port) {
    this.cost = cost;
    this.port = port;
  }

  @Override
  public void open(OpenContext context) {
    jedis = Redis.connect(port);
    lockAndRead = Redis.load(jedis, LOCK_AND_READ);
    writeAndUnlock = Redis.load(jedis, WRITE_AND_UNLOCK);
    owner = Redis.encode(ThreadLocalRandom.current().nextLong());
  }

  @Override
  public Outcome<Request, Long> map(Request request) {
    List<byte[]> keys = List.of(Redis.keys(request));
    List<?> rows = lock(keys);
    Baselines.pay(cost, request);
    long[] balances = new long[keys.size()];
    for (int i = 0; i < balances.length; i++) {
      balances[i] = Redis.decode(rows.get(i));
    }
    if (!move(request, balances)) {
      jedis.evalsha(writeAndUnlock, keys, List.of(owner));
      return Baselines.rejected(request);
    }
    List<byte[]> arguments = new ArrayList<>(1 + 2 * balances.length);
    arguments.add(owner);
    long result = 0;
    for (int i = 0; i < balances.length; i++) {
      arguments.add(keys.get(i));
      arguments.add(Redis.encode(balances[i]));
      result = fold(result, balances[i]);
    }
    jedis.evalsha(writeAndUnlock, keys, arguments);
    return Baselines.committed(request, result);
  }

  private List<?> lock(List<byte[]> keys) {
    while (true) {
      if (jedis.evalsha(lockAndRead, keys, List.of(owner)) instanceof List<?> rows) {
        return rows;
      }
      LockSupport.parkNanos(ThreadLocalRandom.current().nextLong(MAX_BACK_OFF_NANOS));
    }
  }

  /** Changes the balances, which are in the order of the keys, and tells whether it may. */
  private static boolean move(Request request, long[] balances) {
    if (request.isDeposit()) {
      balances[0] += request.money();
      balances[1] += request.units();
      return true;
    }
    balances[0] -= request.money();
    balances[1] -= request.units();
    // A transfer to oneself credits what it has just debited.
    balances[2] = balances[request.toAccount() == request.fromAccount() ? 0 : 2] + request.money();
    balances[3] = balances[request.toAsset() == request.fromAsset() ? 1 : 3] + request.units();
    return balances[0] >= 0 && balances[1] >= 0;
  }

  @Override
  public void close() {
    if (jedis != null) {
      jedis.close();
    }
  }
}

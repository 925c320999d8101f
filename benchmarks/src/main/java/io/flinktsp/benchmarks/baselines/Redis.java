package io.flinktsp.benchmarks.baselines;

import static java.nio.charset.StandardCharsets.US_ASCII;

import io.flinktsp.examples.workloads.StreamingLedger.Request;
import java.nio.ByteBuffer;
import org.jspecify.annotations.Nullable;
import redis.clients.jedis.Jedis;

/** How the Redis baselines connect, and how they encode rows: short binary keys, decimal values. */
final class Redis {
  private static final int TIMEOUT_MILLIS = 30_000;

  private Redis() {}

  static Jedis connect(int port) {
    return new Jedis("127.0.0.1", port, TIMEOUT_MILLIS);
  }

  /** Returns the request's keys: the account and asset debited, if any, then those credited. */
  static byte[][] keys(Request request) {
    byte[] toAccount = key('m', request.toAccount());
    byte[] toAsset = key('u', request.toAsset());
    return request.isDeposit()
        ? new byte[][] {toAccount, toAsset}
        : new byte[][] {
          key('m', request.fromAccount()), key('u', request.fromAsset()), toAccount, toAsset
        };
  }

  static byte[] encode(long number) {
    return Long.toString(number).getBytes(US_ASCII);
  }

  /** Reads a balance; a missing row holds 0. */
  static long decode(@Nullable Object reply) {
    return reply instanceof byte[] digits ? Long.parseLong(new String(digits, US_ASCII)) : 0;
  }

  /** Loads a script, and returns its hash. */
  static byte[] load(Jedis jedis, String script) {
    return jedis.scriptLoad(script.getBytes(US_ASCII));
  }

  static byte[] key(char table, long key) {
    return ByteBuffer.allocate(1 + Long.BYTES).put((byte) table).putLong(key).array();
  }
}

package io.flinktsp.benchmarks.baselines;

import io.flinktsp.api.Outcome;
import io.flinktsp.examples.workloads.Cost;
import io.flinktsp.examples.workloads.Results;
import io.flinktsp.examples.workloads.StreamingLedger.Request;
import io.flinktsp.examples.workloads.Workload;
import java.util.ArrayList;
import java.util.List;
import org.apache.flink.streaming.api.operators.AbstractStreamOperator;
import org.apache.flink.streaming.api.operators.OneInputStreamOperator;
import org.apache.flink.streaming.api.watermark.Watermark;
import org.apache.flink.streaming.runtime.streamrecord.StreamRecord;
import redis.clients.jedis.Jedis;
import redis.clients.jedis.Pipeline;
import redis.clients.jedis.Response;

/**
 * Runs each event as one atomic script, and waits for the replies only every 500 events. Right only
 * at parallelism 1, while events come in order and nothing fails. It is an operator because a
 * function cannot flush before a watermark or a checkpoint.
 */
@SuppressWarnings("NullAway.Init") // Flink calls open() first.
final class RedisLua extends AbstractStreamOperator<Outcome<Request, Long>>
    implements OneInputStreamOperator<Request, Outcome<Request, Long>> {
  private static final long serialVersionUID = 1L;
  private static final int PIPELINE_DEPTH = 500;

  /** Lua's numbers hold a result exactly while balances stay below 2^38. */
  private static final String SCRIPT =
      """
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

  private final Cost cost;
  private final int port;
  private transient Jedis jedis;
  private transient Pipeline pipeline;
  private transient byte[] script;
  private transient List<Call> calls;

  RedisLua(Cost cost, int port) {
    this.cost = cost;
    this.port = port;
  }

  private record Call(Request request, Response<Object> reply) {}

  @Override
  public void open() {
    jedis = Redis.connect(port);
    script = Redis.load(jedis, SCRIPT);
    pipeline = jedis.pipelined();
    calls = new ArrayList<>(PIPELINE_DEPTH);
  }

  @Override
  public void processElement(StreamRecord<Request> record) {
    Request request = record.getValue();
    // Lua cannot do the same arithmetic, so the work is done here, while Redis runs earlier calls.
    Baselines.pay(cost, request);
    List<byte[]> amounts = List.of(Redis.encode(request.money()), Redis.encode(request.units()));
    calls.add(new Call(request, pipeline.evalsha(script, List.of(Redis.keys(request)), amounts)));
    if (calls.size() == PIPELINE_DEPTH) {
      flush();
    }
  }

  @Override
  public void processWatermark(Watermark watermark) throws Exception {
    flush();
    super.processWatermark(watermark);
  }

  @Override
  public void prepareSnapshotPreBarrier(long checkpointId) {
    flush();
  }

  private void flush() {
    pipeline.sync();
    for (Call call : calls) {
      long result = (Long) call.reply.get();
      var outcome =
          result == Workload.REJECTED
              ? Baselines.rejected(call.request)
              : Baselines.committed(call.request, result);
      output.collect(new StreamRecord<>(outcome, call.request.index()));
    }
    calls.clear();
  }

  @Override
  public void close() throws Exception {
    if (jedis != null) {
      jedis.close();
    }
    super.close();
  }
}

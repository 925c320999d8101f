package io.flinktsp.benchmarks.baselines;

import io.flinktsp.api.Outcome;
import io.flinktsp.examples.workloads.Workload;
import java.io.Serializable;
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
 *
 * @param <E> the type of the events
 */
@SuppressWarnings("NullAway.Init") // Flink calls open() first.
final class RedisLua<E extends Workload.Event> extends AbstractStreamOperator<Outcome<E, Long>>
    implements OneInputStreamOperator<E, Outcome<E, Long>> {
  private static final long serialVersionUID = 1L;
  private static final int PIPELINE_DEPTH = 500;

  private final Script<E> script;
  private final int port;
  private transient Jedis jedis;
  private transient Pipeline pipeline;
  private transient byte[] hash;
  private transient List<Call<E>> calls;

  RedisLua(Script<E> script, int port) {
    this.script = script;
    this.port = port;
  }

  /** Lua that returns an event's result, or {@link Workload#REJECTED}. */
  interface Script<E> extends Serializable {
    String text();

    Response<Object> call(E event, Pipeline pipeline, byte[] hash);

    String reasonOfRejections();
  }

  private record Call<E>(E event, Response<Object> reply) {}

  @Override
  public void open() {
    jedis = Redis.connect(port);
    hash = Redis.load(jedis, script.text());
    pipeline = jedis.pipelined();
    calls = new ArrayList<>(PIPELINE_DEPTH);
  }

  @Override
  public void processElement(StreamRecord<E> record) {
    calls.add(new Call<>(record.getValue(), script.call(record.getValue(), pipeline, hash)));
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
    for (Call<E> call : calls) {
      long result = (Long) call.reply.get();
      long timestamp = call.event.index();
      Outcome<E, Long> outcome =
          result == Workload.REJECTED
              ? Outcome.rejected(call.event, timestamp, script.reasonOfRejections())
              : Outcome.committed(call.event, timestamp, result);
      output.collect(new StreamRecord<>(outcome, timestamp));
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

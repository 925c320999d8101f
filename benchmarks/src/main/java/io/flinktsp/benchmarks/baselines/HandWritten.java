package io.flinktsp.benchmarks.baselines;

import io.flinktsp.api.Outcome;
import io.flinktsp.examples.workloads.Cost;
import io.flinktsp.examples.workloads.StreamingLedger.Request;
import java.util.ArrayList;
import java.util.List;
import org.apache.flink.api.common.functions.OpenContext;
import org.apache.flink.api.common.state.MapState;
import org.apache.flink.api.common.state.MapStateDescriptor;
import org.apache.flink.api.common.typeinfo.TypeInformation;
import org.apache.flink.api.common.typeinfo.Types;
import org.apache.flink.streaming.api.functions.KeyedProcessFunction;
import org.apache.flink.util.Collector;

/**
 * What a careful user writes, and how Flink's own operators sort a stream: events wait in state
 * under their timestamp, and a timer runs them when the watermark passes.
 */
@SuppressWarnings("NullAway.Init") // Flink calls open() first.
final class HandWritten extends KeyedProcessFunction<Integer, Request, Outcome<Request, Long>> {
  private static final long serialVersionUID = 1L;

  private final Cost cost;
  private transient StateLedger ledger;
  private transient MapState<Long, List<Request>> waiting;

  HandWritten(Cost cost) {
    this.cost = cost;
  }

  @Override
  public void open(OpenContext context) {
    ledger = new StateLedger(getRuntimeContext(), cost);
    var lists = Types.LIST(TypeInformation.of(Request.class));
    waiting =
        getRuntimeContext().getMapState(new MapStateDescriptor<>("waiting", Types.LONG, lists));
  }

  @Override
  public void processElement(
      Request request, Context context, Collector<Outcome<Request, Long>> out) throws Exception {
    Long timestamp = context.timestamp();
    if (timestamp <= context.timerService().currentWatermark()) {
      out.collect(Outcome.late(request, timestamp));
      return;
    }
    List<Request> requests = waiting.get(timestamp);
    if (requests == null) {
      requests = new ArrayList<>(1);
      context.timerService().registerEventTimeTimer(timestamp);
    }
    requests.add(request);
    waiting.put(timestamp, requests);
  }

  @Override
  public void onTimer(long timestamp, OnTimerContext context, Collector<Outcome<Request, Long>> out)
      throws Exception {
    Long key = timestamp;
    for (Request request : waiting.get(key)) {
      out.collect(ledger.apply(request));
    }
    waiting.remove(key);
  }
}

package io.flinktsp.benchmarks.baselines;

import io.flinktsp.api.Outcome;
import io.flinktsp.examples.workloads.Workload;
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
final class HandWritten<E extends Workload.Event>
    extends KeyedProcessFunction<Integer, E, Outcome<E, Long>> {
  private static final long serialVersionUID = 1L;

  private final TypeInformation<E> type;
  private final StateRules.Factory<E> factory;
  private transient StateRules<E> rules;
  private transient MapState<Long, List<E>> waiting;

  HandWritten(TypeInformation<E> type, StateRules.Factory<E> factory) {
    this.type = type;
    this.factory = factory;
  }

  @Override
  public void open(OpenContext context) {
    rules = factory.open(getRuntimeContext());
    var lists = Types.LIST(type);
    waiting =
        getRuntimeContext().getMapState(new MapStateDescriptor<>("waiting", Types.LONG, lists));
  }

  @Override
  public void processElement(E request, Context context, Collector<Outcome<E, Long>> out)
      throws Exception {
    Long timestamp = context.timestamp();
    if (timestamp <= context.timerService().currentWatermark()) {
      out.collect(Outcome.late(request, timestamp));
      return;
    }
    List<E> requests = waiting.get(timestamp);
    if (requests == null) {
      requests = new ArrayList<>(1);
      context.timerService().registerEventTimeTimer(timestamp);
    }
    requests.add(request);
    waiting.put(timestamp, requests);
  }

  @Override
  public void onTimer(long timestamp, OnTimerContext context, Collector<Outcome<E, Long>> out)
      throws Exception {
    Long key = timestamp;
    for (E request : waiting.get(key)) {
      out.collect(rules.apply(request));
    }
    waiting.remove(key);
  }
}

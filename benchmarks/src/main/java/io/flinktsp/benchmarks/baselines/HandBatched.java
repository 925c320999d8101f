package io.flinktsp.benchmarks.baselines;

import io.flinktsp.api.Outcome;
import io.flinktsp.examples.workloads.Workload;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import org.apache.flink.api.common.functions.OpenContext;
import org.apache.flink.api.common.state.ListState;
import org.apache.flink.api.common.state.ListStateDescriptor;
import org.apache.flink.api.common.typeinfo.TypeInformation;
import org.apache.flink.streaming.api.functions.KeyedProcessFunction;
import org.apache.flink.util.Collector;

/**
 * {@link HandWritten} tuned for this input: events wait in one list, which one timer sorts at each
 * watermark. In return its records carry the timer's timestamp, not their event's, and events far
 * ahead of the watermark are sorted and written again and again.
 */
@SuppressWarnings("NullAway.Init") // Flink calls open() first.
final class HandBatched<E extends Workload.Event>
    extends KeyedProcessFunction<Integer, E, Outcome<E, Long>> {
  private static final long serialVersionUID = 1L;

  private final TypeInformation<E> type;
  private final StateRules.Factory<E> factory;
  private transient StateRules<E> rules;
  private transient ListState<E> waiting;

  /** Saves a look-up for each event. It is lost in a restore, which only sets a timer twice. */
  private long lastTimer = Long.MIN_VALUE;

  HandBatched(TypeInformation<E> type, StateRules.Factory<E> factory) {
    this.type = type;
    this.factory = factory;
  }

  @Override
  public void open(OpenContext context) {
    rules = factory.open(getRuntimeContext());
    waiting = getRuntimeContext().getListState(new ListStateDescriptor<>("waiting", type));
  }

  @Override
  public void processElement(E request, Context context, Collector<Outcome<E, Long>> out)
      throws Exception {
    long watermark = context.timerService().currentWatermark();
    if (request.index() <= watermark) {
      out.collect(Outcome.late(request, request.index()));
      return;
    }
    waiting.add(request);
    if (lastTimer != watermark + 1) {
      lastTimer = watermark + 1;
      context.timerService().registerEventTimeTimer(lastTimer);
    }
  }

  @Override
  public void onTimer(long timestamp, OnTimerContext context, Collector<Outcome<E, Long>> out)
      throws Exception {
    long watermark = context.timerService().currentWatermark();
    List<E> due = new ArrayList<>();
    List<E> ahead = new ArrayList<>();
    for (E request : waiting.get()) {
      (request.index() <= watermark ? due : ahead).add(request);
    }
    due.sort(Comparator.comparingLong(E::index));
    for (E request : due) {
      out.collect(rules.apply(request));
    }
    waiting.update(ahead);
    if (!ahead.isEmpty()) {
      context.timerService().registerEventTimeTimer(watermark + 1);
    }
  }
}

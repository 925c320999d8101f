package io.flinktsp.benchmarks.baselines;

import io.flinktsp.api.Outcome;
import io.flinktsp.examples.workloads.Cost;
import io.flinktsp.examples.workloads.StreamingLedger.Request;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import org.apache.flink.api.common.functions.OpenContext;
import org.apache.flink.api.common.state.ListState;
import org.apache.flink.api.common.state.ListStateDescriptor;
import org.apache.flink.streaming.api.functions.KeyedProcessFunction;
import org.apache.flink.util.Collector;

/**
 * {@link HandWritten} tuned for this input: events wait in one list, which one timer sorts at each
 * watermark. In return its records carry the timer's timestamp, not their event's, and events far
 * ahead of the watermark are sorted and written again and again.
 */
@SuppressWarnings("NullAway.Init") // Flink calls open() first.
final class HandBatched extends KeyedProcessFunction<Integer, Request, Outcome<Request, Long>> {
  private static final long serialVersionUID = 1L;

  private final Cost cost;
  private transient StateLedger ledger;
  private transient ListState<Request> waiting;

  /** Saves a look-up for each event. It is lost in a restore, which only sets a timer twice. */
  private long lastTimer = Long.MIN_VALUE;

  HandBatched(Cost cost) {
    this.cost = cost;
  }

  @Override
  public void open(OpenContext context) {
    ledger = new StateLedger(getRuntimeContext(), cost);
    waiting = getRuntimeContext().getListState(new ListStateDescriptor<>("waiting", Request.class));
  }

  @Override
  public void processElement(
      Request request, Context context, Collector<Outcome<Request, Long>> out) throws Exception {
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
  public void onTimer(long timestamp, OnTimerContext context, Collector<Outcome<Request, Long>> out)
      throws Exception {
    long watermark = context.timerService().currentWatermark();
    List<Request> due = new ArrayList<>();
    List<Request> ahead = new ArrayList<>();
    for (Request request : waiting.get()) {
      (request.index() <= watermark ? due : ahead).add(request);
    }
    due.sort(Comparator.comparingLong(Request::index));
    for (Request request : due) {
      out.collect(ledger.apply(request));
    }
    waiting.update(ahead);
    if (!ahead.isEmpty()) {
      context.timerService().registerEventTimeTimer(watermark + 1);
    }
  }
}

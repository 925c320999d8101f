package io.flinktsp.internal.flink;

import io.flinktsp.internal.definition.Definition;
import io.flinktsp.internal.route.Routing;
import java.util.ArrayList;
import java.util.List;
import org.apache.flink.api.java.tuple.Tuple2;
import org.apache.flink.streaming.api.watermark.Watermark;
import org.apache.flink.streaming.runtime.streamrecord.StreamRecord;

/**
 * A router for a {@link LogStream}. Events of one timestamp are ordered by log, by partition, and
 * then as the partition has them. An event is released once every partition of every log has a
 * later record, so the router asks for ticks in all of them.
 */
final class LogRouterOperator<IN> extends EventTimeRouterOperator<Tuple2<IN, Long>> {
  private static final long serialVersionUID = 1L;

  private final List<Log> logs;
  private final int own;
  private transient List<Log.Ticker> tickers = List.of();

  /** Takes all logs of the operator in their order, and the place of this router's among them. */
  LogRouterOperator(Definition definition, Routing routing, List<Log> logs, int own) {
    super(definition, routing, /* merges= */ 0);
    this.logs = logs;
    this.own = own;
  }

  @Override
  public void open() throws Exception {
    super.open();
    tickers = new ArrayList<>();
    for (int log = 0; log < logs.size(); log++) {
      tickers.add(
          logs.get(log)
              .startTicker(/* keepsTime= */ log == own && task().getIndexOfThisSubtask() == 0));
    }
  }

  @Override
  public void processElement(StreamRecord<Tuple2<IN, Long>> record) throws Exception {
    router().orderBy((long) own << Integer.SIZE | record.getValue().f1);
    route(record.getValue().f0, record.getTimestamp());
    for (Log.Ticker ticker : tickers) {
      ticker.pass(record.getTimestamp());
    }
  }

  /**
   * A drain ends time, but a log goes on, and may yet get records that come first. So what is
   * unreleased stays in the savepoint.
   */
  @Override
  public void processWatermark(Watermark watermark) throws Exception {
    if (watermark.getTimestamp() < Long.MAX_VALUE) {
      super.processWatermark(watermark);
    }
  }

  @Override
  public void endInput() {
    router().flush();
  }

  @Override
  void tick() throws Exception {
    super.tick();
    tickers.forEach(Log.Ticker::check);
  }

  @Override
  public void close() throws Exception {
    if (tickers != null) {
      tickers.forEach(Log.Ticker::close);
    }
    super.close();
  }
}
